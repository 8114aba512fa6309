//! CI's calls: push a build and targets, plan a run, and ask what has come of it.

use axum::Json;
use axum::extract::{Path, Query, State};
use framelab_history::Lab;
use framelab_history::browse::{CaseFilter, Window};
use framelab_model::{
    CaseReport, CommitNote, Counts, Digest, Plan, PushedBuild, RunId, RunReport, RunState,
    ShardHolders, TargetList, Verdict,
};
use framelab_report::notice::headline;
use serde::Deserialize;
use utoipa::IntoParams;

use super::worker_api::ShardQuery;
use crate::web::{Allowed, Problem, Site, can, links};

async fn state_of(
    site: &Site,
    find: impl FnOnce(&Lab) -> framelab_history::Result<RunId> + Send + 'static,
) -> Result<Json<RunState>, Problem> {
    let progress = site
        .lab(|lab| Ok(lab.fleet().progress(find(lab)?)?))
        .await?;
    Ok(Json(RunState {
        headline: headline(&progress.summary),
        page: site.public_url(&links::run(progress.summary.run)),
        progress,
    }))
}

/// Records a build whose tree and files were uploaded.
#[utoipa::path(post, path = "/api/v1/pushed-builds", tag = "ci", security(("token" = [])),
    request_body = PushedBuild,
    responses((status = 200, description = "Recorded.")))]
pub(super) async fn push_build(
    State(site): State<Site>,
    _: Allowed<can::Build>,
    Json(build): Json<PushedBuild>,
) -> Result<Json<()>, Problem> {
    site.lab(move |lab| Ok(Json(lab.fleet().push_build(&build)?)))
        .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ProgramQuery {
    /// Needed only where one folder was pushed with several programs.
    exe: Option<String>,
}

/// A build as it was pushed.
#[utoipa::path(get, path = "/api/v1/pushed-builds/{digest}", tag = "ci", security(("token" = [])),
    params(("digest" = String, Path), ProgramQuery),
    responses((status = 200, description = "The build.", body = PushedBuild)))]
pub(super) async fn pushed_build(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Path(digest): Path<Digest>,
    Query(ProgramQuery { exe }): Query<ProgramQuery>,
) -> Result<Json<PushedBuild>, Problem> {
    site.lab(move |lab| Ok(Json(lab.fleet().pushed_build(digest, exe.as_deref())?)))
        .await
}

/// Replaces a list of targets, whose data and expected files were uploaded.
#[utoipa::path(post, path = "/api/v1/target-lists", tag = "ci", security(("token" = [])),
    request_body = TargetList,
    responses((status = 200, description = "Recorded.")))]
pub(super) async fn push_targets(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Json(list): Json<TargetList>,
) -> Result<Json<()>, Problem> {
    site.lab(move |lab| Ok(Json(lab.fleet().push_targets(&list)?)))
        .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Named {
    name: String,
}

/// A list of targets as it was pushed.
#[utoipa::path(get, path = "/api/v1/target-lists", tag = "ci", security(("token" = [])),
    params(Named),
    responses((status = 200, description = "The list.", body = TargetList)))]
pub(super) async fn target_list(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Query(Named { name }): Query<Named>,
) -> Result<Json<TargetList>, Problem> {
    site.lab(move |lab| Ok(Json(lab.fleet().target_list(&name)?)))
        .await
}

/// Makes a run. Plans with one key make one run, so a plan that has a key is safe to send twice.
#[utoipa::path(post, path = "/api/v1/plans", tag = "ci", security(("token" = [])),
    request_body = Plan,
    responses((status = 200, description = "The run.", body = RunState)))]
pub(super) async fn plan(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Json(plan): Json<Plan>,
) -> Result<Json<RunState>, Problem> {
    state_of(&site, move |lab| lab.fleet().plan_for_fleet(&plan)).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct KeyQuery {
    key: String,
}

/// The run that was planned under a key.
#[utoipa::path(get, path = "/api/v1/plans", tag = "ci", security(("token" = [])),
    params(KeyQuery),
    responses((status = 200, description = "The run.", body = RunState)))]
