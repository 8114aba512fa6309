//! What reviewers do: decide on changes, and draw masks.

use std::collections::HashSet;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use framelab_history::browse::ChangeSelection;
use framelab_history::{Decided, Lab, Mask};
use framelab_model::{Decision, Digest, Paged, Rect, Review, RunId};
use framelab_report::{count, printable};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::query::{Paging, Params};
use crate::web::{Allowed, Problem, Routes, Section, Site, can};

const LISTED: u32 = 100;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .routes(routes!(review))
        .routes(routes!(list_reviews))
        .routes(routes!(list_masks, add_mask))
        .routes(routes!(remove_mask));
    Section::new(routes)
}

/// A decision on `changes`, or else on the changes of a `run`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ReviewRequest {
    /// `undecided` takes a decision back.
    decision: Decision,
    #[serde(default)]
    note: String,
    changes: Option<Vec<Digest>>,
    run: Option<RunId>,
    /// With `run`: only the group with this title.
    group: Option<String>,
    /// With `run`: only changes that have this decision now. The default is `undecided`.
    current: Option<Decision>,
    /// With `run`: only changes that the inbox lists under that run.
    #[serde(default)]
    inbox: bool,
    /// How many changes the sender has seen. If there are more or fewer, nothing is decided.
    expect: Option<usize>,
    /// The `seen` of an earlier answer or page. If one of the changes, or of the run or group, has
    /// been reviewed since, nothing is decided.
    seen: Option<u32>,
}

impl ReviewRequest {
    fn changes(&self, lab: &Lab) -> Result<Vec<Digest>, Problem> {
        let narrows = self.group.is_some() || self.current.is_some() || self.inbox;
        let mut changes = match (&self.changes, self.run) {
            (Some(changes), None) if !narrows => changes.clone(),
            (None, Some(run)) => {
                let current = self.current.unwrap_or(Decision::Undecided);
                if current == self.decision {
                    return Err(Problem::bad_request(
                        "`current`, which is `undecided` unless given, must differ from `decision`",
                    ));
                }
                let (group, listed) = (self.group.clone(), self.inbox);
                lab.browse().select_changes(&ChangeSelection {
                    run,
                    group,
                    current,
                    listed,
                })?
            }
            _ => {
                return Err(Problem::bad_request(
                    "give either `changes`, or `run` with any of `group`, `current` and `inbox`",
                ));
            }
        };
        changes.sort_unstable();
        changes.dedup();
        Ok(changes)
    }

    /// All that the sender was shown of the run or the group, whatever their decisions are now.
    fn shown(&self, lab: &Lab, changes: &[Digest]) -> Result<Vec<Digest>, Problem> {
        let mut shown = changes.to_vec();
        for current in [Decision::Undecided, Decision::Approved, Decision::Rejected] {
            let selection = self.run.map(|run| ChangeSelection {
                run,
                group: self.group.clone(),
                current,
                listed: false,
            });
            shown.extend(
                selection
                    .map(|it| lab.browse().select_changes(&it))
                    .transpose()?
                    .unwrap_or_default(),
            );
        }
        Ok(shown)
    }

