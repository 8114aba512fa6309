//! Cases and groups, cut down to what a list shows of them.

use framelab_history::browse::Group;
use framelab_model::{CaseReport, Digest, Review, RunId, RunSummary, Verdict};
use framelab_report::describe;
use serde::Serialize;

/// A case in a list.
#[derive(Serialize)]
pub(crate) struct Card {
    target: String,
    case: String,
    name: String,
    verdict: Verdict,
    outcome: framelab_model::Outcome,
    news: bool,
    exact: bool,
    review: Option<Review>,
    /// How it ran, with its figures.
    gist: String,
    /// What happened, where there is anything to say.
    reason: Option<String>,
    /// Its most visible change, or else just its last picture.
    frame: Option<String>,
    old: Option<Digest>,
    new: Option<Digest>,
}

impl Card {
    pub fn of(report: CaseReport) -> Self {
        let changes = report.comparison.frame_changes.iter();
        let pairs = changes.filter(|change| change.old.is_some() && change.new.is_some());
        let shown = pairs
            .rev()
            .max_by(|a, b| a.visibility.total_cmp(&b.visibility));
        let explained = report.comparison.explanations.first();
        let reason = match explained.filter(|_| report.verdict == Verdict::Changed) {
            Some(explanation) => Some(explanation.text.clone()),
            None => Some(describe::title(&report)),
        };
        Self {
            reason: reason.filter(|reason| *reason != describe::outcome(report.outcome)),
            gist: describe::gist(&report),
            frame: shown.map(|change| change.frame.clone()),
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
