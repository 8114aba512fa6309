//! One case of a run: the viewer.

mod detail;
pub(super) mod excerpt;
mod playing;
mod sides;
mod strip;

use std::collections::HashSet;

use axum::extract::{Path, State};
use axum::response::Html;
use axum::routing::get;
use axum::{Extension, Json};
use framelab_history::browse::ChangeSelection;
use framelab_model::{CostKind, Decision, Paged, RunId};
use framelab_report::describe;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa_axum::routes;

use self::detail::Detail;
pub(crate) use self::sides::{Sides, Versus};
use self::strip::Step;
use super::comparisons::Comparisons;
use super::query::{CaseQuery, Paging, Params};
use crate::browse::costs::Plot;
use crate::web::{Page, Problem, Routes, Section, Site};

/// Steps of the film strip on one page.
const STEPS: usize = 100;
/// Lines of each list of errors on the page. The log has them all.
const LISTED: usize = 50;

pub(super) fn section() -> Section {
    let routes = Routes::default()
        .route("/runs/{run}/case", get(page))
        .routes(routes!(get_case))
        .routes(routes!(list_frames))
        .routes(routes!(playing::get_playback))
        .routes(routes!(playing::get_sound))
        .routes(routes!(playing::get_clip))
        .routes(routes!(playing::get_states))
        .routes(routes!(playing::get_movie));
    Section::new(routes)
}

/// One case, with its attempts, masks, reviews and the parts of its log that bear on its verdict.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case", tag = "cases", params(("run" = u32, Path), CaseQuery, Versus),
    responses((status = 200, description = "The case.", body = Detail)))]
async fn get_case(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(versus): Params<Versus>,
) -> Result<Json<Detail>, Problem> {
    site.lab(move |lab| {
        Ok(Json(
            Sides::load(lab, run, versus, &which.key())?.detail(lab)?,
        ))
    })
    .await
}

/// A case's frames beside its baseline's, with repeats folded.
#[utoipa::path(get, path = "/api/v1/runs/{run}/case/frames", tag = "cases",
    params(("run" = u32, Path), CaseQuery, Versus, Paging),
    responses((status = 200, description = "A part of the film strip.", body = inline(Paged<Step>))))]
async fn list_frames(
    State(site): State<Site>,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(versus): Params<Versus>,
    Params(paging): Params<Paging>,
) -> Result<Json<Paged<Step>>, Problem> {
    let window = paging.window(STEPS as u32)?;
    site.lab(move |lab| {
        let steps = Sides::load(lab, run, versus, &which.key())?.steps();
        Ok(Json(window.of(steps.into_iter())))
    })
    .await
}

#[derive(Deserialize)]
struct Opening {
    frame: Option<String>,
}

/// The part of the film strip that holds the frame to open on.
#[derive(Serialize)]
struct Strip<'a> {
    steps: &'a [Step],
    frame: &'a str,
    /// The nearest frames of the parts on either side.
    earlier: Option<&'a String>,
    later: Option<&'a String>,
}

impl<'a> Strip<'a> {
    /// None if there are no frames.
    fn round(steps: &'a [Step], frame: Option<&'a str>) -> Result<Option<Self>, Problem> {
        let at = match frame {
            // Without a change, the last: many engines start on a blank frame.
            None => steps
                .iter()
                .position(|step| step.kind.is_some())
                .unwrap_or(steps.len().saturating_sub(1)),
            Some(name) => {
                let found = steps.iter().position(|step| step.holds(name));
                found.ok_or_else(|| {
                    Problem::not_found(format!("the case has no frame {name:?} in these runs"))
                })?
            }
        };
        let first = at - at % STEPS;
        Ok(steps.get(at).map(|step| Self {
            steps: &steps[first..steps.len().min(first + STEPS)],
            frame: frame.unwrap_or(&step.frames[0]),
            earlier: steps[..first].last().map(|step| &step.frames[0]),
            later: steps.get(first + STEPS).map(|step| &step.frames[0]),
        }))
    }
}

/// A line that may have been printed many times.
#[derive(Serialize)]
struct Repeated<'a> {
    text: &'a str,
    times: usize,
}

