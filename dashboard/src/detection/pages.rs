//! The pages: the catalogue, one edition, and a new one.

use axum::extract::{Path, Query, State};
use axum::response::Html;
use framelab_detection::formats::{form, table};
use framelab_detection::propose::Warning;
use framelab_detection::{DIRECTOR, language, lint, platform};
use framelab_history::Lab;
use framelab_history::catalogue::EditionSearch;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Filter;
use crate::web::{Page, Problem, Site};

const ROWS: u32 = 50;
const LATEST_CHANGES: u32 = 5;
const CHANGES_OF_ONE: u32 = 100;

#[derive(Deserialize)]
pub(super) struct Paging {
    page: Option<u32>,
}

/// Adds what the forms offer to choose from.
fn with_choices(mut data: Value) -> Value {
    data["languages"] = language::ALL
        .iter()
        .map(|it| json!({ "code": it.code, "name": it.name }))
        .collect();
    data["platforms"] = platform::ALL
        .iter()
        .chain(platform::OTHERS)
        .map(|it| it.code)
        .collect();
    data
}

pub(super) async fn catalogue(
    State(site): State<Site>,
    page: Page,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Html<String>, Problem> {
    let number = paging.page.unwrap_or(1).max(1);
    let look = move |lab: &Lab| {
        let found = lab.editions().search_catalogue(
            &filter.search(),
            (number - 1).saturating_mul(ROWS),
            ROWS,
        )?;
        Ok(json!({
            "has_more": found.total > number.saturating_mul(ROWS),
            "found": found,
            "filter": filter,
            "page": number,
            "changes": lab.editions().catalogue_changes(None, LATEST_CHANGES)?,
        }))
    };
    page.render(
        "detection/catalogue.html",
        &with_choices(site.lab(look).await?),
    )
}

pub(super) async fn new(page: Page) -> Result<Html<String>, Problem> {
    page.render("detection/new.html", &with_choices(json!({})))
}

pub(super) async fn edition(
    State(site): State<Site>,
    page: Page,
    Path(name): Path<String>,
) -> Result<Html<String>, Problem> {
    let data = site.lab(move |lab| edition_data(lab, &name)).await?;
    page.render("detection/edition.html", &with_choices(data))
}

fn edition_data(lab: &Lab, name: &str) -> Result<Value, Problem> {
    let changes = lab
        .editions()
        .catalogue_changes(Some(name), CHANGES_OF_ONE)?;
    let (entry, revision) = match (
        lab.editions().edition(name),
        changes.first().and_then(|it| it.before.clone()),
    ) {
        (Ok(edition), _) => (edition.entry, Some(edition.revision)),
        (Err(framelab_history::Error::NotFound(_)), Some(removed)) => (removed, None),
        (Err(error), _) => return Err(error.into()),
    };
    let (names, entries) = lab.editions().catalogue(&EditionSearch {
        engine: Some(entry.engine.clone()),
        ..EditionSearch::default()
    })?;
    let others = || {
        names
            .iter()
            .zip(&entries)
            .filter(|(other, _)| *other != name)
    };
    let findings = lint::among(&entry, others().map(|(_, entry)| entry));
    let warnings: Vec<_> = findings.into_iter().map(Warning::from).collect();
    let siblings = others().filter(|(_, other)| other.game_id == entry.game_id);
    let siblings = siblings.map(|(edition, entry)| json!({ "edition": edition, "entry": entry }));
    let lines = || json!({ "entry": form::lines(&entry), "title": table::title_line(&entry) });
    Ok(json!({
        "name": name,
        "revision": revision,
        "entry": entry,
        "cpp": (entry.engine == DIRECTOR || entry.form.is_some()).then(lines),
        "warnings": warnings,
        "siblings": siblings.take(ROWS as usize).collect::<Vec<_>>(),
        "changes": changes,
    }))
}
