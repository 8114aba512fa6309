//! For those who run the server: its health, its metrics and a trace of each request.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use framelab_history::browse::{InboxCounts, RunFilter};
use framelab_model::{RunKind, RunSummary, Verdict};
use serde_json::{Value, json};
use tracing::Instrument;
use utoipa::OpenApi;

use crate::web::{Problem, Section, Site};

/// The upper bounds of the latency histogram, in seconds.
const BUCKETS: [f64; 8] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0];

#[derive(OpenApi)]
#[openapi(paths(health, metrics))]
struct Api;

pub(crate) fn section(counts: Arc<Metrics>) -> Section {
    let routes = Router::new().route("/metrics", get(metrics).layer(Extension(counts)));
    Section::new(routes, Api::openapi())
}

/// Requests since the start, by the pattern of their route, so that the set of labels is bounded.
#[derive(Default)]
pub(crate) struct Metrics {
    requests: AtomicU64,
    routes: Mutex<BTreeMap<String, RouteMetrics>>,
}

#[derive(Default, Clone)]
struct RouteMetrics {
    statuses: BTreeMap<u16, u64>,
    within: [u64; BUCKETS.len()],
    seconds: f64,
}

/// Gives a request its id and span, and counts it. The query is left out: it may hold a token.
pub(crate) async fn observe(
    State(metrics): State<Arc<Metrics>>,
    request: Request,
    next: Next,
) -> Response {
    let id = metrics.requests.fetch_add(1, Ordering::Relaxed) + 1;
    let route = request.extensions().get::<MatchedPath>();
    let route = route.map_or("unknown", MatchedPath::as_str).to_owned();
    // At this level, so that an error's line names its request under the default filter.
    let span = tracing::error_span!(
        "request",
        id,
        method = %request.method(),
        path = request.uri().path(),
        token = tracing::field::Empty,
    );
    let start = Instant::now();
    let mut response = next.run(request).instrument(span.clone()).await;
    let (status, took) = (response.status().as_u16(), start.elapsed());
    tracing::info!(parent: &span, status, millis = took.as_millis(), "answered");
    response.headers_mut().insert("x-request-id", id.into());

    let mut routes = metrics
        .routes
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let counts = routes.entry(route).or_default();
    *counts.statuses.entry(status).or_default() += 1;
    counts.seconds += took.as_secs_f64();
    for (count, bound) in counts.within.iter_mut().zip(BUCKETS) {
        *count += u64::from(took.as_secs_f64() <= bound);
    }
    response
}

/// Whether the server can read its lab. It needs no token, even on a private lab.
#[utoipa::path(get, path = "/healthz", tag = "monitoring",
    responses((status = 200, description = "The lab answers.")))]
pub(crate) async fn health(State(site): State<Site>) -> Result<Json<Value>, Problem> {
    site.lab(|lab| Ok(lab.latest_runs(None, 0)?)).await?;
    Ok(Json(json!({ "status": "ok" })))
}

/// Metrics in Prometheus's text format.
#[utoipa::path(get, path = "/metrics", tag = "monitoring",
    responses((status = 200, description = "The metrics.", content_type = "text/plain")))]
async fn metrics(
    State(site): State<Site>,
    Extension(metrics): Extension<Arc<Metrics>>,
) -> Result<Response, Problem> {
    let routes = metrics
        .routes
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone();
    let mut text = String::new();
    let standing = site.lab(|lab| {
        let mut newest = Vec::new();
        for series in lab.series()? {
            let (series, kind) = (Some(series), Some(RunKind::Regular));
            let filter = RunFilter {
                series,
                kind,
                off_main: Some(false),
                ..RunFilter::default()
            };
            newest.extend(lab.standing_run(&filter)?);
        }
        Ok((lab.inbox_counts()?, newest))
    });
    let (inbox, newest) = standing.await?;
    write_lab(&mut text, inbox, &newest).map_err(Problem::internal)?;
    write_requests(&mut text, &routes).map_err(Problem::internal)?;
    Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4")], text).into_response())
}

fn write_heading(out: &mut String, name: &str, kind: &str, help: &str) -> std::fmt::Result {
    writeln!(out, "# HELP {name} {help}\n# TYPE {name} {kind}")
}

fn write_lab(out: &mut String, inbox: InboxCounts, newest: &[RunSummary]) -> std::fmt::Result {
    let name = "framelab_inbox_changes";
    write_heading(
        out,
        name,
        "gauge",
        "Undecided changes and open regressions.",
    )?;
    writeln!(out, "{name}{{decision=\"undecided\"}} {}", inbox.undecided)?;
    writeln!(out, "{name}{{decision=\"rejected\"}} {}", inbox.rejected)?;
    let series = |run: &RunSummary| {
        let text = run.series.replace('\\', r"\\").replace('"', "\\\"");
        format!("series=\"{}\"", text.replace('\n', r"\n"))
    };
    let name = "framelab_newest_run_cases";
    write_heading(out, name, "gauge", "Cases of the main branch's newest run.")?;
    for run in newest {
        for &verdict in Verdict::ALL {
            let count = run.counts.of(verdict);
            writeln!(
                out,
                "{name}{{{},verdict=\"{verdict}\"}} {count}",
                series(run)
            )?;
        }
    }
    let name = "framelab_newest_run_updated_seconds";
    write_heading(out, name, "gauge", "When that run last had a result.")?;
    for run in newest {
        writeln!(out, "{name}{{{}}} {}", series(run), run.updated.0)?;
    }
    Ok(())
}

fn write_requests(out: &mut String, routes: &BTreeMap<String, RouteMetrics>) -> std::fmt::Result {
    let name = "framelab_http_requests_total";
    write_heading(out, name, "counter", "Requests answered.")?;
    for (route, counts) in routes {
        for (status, count) in &counts.statuses {
            writeln!(out, "{name}{{route={route:?},status=\"{status}\"}} {count}")?;
        }
    }
    let name = "framelab_http_request_duration_seconds";
    write_heading(out, name, "histogram", "Time until an answer began.")?;
    for (route, counts) in routes {
        let total: u64 = counts.statuses.values().sum();
        for (bound, count) in BUCKETS.iter().zip(counts.within) {
            writeln!(
                out,
                "{name}_bucket{{route={route:?},le=\"{bound}\"}} {count}"
            )?;
        }
        writeln!(out, "{name}_bucket{{route={route:?},le=\"+Inf\"}} {total}")?;
        writeln!(out, "{name}_sum{{route={route:?}}} {}", counts.seconds)?;
        writeln!(out, "{name}_count{{route={route:?}}} {total}")?;
    }
    Ok(())
}
