//! One run: against its baselines, or against another run.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json};
use framelab_history::Lab;
use framelab_history::browse::{CaseFilter, Compared, Group, Window};
use framelab_model::{CaseReport, Decision, Outcome, Paged, RunId, RunSummary, Verdict};
use framelab_report::describe;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::card::{Card, GroupCard};
use super::comparisons::{Comparisons, Progress, Stage};
use super::query::{Paging, Params, previous, search_text};
use crate::web::{Page, Problem, Routes, Section, Site};

const CASES: u32 = 48;
const GROUPS: u32 = 12;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .route("/runs/{run}", get(page))
        .routes(routes!(get_run))
        .routes(routes!(list_cases))
        .routes(routes!(list_groups));
    Section::new(routes)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Against {
    /// A run to take as every case's baseline.
    #[param(value_type = Option<u32>)]
    pub against: Option<RunId>,
}

#[derive(Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    #[param(inline)]
    verdict: Option<Verdict>,
    #[param(inline)]
    outcome: Option<Outcome>,
    /// Only news has a decision.
    #[param(inline)]
    decision: Option<Decision>,
    target: Option<String>,
    /// A group's title.
    group: Option<String>,
    /// Text in the decoded or the stored name, in either case.
    q: Option<String>,
}

impl Filter {
    fn checked(&self) -> Result<CaseFilter, Problem> {
        Ok(CaseFilter {
            verdict: self.verdict,
            outcome: self.outcome,
            decision: self.decision,
            target: self.target.clone(),
            group: self.group.clone(),
            name: search_text(self.q.as_deref())?,
        })
    }
}

/// What a run is compared with.
enum Basis {
    Baselines,
    Run(Arc<Compared>),
}

impl Basis {
    /// The inner error says that a comparison is still being worked out.
    async fn find(
        site: &Site,
        comparisons: &Comparisons,
        run: RunId,
        against: Option<RunId>,
    ) -> Result<Result<Self, Progress>, Problem> {
        let Some(old) = against else {
            return Ok(Ok(Self::Baselines));
        };
        Ok(match comparisons.get(site, old, run).await? {
            Stage::Working(progress) => Err(progress),
            Stage::Done(compared) => Ok(Self::Run(compared)),
        })
    }

    fn summary(&self, lab: &Lab, run: RunId) -> Result<RunSummary, Problem> {
        let mut summary = lab.summary(run)?;
        if let Self::Run(compared) = self {
            let counts = compared.counts.clone();
            (summary.complete, summary.status) = (counts.is_complete(), counts.status());
            summary.counts = counts;
        }
        Ok(summary)
    }

    fn cases(
        &self,
        lab: &Lab,
        run: RunId,
        filter: &CaseFilter,
        window: Window,
    ) -> Result<Paged<CaseReport>, Problem> {
        Ok(match self {
            Self::Baselines => lab.browse().list_cases(run, filter, window)?,
            Self::Run(compared) => compared.cases(lab, filter, window)?,
        })
    }

    fn groups(
        &self,
        lab: &Lab,
        run: RunId,
        title: Option<&str>,
        window: Window,
    ) -> Result<Paged<GroupCard>, Problem> {
        let Self::Run(compared) = self else {
            return Ok(lab.browse().groups(run, title, window)?.map(GroupCard::of));
        };
        Ok(compared.groups(lab, title, window)?.map(|group| {
            let decisions = [Decision::Undecided, Decision::Approved, Decision::Rejected];
            let changes = decisions.map(|it| (it.as_str(), compared.changes(&group.title, it)));
            let mut card = GroupCard::of(group);
            card.changes = Some(changes.into());
            card
        }))
    }

    /// What each verdict's chip leads to: it keeps the search, the target and the outcome.
    fn chips(
        &self,
        lab: &Lab,
        summary: &RunSummary,
        filter: &CaseFilter,
    ) -> Result<BTreeMap<Verdict, u64>, Problem> {
        let kept = CaseFilter {
            verdict: None,
            decision: None,
            group: None,
            ..filter.clone()
        };
        Ok(match self {
            _ if kept == CaseFilter::default() => summary.counts.verdicts.clone(),
            Self::Baselines => lab.browse().count_cases(summary.run, &kept)?,
            Self::Run(compared) => compared.count_cases(&kept),
        })
    }
}

fn still_working(progress: Progress) -> Response {
    (StatusCode::ACCEPTED, [("retry-after", "1")], Json(progress)).into_response()
}

/// A run without its cases.
#[utoipa::path(get, path = "/api/v1/runs/{run}", tag = "runs", params(("run" = u32, Path), Against),
    responses(
        (status = 200, description = "The run.", body = RunSummary),
        (status = 202, description = "The comparison is being worked out: ask again.", body = Progress)))]
async fn get_run(
    State(site): State<Site>,
    Extension(comparisons): Extension<Comparisons>,
    Path(run): Path<RunId>,
    Params(Against { against }): Params<Against>,
) -> Result<Response, Problem> {
    match Basis::find(&site, &comparisons, run, against).await? {
        Ok(basis) => {
            site.lab(move |lab| Ok(Json(basis.summary(lab, run)?).into_response()))
                .await
        }
        Err(progress) => Ok(still_working(progress)),
    }
}

