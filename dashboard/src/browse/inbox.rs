//! The first page: what waits for a decision, and what is known to be wrong.

use axum::Json;
use axum::extract::State;
use axum::response::Html;
use axum::routing::get;
use framelab_history::Lab;
use framelab_history::browse::{Group, InboxCounts, Window};
use framelab_model::{Decision, Paged};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::card::GroupCard;
use super::query::{Paging, Params, previous};
use crate::web::{Page, Problem, Routes, Section, Site};

const GROUPS: u32 = 10;
const RECENT_RUNS: u32 = 8;
/// Open regressions that the first page shows under the undecided changes.
const REGRESSIONS: u32 = 3;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .route("/", get(page))
        .routes(routes!(get_inbox));
    Section::new(routes)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct InboxQuery {
    /// `undecided`, which is the default, or `rejected` for open regressions.
    #[param(inline)]
    decision: Option<Decision>,
}

impl InboxQuery {
    fn decision(&self) -> Result<Decision, Problem> {
        match self.decision {
            Some(Decision::Approved) => Err(Problem::bad_request(
                "the inbox has no approved changes: `decision` is `undecided` or `rejected`",
            )),
            decision => Ok(decision.unwrap_or(Decision::Undecided)),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Inbox {
    counts: InboxCounts,
    #[serde(flatten)]
    #[schema(inline)]
    groups: Paged<Group>,
}

/// Undecided changes or open regressions, in groups, the worst first.
#[utoipa::path(get, path = "/api/v1/inbox", tag = "review", params(InboxQuery, Paging),
    responses((status = 200, description = "A part of the inbox.", body = Inbox)))]
async fn get_inbox(
    State(site): State<Site>,
    Params(query): Params<InboxQuery>,
    Params(paging): Params<Paging>,
) -> Result<Json<Inbox>, Problem> {
    let (decision, window) = (query.decision()?, paging.window(GROUPS)?);
    site.lab(move |lab| {
        let (counts, groups) = (
            lab.browse().inbox_counts()?,
            lab.browse().inbox(decision, window)?,
        );
        Ok(Json(Inbox { counts, groups }))
    })
    .await
}

fn cards(lab: &Lab, decision: Decision, window: Window) -> Result<Paged<GroupCard>, Problem> {
    lab.browse().inbox(decision, window)?.try_map(|group| {
        let origin = Some(lab.summary(group.run)?);
        let mut card = GroupCard::of(group);
        card.origin = origin;
        Ok(card)
    })
}

async fn page(
    State(site): State<Site>,
    page: Page,
    Params(query): Params<InboxQuery>,
    Params(paging): Params<Paging>,
) -> Result<Html<String>, Problem> {
    let (decision, window) = (query.decision()?, paging.window(GROUPS)?);
    site.lab(move |lab| {
        let seen = lab.review_mark()?;
        let is_front = decision == Decision::Undecided && previous(window).is_none();
        let regressions =
            is_front.then(|| cards(lab, Decision::Rejected, Window::first(REGRESSIONS)));
        let data = json!({
            "seen": seen,
            "decision": decision,
            "counts": lab.browse().inbox_counts()?,
            "groups": cards(lab, decision, window)?,
            "previous": previous(window),
            "regressions": regressions.transpose()?,
            "runs": lab.latest_runs(None, RECENT_RUNS)?,
        });
        page.render("browse/inbox.html", &data)
    })
    .await
}