    fn check(&self, changes: &[Digest]) -> Result<(), Problem> {
        match (self.expect, changes.len()) {
            (Some(seen), found) if seen != found => Err(Problem::conflict(format!(
                "there {} now {}, not {seen}: look again",
                if found == 1 { "is" } else { "are" },
                count(found, "such change")
            ))),
            (_, 0) => Err(Problem::not_found("there is no such change to decide on")),
            _ => Ok(()),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Reviewed {
    /// The changes that were decided.
    changes: Vec<Digest>,
    /// For the next request on them.
    seen: u32,
}

/// Approves or rejects changes, all or none, or takes decisions back.
#[utoipa::path(post, path = "/api/v1/reviews", tag = "review", security(("token" = [])),
    request_body = ReviewRequest,
    responses((status = 200, description = "The decisions are on the disk.", body = Reviewed)))]
async fn review(
    State(site): State<Site>,
    reviewer: Allowed<can::Review>,
    Json(request): Json<ReviewRequest>,
) -> Result<Json<Reviewed>, Problem> {
    site.lab(move |lab| {
        let changes = request.changes(lab)?;
        let (checked, decision) = (
            request.check(&changes),
            (request.decision, &*reviewer.name, request.note.trim()),
        );
        // A colleague's decision is the likeliest cause of another count, and says more.
        let to_decide = if checked.is_ok() { &changes[..] } else { &[] };
        let shown = request
            .seen
            .map(|_| request.shown(lab, &changes))
            .transpose()?
            .unwrap_or_default();
        match lab.review_as_seen(
            to_decide,
            decision,
            &shown,
            request.seen.unwrap_or(u32::MAX),
        )? {
            Decided::Made(seen) => checked.map(|()| Json(Reviewed { changes, seen })),
            Decided::Overtaken(review) => Err(overtaken(
                &review,
                shown.iter().collect::<HashSet<_>>().len(),
            )),
            other => unreachable!("this version has no {other:?}"),
        }
    })
    .await
}

fn overtaken(review: &Review, among: usize) -> Problem {
    let did = match review.decision {
        Decision::Undecided => "taken back the decision on",
        decision => decision.as_str(),
    };
    let which = if among == 1 {
        "this change"
    } else {
        "one of these changes"
    };
    let note = if review.note.is_empty() {
        String::new()
    } else {
        format!(" ({})", review.note)
    };
    Problem::conflict(printable(&format!(
        "{} has {did} {which} meanwhile{note}: look again",
        review.by
    )))
}

/// Every decision on a change, oldest first.
#[utoipa::path(get, path = "/api/v1/changes/{change}/reviews", tag = "review",
    params(("change" = String, Path), Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<Review>))))]
async fn list_reviews(
    State(site): State<Site>,
    Path(change): Path<Digest>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<Review>>, Problem> {
    let window = paging.window(LISTED)?;
    site.lab(move |lab| {
        let reviews = lab.reviews(change)?;
        if reviews.is_empty() && lab.browse().first_run_of(change)?.is_none() {
            return Err(Problem::not_found(format!(
                "the lab has no change {change}"
            )));
        }
        Ok(Json(window.of(reviews.into_iter())))
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OfTarget {
    /// The target's id.
    target: String,
}

/// The masks in force that reviewers drew on a target and its cases.
#[utoipa::path(get, path = "/api/v1/masks", tag = "review", params(OfTarget, Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<Mask>))))]
async fn list_masks(
    State(site): State<Site>,
    Params(of): Params<OfTarget>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<Mask>>, Problem> {
    let window = paging.window(LISTED)?;
    site.lab(move |lab| Ok(Json(window.of(lab.masks(&of.target)?.into_iter()))))
        .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct MaskRequest {
    target: String,
    /// As stored; without one, the mask covers every case of the target.
    case: Option<String>,
    rect: Rect,
    #[serde(default)]
    note: String,
}

#[derive(Serialize, ToSchema)]
struct MaskId {
    id: u32,
}

/// Adds a mask, and judges the stored results again.
#[utoipa::path(post, path = "/api/v1/masks", tag = "review", security(("token" = [])),
    request_body = MaskRequest,
    responses((status = 201, description = "The verdicts are up to date.", body = MaskId)))]
async fn add_mask(
    State(site): State<Site>,
    reviewer: Allowed<can::Review>,
    Json(mask): Json<MaskRequest>,
) -> Result<(StatusCode, Json<MaskId>), Problem> {
    site.lab(move |lab| {
        let case = mask.case.as_deref();
        let id = lab.add_mask(
            &mask.target,
            case,
            mask.rect,
            &reviewer.name,
            mask.note.trim(),
        )?;
        Ok((StatusCode::CREATED, Json(MaskId { id })))
    })
    .await
}

/// Removes a mask, and judges the stored results again.
#[utoipa::path(delete, path = "/api/v1/masks/{mask}", tag = "review", security(("token" = [])),
    params(("mask" = u32, Path)),
    responses((status = 204, description = "The verdicts are up to date.")))]
async fn remove_mask(
    State(site): State<Site>,
    reviewer: Allowed<can::Review>,
    Path(mask): Path<u32>,
) -> Result<StatusCode, Problem> {
    site.lab(move |lab| Ok(lab.remove_mask(mask, &reviewer.name)?))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