/// The first few distinct lines, and how many other lines there are.
fn tally<'a>(lines: impl IntoIterator<Item = &'a String>) -> serde_json::Value {
    let (mut shown, mut more) = (Vec::<Repeated>::new(), 0);
    for text in lines {
        match shown.iter().position(|line| line.text == text) {
            Some(at) => shown[at].times += 1,
            None if shown.len() < LISTED => shown.push(Repeated { text, times: 1 }),
            None => more += 1,
        }
    }
    json!({ "lines": shown, "more": more })
}

async fn page(
    State(site): State<Site>,
    Extension(comparisons): Extension<Comparisons>,
    page: Page,
    Path(run): Path<RunId>,
    Params(which): Params<CaseQuery>,
    Params(versus): Params<Versus>,
    Params(opening): Params<Opening>,
) -> Result<Html<String>, Problem> {
    site.lab(move |lab| {
        let (key, seen) = (which.key(), lab.review_mark()?);
        let sides = Sides::load(lab, run, versus, &key)?;
        let (is_played, sources, are_attempts) = (sides.are_playthroughs(), sides.sources, sides.are_attempts);
        let (against, steps) = (versus.against, if is_played { Vec::new() } else { sides.steps() });
        let has_traces = sides.new.as_ref().is_some_and(|it| !it.recording().state.is_empty());
        let is_movie = sides.new.is_some() && lab.inspection().is_movie(run, &key)?;
        let detail = sides.detail(lab)?;
        let report = &detail.report;
        let neighbours = match against {
            None => Some(lab.browse().neighbours(run, &key)?),
            Some(old) => comparisons.peek(old, run).map(|it| it.neighbours(&key)).transpose()?,
        };
        let alike = report.group.clone().filter(|_| against.is_none()).map(|title| {
            let (group, current) = (Some(title), Decision::Undecided);
            lab.browse().select_changes(&ChangeSelection { run, group, current, listed: false })
        });
        let new_errors: HashSet<_> = report.comparison.new_errors.iter().collect();
        let play = report.comparison.play.as_ref();
        let telling = match are_attempts {
            true => steps.iter().find(|step| step.old != step.new).map(|step| &*step.frames[0]),
            false => framelab_frames::telling_change(&report.comparison).map(|it| &*it.frame),
        };
        // A frame that only a flaky case's other attempt drew is not in the strip.
        let telling = telling.filter(|name| steps.iter().any(|step| step.holds(name)));
        let data = json!({
            "run": lab.summary(run)?,
            "against": against,
            "seen": seen,
            "is_movie": is_movie,
            "has_traces": has_traces,
            "versus": versus,
            "old": report.frames_baseline.and_then(|old| lab.summary(old).ok()),
            "sources": sources,
            "are_attempts": are_attempts,
            "is_played": is_played,
            "title": describe::title(report),
            "strip": Strip::round(&steps, opening.frame.as_deref().filter(|_| !is_played).or(telling))?,
            "played": play.map(describe::played),
            "first_difference": play.and_then(|it| it.first_difference.as_ref()).map(describe::first_difference),
            "neighbours": neighbours,
            "undecided_alike": alike.transpose()?.map_or(0, |changes| changes.len()),
            "notes": report.notes.iter().map(|note| note.text()).collect::<Vec<_>>(),
            "cost_changes": report.comparison.cost_changes.iter().map(describe::cost_change).collect::<Vec<_>>(),
            "cost_notes": report.comparison.cost_notes.iter().map(describe::cost_change).collect::<Vec<_>>(),
            "cost": report.comparison.cost.as_ref().map(|cost| json!({
                "cpu": describe::amount(CostKind::Cpu, cost.cpu_millis.into()),
                "memory": describe::amount(CostKind::Memory, cost.peak_bytes),
                "plot": Plot::over_play(cost),
            })),
            "quarantine": report.comparison.quarantine.as_ref().map(describe::quarantine),
            "new_errors": tally(&report.comparison.new_errors),
            "gone_errors": tally(&report.comparison.gone_errors),
            "known_errors": tally(report.log_errors.iter().filter(|line| !new_errors.contains(line))),
            "detail": detail,
        });
        page.render("browse/case.html", &data)
    })
    .await
}
