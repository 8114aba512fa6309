//! The lab's targets and builds.

use axum::Json;
use axum::extract::State;
use axum::response::Html;
use axum::routing::get;
use framelab_history::browse::{BuildEntry, TargetEntry};
use framelab_model::Paged;
use serde_json::json;
use utoipa_axum::routes;

use super::query::{Paging, Params, previous};
use crate::web::{Page, Problem, Routes, Section, Site};

const TARGETS: u32 = 40;
const BUILDS: u32 = 30;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .route("/targets", get(targets_page))
        .route("/builds", get(builds_page))
        .routes(routes!(list_targets))
        .routes(routes!(list_builds));
    Section::new(routes)
}

/// Targets, each as its newest run had it.
#[utoipa::path(get, path = "/api/v1/targets", tag = "inventory", params(Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<TargetEntry>))))]
async fn list_targets(
    State(site): State<Site>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<TargetEntry>>, Problem> {
    let window = paging.window(TARGETS)?;
    site.lab(move |lab| Ok(Json(lab.browse().list_targets(window)?)))
        .await
}

async fn targets_page(
    State(site): State<Site>,
    page: Page,
    Params(paging): Params<Paging>,
) -> Result<Html<String>, Problem> {
    let window = paging.window(TARGETS)?;
    site.lab(move |lab| {
        let data =
            json!({ "targets": lab.browse().list_targets(window)?, "previous": previous(window) });
        page.render("browse/targets.html", &data)
    })
    .await
}

/// Builds that have been run, the newest first.
#[utoipa::path(get, path = "/api/v1/builds", tag = "inventory", params(Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<BuildEntry>))))]
async fn list_builds(
    State(site): State<Site>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<BuildEntry>>, Problem> {
    let window = paging.window(BUILDS)?;
    site.lab(move |lab| Ok(Json(lab.browse().list_builds(window)?)))
        .await
}

async fn builds_page(
    State(site): State<Site>,
    page: Page,
    Params(paging): Params<Paging>,
) -> Result<Html<String>, Problem> {
    let window = paging.window(BUILDS)?;
    site.lab(move |lab| {
        let data = json!({ "builds": lab.browse().list_builds(window)?, "cursor": window.cursor });
        page.render("browse/builds.html", &data)
    })
    .await
}
