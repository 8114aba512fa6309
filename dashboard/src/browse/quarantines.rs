//! Setting cases aside.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use framelab_model::Quarantine;
use utoipa_axum::routes;

use super::query::{CaseQuery, Params};
use crate::web::{Allowed, Problem, Routes, Section, Site, can};

pub(super) fn section() -> Section {
    Section::new(Routes::default().routes(routes!(
        list_quarantines,
        add_quarantine,
        remove_quarantine
    )))
}

/// The cases that are in quarantine now.
#[utoipa::path(get, path = "/api/v1/quarantines", tag = "review",
    responses((status = 200, description = "The first to end comes first.", body = Vec<Quarantine>)))]
async fn list_quarantines(State(site): State<Site>) -> Result<Json<Vec<Quarantine>>, Problem> {
    site.lab(|lab| Ok(Json(lab.quarantines().list()?))).await
}

/// Sets a case aside in the runs that are planned from now on. `by` becomes the caller's name.
#[utoipa::path(post, path = "/api/v1/quarantines", tag = "review", security(("token" = [])),
    request_body = Quarantine,
    responses((status = 201, description = "It replaces any that the case had.", body = Quarantine)))]
async fn add_quarantine(
    State(site): State<Site>,
    reviewer: Allowed<can::Review>,
    Json(mut quarantine): Json<Quarantine>,
) -> Result<(StatusCode, Json<Quarantine>), Problem> {
    site.lab(move |lab| {
        quarantine.by = reviewer.name.clone();
        lab.quarantines().add(&quarantine)?;
        Ok((StatusCode::CREATED, Json(quarantine)))
    })
    .await
}

/// Ends a case's quarantine early.
#[utoipa::path(delete, path = "/api/v1/quarantines", tag = "review", security(("token" = [])), params(CaseQuery),
    responses((status = 204, description = "The next run judges it again.")))]
async fn remove_quarantine(
    State(site): State<Site>,
    _: Allowed<can::Review>,
    Params(which): Params<CaseQuery>,
) -> Result<StatusCode, Problem> {
    site.lab(move |lab| Ok(lab.quarantines().remove(&which.key())?))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
