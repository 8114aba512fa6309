//! Cases and groups, cut down to what a list shows of them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use framelab_history::browse::Group;
use framelab_model::{
    CaseReport, ChangeKind, Commit, Digest, FrameChange, Outcome, Rect, Review, RunId, RunSummary,
    Verdict,
};
use framelab_report::describe;
use serde::Serialize;

/// A case in a list.
#[derive(Serialize)]
pub(crate) struct Card {
    target: String,
    case: String,
    name: String,
    verdict: Verdict,
    outcome: Outcome,
    news: bool,
    exact: bool,
    review: Option<Review>,
    /// The commit that made its change, where a bisection has left one.
    bisected: Option<Commit>,
    /// How it ran, with its figures.
    gist: String,
    /// What happened, where there is anything to say.
    reason: Option<String>,
    /// Its most informative change, or else just its last picture.
    old: Option<Digest>,
    new: Option<Digest>,
    /// The part of both to show, as `crop` takes it, where the change would be lost in a thumbnail.
    close_up: Option<String>,
}

/// A window of a thumbnail's shape round all the regions, if they fit in a small one.
fn close_up(change: &FrameChange) -> Option<String> {
    let span = |start: fn(&Rect) -> u32, end: fn(&Rect) -> u32| {
        let regions = change.regions.iter();
        Some((regions.clone().map(start).min()?, regions.map(end).max()?))
    };
    let (left, right) = span(|it| it.x, Rect::right)?;
    let (top, bottom) = span(|it| it.y, Rect::bottom)?;
    let holds =
        |&(width, height): &(u32, u32)| right - left + 8 <= width && bottom - top + 8 <= height;
    let (width, height) = [(40, 30), (80, 60), (120, 90)].into_iter().find(holds)?;
    let x = left.midpoint(right).saturating_sub(width / 2);
    let y = top.midpoint(bottom).saturating_sub(height / 2);
    (change.kind == ChangeKind::Pixels).then(|| format!("{x},{y},{width},{height}"))
}

impl Card {
    pub fn of(report: CaseReport) -> Self {
        let shown = framelab_frames::telling_change(&report.comparison);
        let explained = report.comparison.explanations.first();
        let reason = match explained.filter(|_| report.verdict == Verdict::Changed) {
            Some(explanation) => Some(explanation.text.clone()),
            None => Some(describe::title(&report)),
        };
        Self {
            reason: reason.filter(|reason| *reason != describe::outcome(report.outcome)),
            bisected: report
                .suspects
                .as_ref()
                .filter(|it| it.bisected.len() == 1)
                .map(|it| it.bisected[0].clone()),
            gist: describe::gist(&report),
            close_up: shown.and_then(close_up),
            old: shown.and_then(|change| change.old),
            new: shown.map_or(report.picture, |change| change.new),
            target: report.target,
            case: report.case,
            name: report.name,
            verdict: report.verdict,
            outcome: report.outcome,
            news: report.news,
            exact: report.exact,
            review: report.review,
        }
    }
}

/// A group in a list.
#[derive(Serialize)]
pub(crate) struct GroupCard {
    run: RunId,
    /// Where the list has groups of several runs.
    pub origin: Option<RunSummary>,
    title: String,
    /// The same wherever the group stands in its list, for the ids of its controls.
    key: String,
    /// In a comparison: its changes that can be reviewed, by their decisions.
    pub changes: Option<BTreeMap<&'static str, Vec<Digest>>>,
    /// Those of its cards that have a note, each note once.
    reviews: Vec<Review>,
    verdict: Verdict,
    undecided: u32,
    approved: u32,
    rejected: u32,
    cards: Vec<Card>,
}

impl GroupCard {
    pub fn of(group: Group) -> Self {
        let mut reviews: Vec<_> = group
            .samples
            .iter()
            .filter_map(|it| it.review.clone())
            .collect();
        reviews.sort_by_key(|it| Reverse(it.at));
        let mut told = HashSet::new();
        reviews.retain(|it| !it.note.is_empty() && told.insert(it.note.clone()));
        Self {
            key: Digest::of_json(&(group.run, &group.title)).short(),
            changes: None,
            reviews,
            run: group.run,
            origin: None,
            title: group.title,
            verdict: group.verdict,
            undecided: group.undecided,
            approved: group.approved,
            rejected: group.rejected,
            cards: group.samples.into_iter().map(Card::of).collect(),
        }
    }
}
