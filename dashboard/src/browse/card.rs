//! Cases and groups, cut down to what a list shows of them.

use std::collections::HashMap;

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

/// Of the changes that have two pictures, the first of those that differ most and longest. A
/// movie's first frame often differs most, and says least.
pub(super) fn most_informative(changes: &[FrameChange]) -> Option<&FrameChange> {
    let pairs = changes
        .iter()
        .filter(|it| it.old.is_some() && it.new.is_some());
    let mut weights: HashMap<_, u64> = HashMap::new();
    for change in pairs.clone() {
        *weights.entry((change.old, change.new)).or_default() += change.pixels;
    }
    pairs.rev().max_by_key(|it| weights[&(it.old, it.new)])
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
        let shown = most_informative(&report.comparison.frame_changes);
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
    verdict: Verdict,
    undecided: u32,
    approved: u32,
    rejected: u32,
    cards: Vec<Card>,
}

impl GroupCard {
    pub fn of(group: Group) -> Self {
        Self {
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