#[derive(Serialize, ToSchema)]
struct CaseList {
    #[serde(flatten)]
    #[schema(inline)]
    cases: Paged<CaseReport>,
    /// How many of the run's cases no part lists, because `gc` has dropped them.
    trimmed: u64,
}

/// A run's cases, the worst first.
#[utoipa::path(get, path = "/api/v1/runs/{run}/cases", tag = "runs",
    params(("run" = u32, Path), Against, Filter, Paging),
    responses(
        (status = 200, description = "A part of the list.", body = inline(CaseList)),
        (status = 202, description = "The comparison is being worked out: ask again.", body = Progress)))]
async fn list_cases(
    State(site): State<Site>,
    Extension(comparisons): Extension<Comparisons>,
    Path(run): Path<RunId>,
    Params(Against { against }): Params<Against>,
    Params(filter): Params<Filter>,
    Params(paging): Params<Paging>,
) -> Result<Response, Problem> {
    let (filter, window) = (filter.checked()?, paging.window(CASES)?);
    match Basis::find(&site, &comparisons, run, against).await? {
        Ok(basis) => {
            let list = move |lab: &Lab| {
                let list = CaseList {
                    cases: basis.cases(lab, run, &filter, window)?,
                    trimmed: lab.summary(run)?.counts.trimmed,
                };
                Ok(Json(list).into_response())
            };
            site.lab(list).await
        }
        Err(progress) => Ok(still_working(progress)),
    }
}

/// A run's news in groups of like changes, the worst first.
#[utoipa::path(get, path = "/api/v1/runs/{run}/groups", tag = "runs", params(("run" = u32, Path), Paging),
    responses((status = 200, description = "A part of the list.", body = inline(Paged<Group>))))]
async fn list_groups(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<Group>>, Problem> {
    let window = paging.window(GROUPS)?;
    site.lab(move |lab| Ok(Json(lab.browse().groups(run, None, window)?)))
        .await
}

#[derive(Deserialize)]
struct Layout {
    view: Option<View>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum View {
    Groups,
    Cases,
}

/// The run page's query. Its parts are read one by one, since serde cannot flatten numbers in a query.
type PageQuery = (
    Params<Against>,
    Params<Filter>,
    Params<Paging>,
    Params<Layout>,
);

async fn page(
    State(site): State<Site>,
    Extension(comparisons): Extension<Comparisons>,
    page: Page,
    Path(run): Path<RunId>,
    (Params(Against { against }), Params(asked), Params(paging), Params(layout)): PageQuery,
) -> Result<Html<String>, Problem> {
    let filter = asked.checked()?;
    let seen = site.lab(|lab| Ok(lab.review_mark()?)).await?;
    let basis = Basis::find(&site, &comparisons, run, against).await?;
    site.lab(move |lab| {
        let old = against.map(|old| lab.summary(old)).transpose()?;
        let basis = match basis {
            Ok(basis) => basis,
            Err(progress) => {
                let data = json!({ "run": lab.summary(run)?, "old": old, "progress": progress });
                return page.render("browse/comparing.html", &data);
            }
        };
        let summary = basis.summary(lab, run)?;
        let counts = &summary.counts;
        let has_groups =
            counts.undecided + counts.approved + counts.rejected > 0;
        let is_grouped =
            has_groups && layout.view != Some(View::Cases) && filter == CaseFilter::default();
        let window = paging.window(if is_grouped { GROUPS } else { CASES })?;
        let (groups, cases) = match filter.group.as_deref() {
            _ if is_grouped => (Some(basis.groups(lab, run, None, window)?), None),
            title => {
                let group = title
                    .filter(|_| has_groups)
                    .map(|it| basis.groups(lab, run, Some(it), Window::first(1)));
                (
                    group.transpose()?,
                    Some(basis.cases(lab, run, &filter, window)?),
                )
            }
        };
        let chips = basis.chips(lab, &summary, &filter)?;
        let data = json!({
            "seen": match &basis {
                Basis::Baselines => seen,
                Basis::Run(compared) => compared.review_mark,
            },
            "all_chip": chips.values().sum::<u64>(),
            "chips": chips,
            "slowdown": against.map_or_else(|| lab.browse().slowdown(run), |_| Ok(None))?.as_ref().map(describe::slowdown),
            "sandboxes": lab.browse().sandboxes(run)?,
            "quarantines": lab.quarantines().of_run(run, if counts.quarantined > 0 { CASES } else { 0 })?,
            "run": summary,
            "old": old,
            "against": against,
            "filter": asked,
            "is_filtered": filter != CaseFilter::default(),
            "has_groups": has_groups,
            "groups": groups,
            "cases": cases.map(|cases| cases.map(Card::of)),
            "previous": previous(window),
            "targets": lab.browse().target_ids()?,
        });
        page.render("browse/run.html", &data)
    })
    .await
}
