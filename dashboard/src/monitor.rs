//! For those who run the server: its health, its metrics and a trace of each request.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::{Value, json};
use tracing::Instrument;
use utoipa_axum::routes;

use crate::metrics::{self, RequestMetrics};
use crate::web::{Problem, Routes, Section, Site};

pub(crate) fn section(requests: Arc<RequestMetrics>) -> Section {
    let routes = Routes::default().routes(routes!(get_metrics));
    Section::new(routes.layer(Extension(requests)))
}

/// These are in no section, since no check guards them.
pub(crate) fn health_routes() -> Routes {
    Routes::default().routes(routes!(health))
}

/// Gives a request its id and span, and counts it. The query is left out: it may hold a token.
pub(crate) async fn observe(
    State(metrics): State<Arc<RequestMetrics>>,
    request: Request,
    next: Next,
) -> Response {
    let id = metrics.next_id();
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
    metrics.record(route, status, took);
    response
}

/// Whether the server can read its lab. It needs no token, even on a private lab.
#[utoipa::path(get, path = "/healthz", tag = "monitoring",
    responses((status = 200, description = "The lab answers.")))]
async fn health(State(site): State<Site>) -> Result<Json<Value>, Problem> {
    site.lab(|lab| Ok(lab.latest_runs(None, 0)?)).await?;
    Ok(Json(json!({ "status": "ok" })))
}

/// Metrics for Prometheus, in the OpenMetrics text format.
#[utoipa::path(get, path = "/metrics", tag = "monitoring", operation_id = "metrics",
    responses((status = 200, description = "The metrics.", content_type = "application/openmetrics-text")))]
async fn get_metrics(
    State(site): State<Site>,
    Extension(requests): Extension<Arc<RequestMetrics>>,
) -> Result<Response, Problem> {
    let text = site.lab(move |lab| metrics::text(lab, &requests)).await?;
    Ok(([(CONTENT_TYPE, metrics::MEDIA_TYPE)], text).into_response())
}
