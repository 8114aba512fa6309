//! From a change to its cause: flaky cases, bug reports, and what `framelab repro` asks for.

mod bisecting;

use axum::Json;
use axum::extract::{Path, State};
use axum::response::Html;
use axum::routing::get;
use framelab_history::diagnose::FlakyCase;
use framelab_model::{Paged, Recipe, RunId};
use framelab_report::Bug;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::browse::query::{CaseQuery, Paging, Params, previous};
use crate::browse::trimmed;
use crate::web::{Allowed, Page, Problem, Routes, Section, Site, can, links};

const DEFAULT_ROWS: u32 = 20;

pub(crate) fn section() -> Section {
    let routes = Routes::default()
        .route("/flaky", get(flaky_page))
        .routes(routes!(list_flaky))
        .routes(routes!(get_bug_report))
        .routes(routes!(get_recipe))
        .routes(routes!(bisecting::list_builds))
        .routes(routes!(bisecting::record));
    Section::new(routes)
}

/// A part of the list, and the length of all of it.
async fn flaky(site: &Site, paging: Paging) -> Result<(Paged<FlakyCase>, u32), Problem> {
    let window = paging.window(DEFAULT_ROWS)?;
    let skip = window.cursor.unwrap_or(0);
    let (items, total) = site
        .lab(move |lab| Ok(lab.diagnose().flaky_cases(skip, window.limit)?))
        .await?;
    let next = Some(skip.saturating_add(window.limit)).filter(|&next| next < total);
    Ok((Paged { items, next }, total))
}

/// The cases whose attempts have disagreed, the latest first, with a mask where one would do.
#[utoipa::path(get, path = "/api/v1/flaky", tag = "cases", params(Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<FlakyCase>))))]
async fn list_flaky(
    State(site): State<Site>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<FlakyCase>>, Problem> {
    Ok(Json(flaky(&site, paging).await?.0))
}

async fn flaky_page(
    State(site): State<Site>,
    page: Page,
    Params(paging): Params<Paging>,
) -> Result<Html<String>, Problem> {
    let (cases, total) = flaky(&site, paging).await?;
    let earlier = previous(paging.window(DEFAULT_ROWS)?);
    page.render(
        "diagnose/flaky.html",
        &json!({ "cases": cases, "total": total, "earlier": earlier }),
    )
}

#[derive(Serialize, ToSchema)]
struct BugReport {
    markdown: String,
}

/// A case as a bug report: its builds, the suspects, the end of its log, and links to its pictures.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/bug-report", tag = "cases", params(("run" = u32, Path), CaseQuery),
    responses((status = 200, description = "Ready to paste.", body = BugReport)))]
async fn get_bug_report(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
) -> Result<Json<BugReport>, Problem> {
    let addresses = site.clone();
    site.lab(move |lab| {
        let case = lab
            .case_report(run, &which.key())
            .map_err(|error| trimmed::explain(lab, run, error))?;
        let log = case.log.map(|log| {
            lab.blobs()
                .text(log)
                .unwrap_or_else(|error| error.to_string())
        });
        let has_clip = case
            .comparison
            .play
            .as_ref()
            .is_some_and(|it| it.first_difference.is_some());
        let clip = has_clip.then(|| addresses.public_url(&links::clip(run, &which.key())));
        let bug = Bug {
            case: &case,
            run: &lab.summary(run)?,
            baseline: case
                .frames_baseline
                .and_then(|run| lab.summary(run).ok())
                .as_ref(),
            log: log.as_deref().unwrap_or_default(),
            page: &addresses.public_url(&links::case(run, &which.key())),
            picture: &|digest| addresses.public_url(&links::picture(digest)),
        }
        .markdown_with_clip(clip.as_deref());
        Ok(Json(BugReport { markdown: bug }))
    })
    .await
}

/// All that it takes to run a case again. It holds the target's arguments and environment, so it
/// needs a reviewer's token.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/recipe", tag = "cases", security(("token" = [])), params(("run" = u32, Path), CaseQuery),
    responses((status = 200, description = "Its build, its settings and its output.", body = Recipe)))]
async fn get_recipe(
    State(site): State<Site>,
    _: Allowed<can::Review>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
) -> Result<Json<Recipe>, Problem> {
    site.lab(move |lab| {
        // Without its result, a recipe would say that no engine ran the case.
        lab.case_report(run, &which.key())
            .map_err(|error| trimmed::explain(lab, run, error))?;
        Ok(Json(lab.diagnose().recipe(run, &which.key())?))
    })
    .await
}
