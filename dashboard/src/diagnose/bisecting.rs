//! What `framelab bisect` asks of a server, and tells it.

use axum::Json;
use axum::extract::{Path, State};
use framelab_model::{Bisection, Build, RunId};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::browse::query::Params;
use crate::web::{Allowed, Problem, Site, can};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Which {
    /// In full.
    commit: String,
}

/// The builds that the run's series has of another commit.
#[utoipa::path(get, path = "/api/v1/runs/{run}/commit-builds", tag = "cases", security(("token" = [])), params(("run" = u32, Path), Which),
    responses((status = 200, description = "The lab need not hold their files.", body = Vec<Build>)))]
pub(super) async fn list_builds(
    State(site): State<Site>,
    _: Allowed<can::Review>,
    Path(run): Path<RunId>,
    Params(which): Params<Which>,
) -> Result<Json<Vec<Build>>, Problem> {
    site.lab(move |lab| {
        let known = lab
            .diagnose()
            .builds_of_commit(&lab.summary(run)?.series, &which.commit)?;
        Ok(Json(known.into_iter().map(|(build, _)| build).collect()))
    })
    .await
}

/// Records an answer on the change that a case made in the run, unless that has a narrower one.
#[utoipa::path(post, path = "/api/v1/runs/{run}/bisections", tag = "cases", security(("token" = [])), params(("run" = u32, Path)),
    request_body = Bisection,
    responses((status = 200, description = "Whether it was recorded.", body = bool)))]
pub(super) async fn record(
    State(site): State<Site>,
    _: Allowed<can::Review>,
    Path(run): Path<RunId>,
    Json(Bisection { key, commits, .. }): Json<Bisection>,
) -> Result<Json<bool>, Problem> {
    let is_id =
        |id: &str| matches!(id.len(), 40 | 64) && id.bytes().all(|it| it.is_ascii_hexdigit());
    if !(1..=Bisection::MAX_COMMITS).contains(&commits.len())
        || !commits.iter().all(|it| is_id(&it.id))
    {
        let most = Bisection::MAX_COMMITS;
        return Err(Problem::bad_request(format!(
            "`commits` takes 1 to {most} commits, each with its whole id"
        )));
    }
    site.lab(move |lab| {
        let suspects = lab.case_report(run, &key)?.suspects;
        let is_wanted =
            suspects.is_some_and(|it| it.bisected.is_empty() || it.bisected.len() >= commits.len());
        if is_wanted {
            lab.diagnose().record_bisection(run, &key, &commits)?;
        }
        Ok(Json(is_wanted))
    })
    .await
}
