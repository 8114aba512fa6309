//! A status badge, for a README.

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use framelab_history::browse::RunFilter;
use framelab_model::{Plan, RunKind, RunSummary, Status};
use framelab_report::count;
use serde::Deserialize;
use serde_json::json;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::query::Params;
use crate::web::{Page, Problem, Routes, Section, Site};

pub(super) fn section() -> Section {
    Section::new(Routes::default().routes(routes!(get_badge)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct BadgeQuery {
    /// Without one, `default`; or any series, if that has no runs.
    series: Option<String>,
    /// Without one, the main branch.
    branch: Option<String>,
}

/// The status of the newest regular run. An open regression keeps it red. A filtered run can turn the badge red, but never green.
#[utoipa::path(get, path = "/badge.svg", tag = "monitoring", params(BadgeQuery),
    responses((status = 200, description = "The badge.", content_type = "image/svg+xml")))]
async fn get_badge(
    State(site): State<Site>,
    page: Page,
    Params(line): Params<BadgeQuery>,
) -> Result<Response, Problem> {
    site.lab(move |lab| {
        let usual = || {
            Ok::<_, Problem>(
                lab.browse()
                    .series()?
                    .into_iter()
                    .find(|it| it == Plan::DEFAULT_SERIES),
            )
        };
        let filter = RunFilter {
            series: line.series.map_or_else(usual, |series| Ok(Some(series)))?,
            off_main: line.branch.is_none().then_some(false),
            branch: line.branch,
            kind: Some(RunKind::Regular),
            build: None,
        };
        let run = lab.browse().standing_run(&filter)?;
        let (text, colour) = match lab.browse().open_regressions(&filter)? {
            // Later runs are quiet, since they compare with the one that broke.
            open @ 1..
                if run
                    .as_ref()
                    .is_none_or(|it| it.counts.rejected < open.into()) =>
            {
                (count(open, "open regression"), "#c0232c")
            }
            _ => run.as_ref().map_or(("no runs".to_owned(), "#5d6273"), look),
        };
        let svg = page.render(
            "browse/badge.svg",
            &json!({ "text": text, "colour": colour }),
        )?;
        Ok(([(CONTENT_TYPE, "image/svg+xml")], svg.0).into_response())
    })
    .await
}

fn look(run: &RunSummary) -> (String, &'static str) {
    match (run.status, run.counts.rejected) {
        (Status::Quiet, _) if run.counts.filtered => ("partly run".to_owned(), "#5d6273"),
        (Status::Quiet, _) => ("nothing new".to_owned(), "#14743c"),
        (Status::Incomplete, _) => ("incomplete".to_owned(), "#1a5fc8"),
        (Status::News, 0) => (format!("{} to review", run.counts.undecided), "#9a5406"),
        (Status::News, rejected) => (format!("{rejected} rejected"), "#c0232c"),
    }
}