pub(super) async fn planned(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Query(KeyQuery { key }): Query<KeyQuery>,
) -> Result<Json<RunState>, Problem> {
    state_of(&site, move |lab| lab.fleet().run_with_key(&key)).await
}

/// What has come back of a run, what is missing, and who has worked on it.
#[utoipa::path(get, path = "/api/v1/runs/{run}/progress", tag = "ci",
    params(("run" = u32, Path)),
    responses((status = 200, description = "The run.", body = RunState)))]
pub(super) async fn progress(
    State(site): State<Site>,
    Path(run): Path<RunId>,
) -> Result<Json<RunState>, Problem> {
    state_of(&site, move |_| Ok(run)).await
}

/// For each shard that lacks results, the workers that have its games.
#[utoipa::path(get, path = "/api/v1/runs/{run}/holders", tag = "ci", security(("token" = [])),
    params(("run" = u32, Path)),
    responses((status = 200, description = "The shards.", body = Vec<ShardHolders>)))]
pub(super) async fn holders(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Path(run): Path<RunId>,
) -> Result<Json<Vec<ShardHolders>>, Problem> {
    site.lab(move |lab| Ok(Json(lab.fleet().holders(run)?)))
        .await
}

/// Says how a commit stands that has no run, or none yet, for its status on GitHub.
#[utoipa::path(post, path = "/api/v1/commit-notes", tag = "ci", security(("token" = [])),
    request_body = CommitNote,
    responses((status = 200, description = "Recorded.")))]
pub(super) async fn note_commit(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Json(note): Json<CommitNote>,
) -> Result<Json<()>, Problem> {
    site.lab(move |lab| Ok(Json(lab.fleet().note_commit(&note)?)))
        .await
}

/// Says that nothing more is on its way, so that people hear of a run that stays incomplete.
/// After a day without a result, it takes no more.
#[utoipa::path(post, path = "/api/v1/runs/{run}/close", tag = "ci", security(("token" = [])),
    params(("run" = u32, Path)),
    responses((status = 200, description = "The run.", body = RunState)))]
pub(super) async fn close(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Path(run): Path<RunId>,
) -> Result<Json<RunState>, Problem> {
    state_of(&site, move |lab| lab.fleet().close_run(run).map(|()| run)).await
}

/// A run with all its cases, or one shard as if it were the whole run. Removed cases belong to
/// the first shard.
#[utoipa::path(get, path = "/api/v1/runs/{run}/report", tag = "ci", security(("token" = [])),
    params(("run" = u32, Path), ShardQuery),
    responses((status = 200, description = "The report.", body = RunReport)))]
pub(super) async fn report(
    State(site): State<Site>,
    _: Allowed<can::Plan>,
    Path(run): Path<RunId>,
    Query(ShardQuery { number }): Query<ShardQuery>,
) -> Result<Json<RunReport>, Problem> {
    site.lab(move |lab| {
        Ok(Json(match number {
            Some(number) => report_of_shard(lab, run, number)?,
            None => lab.report(run)?,
        }))
    })
    .await
}

fn report_of_shard(lab: &Lab, run: RunId, number: u32) -> framelab_history::Result<RunReport> {
    let mut summary = lab.summary(run)?;
    let keys = lab.fleet().cases_of_shard(run, number)?;
    let cases = keys.iter().map(|key| lab.case_report(run, key));
    let mut cases = cases.collect::<Result<Vec<_>, _>>()?;
    if number == 1 {
        let removed = CaseFilter {
            verdict: Some(Verdict::Removed),
            ..CaseFilter::default()
        };
        let all = Window::first(u32::MAX);
        cases.extend(lab.browse().list_cases(run, &removed, all)?.items);
    }
    cases.sort_by_cached_key(CaseReport::key);
    let whole = std::mem::replace(&mut summary.counts, Counts::of_cases(&cases));
    summary.counts.filtered = whole.filtered;
    if let Some(reason) = whole.unplaced {
        summary.counts.set_unplaced(reason);
    }
    (summary.complete, summary.status) = (summary.counts.is_complete(), summary.counts.status());
    Ok(RunReport {
        summary,
        against: None,
        cases,
    })
}
