//! The API of the stored editions.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use framelab_detection::Entry;
use framelab_detection::formats::Format;
use framelab_history::catalogue::{Edition, EditionChange, FoundEditions};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Filter;
use crate::web::{Allowed, Problem, Site, can};

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Window {
    /// How many editions to pass over.
    offset: Option<u32>,
    /// How many to give: 50 unless said, and at most 1000.
    limit: Option<u32>,
}

/// Searches the catalogue.
#[utoipa::path(get, path = "/api/v1/editions", tag = "catalogue", operation_id = "search_editions",
    params(Filter, Window), responses((status = OK, description = "One page", body = FoundEditions)))]
pub(super) async fn search(
    State(site): State<Site>,
    Query(filter): Query<Filter>,
    Query(window): Query<Window>,
) -> Result<Json<FoundEditions>, Problem> {
    let offset = window.offset.unwrap_or(0);
    let limit = window.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
    site.lab(move |lab| {
        Ok(Json(lab.editions().search_catalogue(
            &filter.search(),
            offset,
            limit,
        )?))
    })
    .await
}

/// Saves an entry. Saving the same edition again completes it.
#[utoipa::path(post, path = "/api/v1/editions", tag = "catalogue", operation_id = "add_edition",
    security(("token" = [])), request_body = Entry,
    responses((status = OK, description = "It is saved", body = Edition)))]
pub(super) async fn add(
    State(site): State<Site>,
    who: Allowed<can::Contribute>,
    Json(entry): Json<Entry>,
) -> Result<Json<Edition>, Problem> {
    site.lab(move |lab| Ok(Json(lab.editions().add_edition(&entry, &who.name)?)))
        .await
}

/// One edition.
#[utoipa::path(get, path = "/api/v1/editions/{edition}", tag = "catalogue", operation_id = "get_edition",
    params(("edition" = String, Path)), responses((status = OK, description = "The edition", body = Edition)))]
pub(super) async fn get(
    State(site): State<Site>,
    Path(edition): Path<String>,
) -> Result<Json<Edition>, Problem> {
    site.lab(move |lab| Ok(Json(lab.editions().edition(&edition)?)))
        .await
}

#[derive(Deserialize, ToSchema)]
pub(super) struct EditionEdit {
    /// The revision that was read and changed.
    revision: i64,
    entry: Entry,
}

/// Replaces an edition's entry. Answers 409 if someone else has changed it since it was read.
#[utoipa::path(put, path = "/api/v1/editions/{edition}", tag = "catalogue", operation_id = "edit_edition",
    security(("token" = [])), params(("edition" = String, Path)), request_body = EditionEdit,
    responses((status = OK, description = "It is changed", body = Edition)))]
pub(super) async fn edit(
    State(site): State<Site>,
    who: Allowed<can::Contribute>,
    Path(edition): Path<String>,
    Json(edit): Json<EditionEdit>,
) -> Result<Json<Edition>, Problem> {
    let overtaken = || Problem::conflict("someone else has changed this edition; load it again");
    let work = move |lab: &framelab_history::Lab| {
        let edited = lab
            .editions()
            .edit_edition(&edition, edit.revision, edit.entry, &who.name)?;
        edited.map(Json).ok_or_else(overtaken)
    };
    site.lab(work).await
}

/// Takes an edition out of the catalogue. Its changes stay on record.
#[utoipa::path(delete, path = "/api/v1/editions/{edition}", tag = "catalogue", operation_id = "remove_edition",
    security(("token" = [])), params(("edition" = String, Path)),
    responses((status = OK, description = "What was removed", body = Edition)))]
pub(super) async fn remove(
    State(site): State<Site>,
    who: Allowed<can::Contribute>,
    Path(edition): Path<String>,
) -> Result<Json<Edition>, Problem> {
    site.lab(move |lab| Ok(Json(lab.editions().remove_edition(&edition, &who.name)?)))
        .await
}

/// Puts a removed edition back, as it last was and under the same name.
#[utoipa::path(post, path = "/api/v1/editions/{edition}/restore", tag = "catalogue", operation_id = "restore_edition",
    security(("token" = [])), params(("edition" = String, Path)),
    responses((status = OK, description = "It is back", body = Edition)))]
pub(super) async fn restore(
    State(site): State<Site>,
    who: Allowed<can::Contribute>,
    Path(edition): Path<String>,
) -> Result<Json<Edition>, Problem> {
    site.lab(move |lab| Ok(Json(lab.editions().restore_edition(&edition, &who.name)?)))
        .await
}

#[derive(Serialize, ToSchema)]
pub(super) struct EditionChanges {
    /// The latest 1000, newest first.
    changes: Vec<EditionChange>,
}

/// Who changed an edition, even a removed one, and how.
#[utoipa::path(get, path = "/api/v1/editions/{edition}/changes", tag = "catalogue", operation_id = "edition_changes",
    params(("edition" = String, Path)), responses((status = OK, description = "Its changes", body = EditionChanges)))]
pub(super) async fn changes(
    State(site): State<Site>,
    Path(edition): Path<String>,
) -> Result<Json<EditionChanges>, Problem> {
    let changes = site
        .lab(move |lab| {
            Ok(lab
                .editions()
                .catalogue_changes(Some(&edition), MAX_LIMIT)?)
        })
        .await?;
    Ok(Json(EditionChanges { changes }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Written {
    format: Format,
}

/// The editions that a search finds, as a file.
#[utoipa::path(get, path = "/api/v1/catalogue/export", tag = "catalogue", operation_id = "export_catalogue",
    params(Written, Filter), responses((status = OK, description = "C++ or DAT as text, or JSON",
        content((String = "text/plain"), (Object = "application/json")))))]
pub(super) async fn export(
    State(site): State<Site>,
    Query(filter): Query<Filter>,
    Query(Written { format }): Query<Written>,
) -> Result<impl IntoResponse, Problem> {
    let text = site
        .lab(move |lab| Ok(format.write(&lab.editions().catalogue(&filter.search())?.1)))
        .await?;
    let (kind, ending) = match format {
        Format::Cpp => ("text/plain; charset=utf-8", "h"),
        Format::Json => ("application/json", "json"),
        Format::Dat => ("text/plain; charset=utf-8", "dat"),
    };
    let saved_as = format!("attachment; filename=\"entries.{ending}\"");
    Ok((
        [
            (CONTENT_TYPE, kind.to_owned()),
            (CONTENT_DISPOSITION, saved_as),
        ],
        text,
    ))
}
