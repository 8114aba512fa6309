//! A worker's calls: take a shard, hand in results, and say how it is going.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use framelab_history::tokens::Role;
use framelab_model::{
    Attachments, Blob, Build, CompactShard, Digest, Frame, Receipt, RunId, SessionReport,
    Submission, WantedAttachments,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::grants::{Grants, check_run};
use super::intake::Intake;
use crate::browse::query::{CaseQuery, Params};
use crate::web::{Allowed, Problem, Site, can};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ShardQuery {
    /// A shard's number, from 1; without it, the whole run.
    pub number: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Form {
    /// Gives `tracks`, a digest for each case's baseline, in place of the cases' `frames`.
    #[serde(default)]
    compact: bool,
    /// The same, and gives the cases that have a result too.
    #[serde(default)]
    whole: bool,
}

/// The cases that no engine has run yet, with their baselines. It takes nothing off any queue.
#[utoipa::path(get, path = "/api/v1/runs/{run}/shard", tag = "workers", security(("token" = [])),
    params(("run" = u32, Path), ShardQuery, Form),
    responses((status = 200, description = "The work that is left.", body = CompactShard)))]
pub(super) async fn shard(
    State(site): State<Site>,
    caller: Allowed<can::Work>,
    Extension(grants): Extension<Arc<Grants>>,
    Path(run): Path<RunId>,
    Query(query): Query<ShardQuery>,
    Query(Form { compact, whole }): Query<Form>,
) -> Result<Json<CompactShard>, Problem> {
    let shard = site.lab(move |lab| {
        check_run(lab, caller.role, run)?;
        Ok(match compact {
            _ if whole => lab.whole_shard(run, query.number)?,
            true => lab.compact_shard(run, query.number)?,
            false => lab.shard(run, query.number)?.into(),
        })
    });
    let shard = shard.await?;
    let cases = shard.shard.cases.iter();
    let traces = cases.clone().flat_map(|case| &case.traces);
    let blobs = pictures_of(cases.flat_map(|case| &case.frames));
    let blobs = blobs.chain(traces.map(|trace| Blob::file(trace.kept)));
    grants.add(run, blobs.collect()).await;
    Ok(Json(shard))
}

/// The frames of a baseline that a compact shard names.
#[utoipa::path(get, path = "/api/v1/runs/{run}/tracks/{digest}", tag = "workers", security(("token" = [])),
    params(("run" = u32, Path), ("digest" = String, Path)),
    responses((status = 200, description = "In playing order.", body = Vec<Frame>)))]
pub(super) async fn track(
    State(site): State<Site>,
    caller: Allowed<can::Work>,
    Extension(grants): Extension<Arc<Grants>>,
    Path((run, track)): Path<(RunId, Digest)>,
) -> Result<Json<Vec<Frame>>, Problem> {
    let frames = site.lab(move |lab| {
        check_run(lab, caller.role, run)?;
        Ok(lab.pictures(run, track)?)
    });
    let frames = frames.await?;
    grants.add(run, pictures_of(&frames).collect()).await;
    Ok(Json(frames))
}

/// The build of a case's baseline, to be played in turns with it or looked into. The worker may then fetch it.
#[utoipa::path(get, path = "/api/v1/runs/{run}/earlier-build", tag = "workers", security(("token" = [])),
    params(("run" = u32, Path), CaseQuery),
    responses((status = 200, description = "Null unless the lab has a question for it.", body = Option<Build>)))]
pub(super) async fn earlier_build(
    State(site): State<Site>,
    caller: Allowed<can::Work>,
    Extension(grants): Extension<Arc<Grants>>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
) -> Result<Json<Option<Build>>, Problem> {
    let found = site.lab(move |lab| {
        check_run(lab, caller.role, run)?;
        let found = lab.fleet().earlier_build(run, &which.key())?;
        let listed =
            |(build, _): (Build, _)| Ok((lab.fleet().try_blobs_of_tree(build.digest)?, build));
        found.map(listed).transpose()
    });
    let (blobs, build) = found.await?.unzip();
    grants.add(run, blobs.unwrap_or_default()).await;
    Ok(Json(build))
}

fn pictures_of<'a>(frames: impl IntoIterator<Item = &'a Frame>) -> impl Iterator<Item = Blob> {
    frames.into_iter().map(|frame| Blob::picture(frame.kept))
}

/// Records and judges a result whose blobs were uploaded. It is safe to send twice. An attempt
/// that no receipt asked for is refused, and so is any result for a run that is over.
#[utoipa::path(post, path = "/api/v1/results", tag = "workers", security(("token" = [])),
    request_body = Submission,
    responses((status = 200, description = "The verdict, and what more is wanted.", body = Receipt)))]
pub(super) async fn hand_in(
    State(site): State<Site>,
    _: Allowed<can::Work>,
    Extension(intake): Extension<Arc<Intake>>,
    Json(submission): Json<Submission>,
) -> Result<Json<Receipt>, Problem> {
    intake.submit(&site, submission).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct AttemptQuery {
    /// From 1.
    attempt: u32,
}

/// What the lab would like to have of an attempt that was handed in. The worker may then fetch its pictures.
#[utoipa::path(get, path = "/api/v1/runs/{run}/wanted", tag = "workers", security(("token" = [])),
    params(("run" = u32, Path), CaseQuery, AttemptQuery),
    responses((status = 200, description = "Mostly nothing.", body = WantedAttachments)))]
pub(super) async fn wanted(
    State(site): State<Site>,
    caller: Allowed<can::Work>,
    Extension(grants): Extension<Arc<Grants>>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(AttemptQuery { attempt }): Params<AttemptQuery>,
) -> Result<Json<WantedAttachments>, Problem> {
    let wanted = site.lab(move |lab| {
        check_run(lab, caller.role, run)?;
        Ok(lab.inspection().wanted(run, &which.key(), attempt)?)
    });
    let wanted = wanted.await?;
    grants
        .add(
            run,
            wanted
                .pictures
                .iter()
                .flatten()
                .map(|&it| Blob::picture(it))
                .collect(),
        )
        .await;
    Ok(Json(wanted))
}

/// Keeps uploaded files with an attempt's output. It is safe to send twice.
#[utoipa::path(post, path = "/api/v1/attachments", tag = "workers", security(("token" = [])),
    request_body = Attachments,
    responses((status = 200, description = "Kept.")))]
pub(super) async fn attach(
    State(site): State<Site>,
    _: Allowed<can::Work>,
    Json(attachments): Json<Attachments>,
) -> Result<Json<()>, Problem> {
    site.lab(move |lab| {
        check_run(lab, Role::Worker, attachments.run)?;
        Ok(Json(lab.inspection().attach(&attachments)?))
    })
    .await
}

/// Reports the state of a worker's session. After a minute without this, it is shown as lost.
#[utoipa::path(post, path = "/api/v1/shifts", operation_id = "report_shift", tag = "workers", security(("token" = [])),
    request_body = SessionReport,
    responses((status = 200, description = "Recorded.")))]
pub(super) async fn report_session(
    State(site): State<Site>,
    caller: Allowed<can::Work>,
    Json(session): Json<SessionReport>,
) -> Result<Json<()>, Problem> {
    site.lab(move |lab| {
        check_run(lab, caller.role, session.run)?;
        Ok(Json(lab.fleet().report_session(&session)?))
    })
    .await
}
