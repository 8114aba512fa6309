//! What workers and CI call, the pages that show them, and the notices that the server sends.

mod blobs;
mod bucket;
mod ci_api;
mod grants;
mod intake;
mod notices;
mod pages;
mod worker_api;

use std::sync::Arc;

use axum::Extension;
use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use utoipa_axum::routes;

pub use notices::{Channel, ChannelError};

use crate::web::{Routes, Section};

#[deprecated(note = "use `framelab_model::RunState`")]
pub type RunState = framelab_model::RunState;

/// The largest plan, list of targets, result or list of blobs.
const BODY_BYTES: usize = 32 << 20;

pub(crate) fn section() -> Section {
    let for_readers = Routes::default()
        .route("/workers", get(pages::workers))
        .route("/runs/{run}/shards", get(pages::shards))
        .routes(routes!(pages::list_workers))
        .routes(routes!(ci_api::progress));
    let for_machines = Routes::default()
        .routes(routes!(worker_api::shard))
        .routes(routes!(worker_api::track))
        .routes(routes!(worker_api::earlier_build))
        .routes(routes!(worker_api::hand_in))
        .routes(routes!(worker_api::wanted))
        .routes(routes!(worker_api::attach))
        .routes(routes!(worker_api::report_session))
        .routes(routes!(blobs::missing))
        .routes(routes!(blobs::download, blobs::upload))
        .routes(routes!(bucket::bucket))
        .routes(routes!(bucket::download_links, bucket::upload_link))
        .routes(routes!(ci_api::push_build))
        .routes(routes!(ci_api::pushed_build))
        .routes(routes!(ci_api::target_list, ci_api::push_targets))
        .routes(routes!(ci_api::planned, ci_api::plan))
        .routes(routes!(ci_api::holders))
        .routes(routes!(ci_api::note_commit))
        .routes(routes!(ci_api::close))
        .routes(routes!(ci_api::report))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(Extension(Arc::new(blobs::Transfers::default())))
        .layer(Extension(Arc::new(intake::Intake::default())))
        .layer(Extension(Arc::new(grants::Grants::default())));
    Section::new(for_readers).for_workers(for_machines)
}
