//! One case's log, and a search over all of a run's.

mod search;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use framelab_history::{Error, Lab, StoredAttempt};
use framelab_model::{Blob, CaseKey, Digest, RunId};
use serde::Deserialize;
use serde_json::json;
use utoipa::IntoParams;
use utoipa_axum::routes;

use self::search::{Found, search};
use super::case::excerpt;
use super::query::{CaseQuery, Params, search_text};
use super::trimmed;
use crate::web::{Page, Problem, Routes, Section, Site};

/// Lines of a log on one page.
const LINES: usize = 1000;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .route("/runs/{run}/log", get(log_page))
        .route("/runs/{run}/logs", get(search_page))
        .routes(routes!(get_log))
        .routes(routes!(search_logs));
    Section::new(routes)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LogQuery {
    /// Without one, the attempt that stands for the case.
    attempt: Option<u32>,
    /// The log as the engine wrote it, which is kept where there was news.
    #[serde(default)]
    raw: bool,
}

impl LogQuery {
    fn find(
        &self,
        lab: &Lab,
        run: RunId,
        key: &CaseKey,
    ) -> Result<(StoredAttempt, Digest), Problem> {
        let is_meant =
            |it: &StoredAttempt| self.attempt.map_or(it.shown, |number| number == it.attempt);
        let found = lab
            .attempts(run, key)?
            .into_iter()
            .find(is_meant)
            .and_then(|attempt| {
                let log = if self.raw {
                    attempt.raw_log
                } else {
                    attempt.output.log
                };
                Some((attempt, log?))
            });
        found.ok_or_else(|| {
            let error = Error::NotFound(format!("run {run} has no such log of {key}"));
            trimmed::explain(lab, run, error)
        })
    }
}

/// A case's whole log, with what varies from run to run masked.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/log", tag = "cases", params(("run" = u32, Path), CaseQuery, LogQuery),
    responses((status = 200, description = "The log.", content_type = "text/plain")))]
async fn get_log(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(log): Params<LogQuery>,
) -> Result<Response, Problem> {
    site.lab(move |lab| {
        let bytes = lab
            .blobs()
            .read(Blob::file(log.find(lab, run, &which.key())?.1))?;
        Ok(([(CONTENT_TYPE, "text/plain; charset=utf-8")], bytes).into_response())
    })
    .await
}

#[derive(Deserialize)]
struct Place {
    /// The page holds this line.
    line: Option<usize>,
}

async fn log_page(
    State(site): State<Site>,
    page: Page,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(log): Params<LogQuery>,
    Params(Place { line }): Params<Place>,
) -> Result<Html<String>, Problem> {
    site.lab(move |lab| {
        let (attempt, digest) = log.find(lab, run, &which.key())?;
        let text = lab.blobs().text(digest)?;
        let total = text.lines().count();
        let skipped = line.unwrap_or(1).min(total).saturating_sub(1) / LINES * LINES;
        let data = json!({
            "run": run,
            "which": which,
            "attempt": attempt.attempt,
            "raw": log.raw,
            "has_raw": attempt.raw_log.is_some(),
            "lines": excerpt::lines(&text, skipped + 1, LINES),
            "total": total,
            "previous": (skipped > 0).then_some(skipped),
            "next": (skipped + LINES < total).then_some(skipped + LINES + 1),
        });
        page.render("browse/log.html", &data)
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Plain text, in either case.
    #[param(required = true, value_type = String)]
    q: Option<String>,
    /// The `next` of the part before.
    cursor: Option<u32>,
}

/// Searches a run's masked logs for a bounded time. A part may be empty and still have a `next`.
#[utoipa::path(get, path = "/api/v1/runs/{run}/logs", tag = "runs", params(("run" = u32, Path), Search),
    responses((status = 200, description = "What this part of the search found.", body = Found)))]
async fn search_logs(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(Search { q, cursor }): Params<Search>,
) -> Result<Json<Found>, Problem> {
    let text = search_text(q.as_deref())?;
    let text = text.ok_or_else(|| Problem::bad_request("give the text to search for as `q`"))?;
    site.lab(move |lab| search(lab, run, &text, cursor).map(Json))
        .await
}

async fn search_page(
    State(site): State<Site>,
    page: Page,
    Path(run): Path<RunId>,
    Params(Search { q, cursor }): Params<Search>,
) -> Result<Html<String>, Problem> {
    let text = search_text(q.as_deref())?;
    site.lab(move |lab| {
        let found = text
            .as_ref()
            .map(|text| search(lab, run, text, cursor))
            .transpose()?;
        let data = json!({ "run": lab.summary(run)?, "q": text, "cursor": cursor, "found": found });
        page.render("browse/logs.html", &data)
    })
    .await
}
