//! From ImageDiff's pages to ours. None is permanent: a later import can change the answer.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use framelab_detection::name;
use framelab_model::CaseKey;
use serde::Serialize;
use serde_json::json;

use crate::browse::trimmed;
use crate::web::{Page, Problem, Site, links};

type Answer = Result<Response, Problem>;

#[derive(Serialize)]
struct Choice {
    label: String,
    path: String,
}

fn lead_to(site: &Site, path: &str) -> Response {
    (StatusCode::FOUND, [(LOCATION, site.url(path))]).into_response()
}

/// Leads to the only choice, or lists them all.
fn choose(site: &Site, page: &Page, title: &str, choices: &[Choice]) -> Answer {
    match choices {
        [only] => Ok(lead_to(site, &only.path)),
        _ => Ok(page
            .render(
                "imagediff/choice.html",
                &json!({ "title": title, "choices": choices }),
            )?
            .into_response()),
    }
}

/// A build is a folder's name to ImageDiff, so one that is no number is just not there.
pub(super) fn build_number(text: &str) -> Result<u32, Problem> {
    text.parse()
        .map_err(|_| Problem::not_found(format!("the lab has no build {text:?}")))
}

pub(super) async fn index(State(site): State<Site>) -> Response {
    lead_to(&site, "/")
}

pub(super) async fn target(State(site): State<Site>, Path(target): Path<String>) -> Answer {
    let path = links::history(&target);
    site.lab(move |lab| Ok(lab.imports().numbered_builds(&target)?))
        .await?;
    Ok(lead_to(&site, &path))
}

pub(super) async fn movie(
    State(site): State<Site>,
    page: Page,
    Path(movie): Path<String>,
) -> Answer {
    let title = name::display(&movie);
    let cases = site
        .lab(move |lab| Ok(lab.imports().cases_named(&movie)?))
        .await?;
    if cases.is_empty() {
        return Err(Problem::not_found(format!(
            "the lab has no movie {title:?}"
        )));
    }
    let choice = |key: &CaseKey| Choice {
        label: format!("In {}", name::display(&key.target)),
        path: links::case_history(key),
    };
    choose(
        &site,
        &page,
        &title,
        &cases.iter().map(choice).collect::<Vec<_>>(),
    )
}

pub(super) async fn build(
    State(site): State<Site>,
    page: Page,
    Path(build): Path<String>,
) -> Answer {
    let number = build_number(&build)?;
    let runs = site
        .lab(move |lab| Ok(lab.imports().runs_of_build(number)?))
        .await?;
    if runs.is_empty() {
        return Err(Problem::not_found(format!("the lab has no build {number}")));
    }
    let choices = runs.into_iter().map(|(run, targets)| Choice {
        label: format!("Run {run}: {targets}"),
        path: links::run(run),
    });
    choose(
        &site,
        &page,
        &format!("Build {number}"),
        &choices.collect::<Vec<_>>(),
    )
}

pub(super) async fn compare(
    State(site): State<Site>,
    Path((new, old, target, movie)): Path<(String, String, String, String)>,
) -> Answer {
    to_viewer(
        &site,
        CaseKey::new(target, movie),
        build_number(&new)?,
        Some(build_number(&old)?),
    )
    .await
}

pub(super) async fn view(
    State(site): State<Site>,
    Path((target, build, movie)): Path<(String, String, String)>,
) -> Answer {
    to_viewer(
        &site,
        CaseKey::new(target, movie),
        build_number(&build)?,
        None,
    )
    .await
}

async fn to_viewer(site: &Site, key: CaseKey, build: u32, against: Option<u32>) -> Answer {
    let path = site.lab(move |lab| {
        let run = lab.imports().run_of_movie(&key, build)?;
        lab.case_report(run, &key)
            .map_err(|error| trimmed::explain(lab, run, error))?;
        let path = links::case(run, &key);
        Ok(match against {
            Some(old) => links::with(&path, "against", lab.imports().run_of_movie(&key, old)?),
            None => path,
        })
    });
    Ok(lead_to(site, &path.await?))
}
