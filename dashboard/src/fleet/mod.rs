//! What workers and CI call, the pages that show them, and the notices that the server sends.

mod blobs;
mod ci_api;
mod grants;
mod notices;
mod pages;
mod worker_api;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Extension, Router};
use utoipa::OpenApi;

pub use notices::{Channel, ChannelError};

use crate::web::Section;

#[deprecated(note = "use `framelab_model::RunState`")]
pub type RunState = framelab_model::RunState;

/// The largest plan, list of targets, result or list of blobs.
const BODY_BYTES: usize = 32 << 20;

#[derive(OpenApi)]
#[openapi(paths(
    worker_api::shard,
    worker_api::track,
    worker_api::hand_in,
    worker_api::report_session,
    blobs::download,
    blobs::upload,
    blobs::missing,
    ci_api::push_build,
    ci_api::pushed_build,
    ci_api::push_targets,
    ci_api::target_list,
    ci_api::plan,
    ci_api::planned,
    ci_api::progress,
    ci_api::close,
    ci_api::report,
    pages::list_workers,
))]
struct Api;

pub(crate) fn section() -> Section {
    let for_readers = Router::new()
        .route("/workers", get(pages::workers))
        .route("/runs/{run}/shards", get(pages::shards))
        .route("/api/v1/workers", get(pages::list_workers))
        .route("/api/v1/runs/{run}/progress", get(ci_api::progress));
    let for_machines = Router::new()
        .route("/api/v1/runs/{run}/shard", get(worker_api::shard))
        .route("/api/v1/runs/{run}/tracks/{digest}", get(worker_api::track))
        .route("/api/v1/results", post(worker_api::hand_in))
        .route("/api/v1/shifts", post(worker_api::report_session))
        .route("/api/v1/blobs/missing", post(blobs::missing))
        .route(
            "/api/v1/blobs/{kind}/{digest}",
            get(blobs::download).put(blobs::upload),
        )
        .route("/api/v1/pushed-builds", post(ci_api::push_build))
        .route("/api/v1/pushed-builds/{digest}", get(ci_api::pushed_build))
        .route(
            "/api/v1/target-lists",
            get(ci_api::target_list).post(ci_api::push_targets),
        )
        .route("/api/v1/plans", get(ci_api::planned).post(ci_api::plan))
        .route("/api/v1/runs/{run}/close", post(ci_api::close))
        .route("/api/v1/runs/{run}/report", get(ci_api::report))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(Extension(Arc::new(grants::Grants::default())));
    Section::new(for_readers, Api::openapi()).for_workers(for_machines)
}
