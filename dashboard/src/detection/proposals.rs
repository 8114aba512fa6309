//! Proposing an entry for a folder that stays with the caller, or for a pasted report.

use axum::Json;
use axum::extract::State;
use framelab_detection::Entry;
use framelab_detection::folder::{Excerpts, FileError, Need};
use framelab_detection::propose::{self, Details, Proposal, ProposeError};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::web::{Allowed, Problem, Site, can};

/// Room for the longest list of files that is taken, and in hex for all that the page sends of them.
pub(super) const BODY_BYTES: usize = 12 << 20;

/// Give either `folder` or `report`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProposalRequest {
    #[serde(default)]
    details: Details,
    folder: Option<Excerpts>,
    /// ScummVM's "unknown game variant" report.
    report: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct ProposalAnswer {
    /// What to add to `folder` before asking again.
    needs: Vec<Need>,
    /// Null while there are needs.
    proposal: Option<Proposal>,
}

/// Proposes an entry. It stores nothing.
///
/// Begin with the folder's list of files alone. Each answer either is the proposal or names the few
/// bytes that are needed next.
#[utoipa::path(post, path = "/api/v1/catalogue/proposals", tag = "catalogue", operation_id = "propose_entry",
    security(("token" = [])), request_body = ProposalRequest,
    responses((status = OK, description = "The proposal, or what it needs", body = ProposalAnswer)))]
pub(super) async fn propose(
    State(site): State<Site>,
    _: Allowed<can::Contribute>,
    Json(request): Json<ProposalRequest>,
) -> Result<Json<ProposalAnswer>, Problem> {
    site.lab(move |lab| answer(request, &lab.editions().entries()?).map(Json))
        .await
}

fn answer(request: ProposalRequest, listed: &[Entry]) -> Result<ProposalAnswer, Problem> {
    let proposed = match (request.folder, request.report) {
        (Some(excerpts), None) => {
            let folder = excerpts.try_into().map_err(Problem::bad_request)?;
            propose::from_folder(&folder, &request.details, listed)
        }
        (None, Some(report)) => propose::from_report(&report, &request.details, listed),
        _ => return Err(Problem::bad_request("give either `folder` or `report`")),
    };
    let (needs, proposal) = match proposed {
        Ok(proposal) => (Vec::new(), Some(proposal)),
        Err(ProposeError::File(FileError::NotSent(needs))) => (needs, None),
        Err(error) => return Err(Problem::bad_request(error)),
    };
    Ok(ProposalAnswer { needs, proposal })
}
