//! The workers, and a run's shards.

use axum::Json;
use axum::extract::{Path, State};
use axum::response::Html;
use framelab_model::{RunId, SessionState, WorkerSession};
use framelab_report::notice::{byte_size, headline};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::web::{Page, Problem, Site};

/// Runs under way are looked for among so many of the newest.
const RECENT_RUNS: u32 = 20;

#[derive(Serialize, ToSchema)]
pub(super) struct Workers {
    /// The latest session of each.
    workers: Vec<WorkerSession>,
}

/// The workers that have lately taken a shard.
#[utoipa::path(get, path = "/api/v1/workers", tag = "workers",
    responses((status = 200, description = "In order of name.", body = Workers)))]
pub(super) async fn list_workers(State(site): State<Site>) -> Result<Json<Workers>, Problem> {
    let workers = site.lab(|lab| Ok(lab.fleet().workers()?)).await?;
    Ok(Json(Workers { workers }))
}

pub(super) async fn workers(State(site): State<Site>, page: Page) -> Result<Html<String>, Problem> {
    let both = site.lab(|lab| {
        Ok((
            lab.fleet().workers()?,
            lab.fleet().runs_under_way(RECENT_RUNS)?,
        ))
    });
    let (workers, runs) = both.await?;
    let sessions: Vec<_> = workers.iter().map(shown).collect();
    page.render(
        "fleet/workers.html",
        &json!({ "sessions": sessions, "runs": runs }),
    )
}

pub(super) async fn shards(
    State(site): State<Site>,
    page: Page,
    Path(run): Path<RunId>,
) -> Result<Html<String>, Problem> {
    let run = site.lab(move |lab| Ok(lab.fleet().progress(run)?)).await?;
    let sessions: Vec<_> = run.shifts.iter().map(shown).collect();
    let headline = headline(&run.summary);
    page.render(
        "fleet/shards.html",
        &json!({ "run": run, "sessions": sessions, "headline": headline }),
    )
}

fn shown(session: &WorkerSession) -> Value {
    let report = &session.report;
    // The badge whose colour and icon it uses.
    let like = match report.state {
        SessionState::Working => "incomplete",
        SessionState::Done => "ok",
        SessionState::Stopped => "failed",
        SessionState::Lost => "timed_out",
    };
    let mut value = json!(session);
    value["like"] = like.into();
    let time = jiff::SignedDuration::from_secs((session.seen.0 - session.started.0).max(0));
    value["time"] = format!("{time:#}").into();
    for (name, bytes) in [
        ("fetched", report.fetched_bytes),
        ("sent", report.sent_bytes),
    ] {
        value[name] = byte_size(bytes).into();
    }
    value
}
