//! A worker's calls: take a shard, hand in results, and say how it is going.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use framelab_history::fleet::ShiftReport;
use framelab_model::{CaseResult, Receipt, RunId, Shard};
use serde::Deserialize;
use utoipa::IntoParams;

use super::grants::{Grants, check_run};
use crate::web::{Allowed, Problem, Site, can};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Which {
    /// A shard's number, from 1; without it, the whole run.
    pub number: Option<u32>,
}

/// The cases that no engine has run yet, with their baselines. It takes nothing off any queue.
#[utoipa::path(get, path = "/api/v1/runs/{run}/shard", tag = "workers", security(("token" = [])),
    params(("run" = u32, Path), Which),
    responses((status = 200, description = "The work that is left.", body = Shard)))]
pub(super) async fn shard(
    State(site): State<Site>,
    caller: Allowed<can::Work>,
    Extension(grants): Extension<Arc<Grants>>,
    Path(run): Path<RunId>,
    Query(which): Query<Which>,
) -> Result<Json<Shard>, Problem> {
    let shard = site.lab(move |lab| {
        check_run(lab, caller.role, run)?;
        Ok(lab.shard(run, which.number)?)
    });
    let shard = shard.await?;
    grants.add_baselines(&shard).await;
    Ok(Json(shard))
}

/// Records and judges a result whose blobs were uploaded. It is safe to send twice.
#[utoipa::path(post, path = "/api/v1/results", tag = "workers", security(("token" = [])),
    request_body = CaseResult,
    responses((status = 200, description = "The verdict, and what more is wanted.", body = Receipt)))]
pub(super) async fn hand_in(
    State(site): State<Site>,
    caller: Allowed<can::Work>,
    Json(result): Json<CaseResult>,
) -> Result<Json<Receipt>, Problem> {
    site.lab(move |lab| {
        check_run(lab, caller.role, result.run)?;
        Ok(Json(lab.hand_in(&result)?))
    })
    .await
}

/// Says how a worker's go at a shard stands. After a minute without this, it is shown as lost.
#[utoipa::path(post, path = "/api/v1/shifts", tag = "workers", security(("token" = [])),
    request_body = ShiftReport,
    responses((status = 200, description = "Recorded.")))]
pub(super) async fn report_shift(
    State(site): State<Site>,
    caller: Allowed<can::Work>,
    Json(shift): Json<ShiftReport>,
) -> Result<Json<()>, Problem> {
    site.lab(move |lab| {
        check_run(lab, caller.role, shift.run)?;
        Ok(Json(lab.report_shift(&shift)?))
    })
    .await
}
