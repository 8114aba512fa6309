//! The list of runs.

use axum::Json;
use axum::extract::State;
use axum::response::{Html, Redirect};
use axum::routing::get;
use framelab_history::browse::RunFilter;
use framelab_model::{Digest, Paged, RunKind, RunSummary};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::query::{Paging, Params};
use crate::web::{Page, Problem, Routes, Section, Site, links};

const RUNS: u32 = 30;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .route("/runs", get(page))
        .route("/compare", get(compare))
        .routes(routes!(list_runs));
    Section::new(routes)
}

#[derive(Clone, Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    series: Option<String>,
    branch: Option<String>,
    /// A build's digest.
    #[param(value_type = Option<String>)]
    build: Option<Digest>,
    #[param(inline)]
    kind: Option<RunKind>,
}

impl From<Filter> for RunFilter {
    fn from(
        Filter {
            series,
            branch,
            build,
            kind,
        }: Filter,
    ) -> Self {
        Self {
            series,
            branch,
            build,
            kind,
            off_main: None,
        }
    }
}

/// Runs, the newest first.
#[utoipa::path(get, path = "/api/v1/runs", tag = "runs", params(Filter, Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<RunSummary>))))]
async fn list_runs(
    State(site): State<Site>,
    Params(filter): Params<Filter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<RunSummary>>, Problem> {
    let window = paging.window(RUNS)?;
    site.lab(move |lab| Ok(Json(lab.browse().list_runs(&filter.into(), window)?)))
        .await
}

async fn page(
    State(site): State<Site>,
    page: Page,
    Params(filter): Params<Filter>,
    Params(paging): Params<Paging>,
) -> Result<Html<String>, Problem> {
    let window = paging.window(RUNS)?;
    site.lab(move |lab| {
        let data = json!({
            "runs": lab.browse().list_runs(&filter.clone().into(), window)?,
            "filter": filter,
            "all_series": lab.browse().series()?,
            "cursor": window.cursor,
        });
        page.render("browse/runs.html", &data)
    })
    .await
}

/// Each is a run's number, label or commit, or `latest`.
#[derive(Deserialize)]
struct Pair {
    old: String,
    new: String,
}

async fn compare(
    State(site): State<Site>,
    Params(pair): Params<Pair>,
) -> Result<Redirect, Problem> {
    let path = site.lab(move |lab| {
        let (old, new) = (
            lab.find_run(pair.old.trim())?,
            lab.find_run(pair.new.trim())?,
        );
        Ok(links::with(&links::run(new), "against", old))
    });
    Ok(Redirect::to(&site.url(&path.await?)))
}
