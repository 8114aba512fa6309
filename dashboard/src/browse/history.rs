//! Cases over time: a target's grid, and one case's pictures.

use axum::Json;
use axum::extract::State;
use axum::response::Html;
use axum::routing::get;
use framelab_history::browse::{Appearance, Event, Grid, GridQuery, Window};
use framelab_model::{Paged, RunId};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::card::Card;
use super::costs::Plot;
use super::query::{CaseQuery, Paging, Params, previous, search_text};
use crate::web::{Page, Problem, Routes, Section, Site};

const ROWS: u32 = 30;
const PICTURES: u32 = 48;
const EVENTS: u32 = 12;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .route("/history", get(grid_page))
        .route("/history/case", get(case_page))
        .routes(routes!(get_history))
        .routes(routes!(list_case_pictures))
        .routes(routes!(list_case_events));
    Section::new(routes)
}

#[derive(Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// Without one, a target of the newest run.
    target: Option<String>,
    /// Without one, that of the target's newest run.
    series: Option<String>,
    /// The newest run to show.
    #[param(value_type = Option<u32>)]
    from: Option<RunId>,
    /// Text in the decoded or the stored name, in either case.
    q: Option<String>,
    /// Whether runs off the main branch are shown too.
    branches: Option<bool>,
}

impl Filter {
    fn checked(&self) -> Result<GridQuery, Problem> {
        Ok(GridQuery {
            target: self.target.clone(),
            series: self.series.clone(),
            from: self.from,
            name: search_text(self.q.as_deref())?,
            branches: self.branches.unwrap_or(false),
        })
    }
}

/// A target's cases by runs, with quiet runs folded. The cursor pages through the cases.
#[utoipa::path(get, path = "/api/v1/history", tag = "history", params(Filter, Paging),
    responses((status = 200, description = "A part of the grid.", body = Grid)))]
async fn get_history(
    State(site): State<Site>,
    Params(filter): Params<Filter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Grid>, Problem> {
    let (query, window) = (filter.checked()?, paging.window(ROWS)?);
    let grid = site
        .lab(move |lab| Ok(lab.browse().grid(&query, window)?))
        .await?;
    grid.map(Json)
        .ok_or_else(|| Problem::not_found("the lab has no runs yet"))
}

async fn grid_page(
    State(site): State<Site>,
    page: Page,
    Params(filter): Params<Filter>,
    Params(paging): Params<Paging>,
) -> Result<Html<String>, Problem> {
    let (query, window) = (filter.checked()?, paging.window(ROWS)?);
    site.lab(move |lab| {
        let grid = lab.browse().grid(&query, window)?;
        let costs = grid
            .as_ref()
            .map(|it| lab.browse().costs(&it.target, None, Some(&it.series)));
        let data = json!({
            "plots": Plot::by_run(&costs.transpose()?.unwrap_or_default()),
            "grid": grid,
            "filter": filter,
            "previous": previous(window),
            "targets": lab.browse().target_ids()?,
            "all_series": lab.browse().series()?,
        });
        page.render("browse/history.html", &data)
    })
    .await
}

/// Every picture that a case has shown, with the run in which it first appeared, the newest first.
#[utoipa::path(get, path = "/api/v1/history/pictures", tag = "history", params(CaseQuery, Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<Appearance>))))]
async fn list_case_pictures(
    State(site): State<Site>,
    Params(which): Params<CaseQuery>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<Appearance>>, Problem> {
    let window = paging.window(PICTURES)?;
    site.lab(move |lab| Ok(Json(lab.browse().case_pictures(&which.key(), window)?)))
        .await
}

/// The runs in which a case was judged anything but `same`, the newest first.
#[utoipa::path(get, path = "/api/v1/history/events", tag = "history", params(CaseQuery, Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<Event>))))]
async fn list_case_events(
    State(site): State<Site>,
    Params(which): Params<CaseQuery>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<Event>>, Problem> {
    let window = paging.window(EVENTS)?;
    site.lab(move |lab| Ok(Json(lab.browse().case_events(&which.key(), window)?)))
        .await
}

/// The page has two lists: `cursor` is for its pictures, and this for its verdicts.
#[derive(Deserialize)]
struct Verdicts {
    from: Option<u32>,
}

async fn case_page(
    State(site): State<Site>,
    page: Page,
    Params(which): Params<CaseQuery>,
    Params(paging): Params<Paging>,
    Params(Verdicts { from }): Params<Verdicts>,
) -> Result<Html<String>, Problem> {
    let window = paging.window(PICTURES)?;
    site.lab(move |lab| {
        let key = which.key();
        let pictures = lab.browse().case_pictures(&key, window)?;
        let events = lab.browse().case_events(
            &key,
            Window {
                cursor: from,
                limit: EVENTS,
            },
        )?;
        let by_run: Vec<_> = pictures
            .items
            .chunk_by(|a, b| a.first_run == b.first_run)
            .collect();
        let data = json!({
            "which": which,
            "plots": Plot::by_run(&lab.browse().costs(&key.target, Some(&key.case), None)?),
            "by_run": by_run,
            "previous": previous(window),
            "next": pictures.next,
            "from": from,
            "events": events.map(|it| json!({ "run": it.run, "card": Card::of(it.report) })),
        });
        page.render("browse/case-history.html", &data)
    })
    .await
}
