//! All the attempts at a case in one run: whether they agree, and whether another is called for.

use std::sync::Arc;

use framelab_model::{Again, Ending, Note, Outcome, Output, Verdict};

use crate::baseline::{Baseline, Past};
use crate::content::Content;
use crate::verdict::{self, Finding, agree};
use crate::{Exactness, Rules, errors};

/// One start of the engine.
#[derive(Debug, Clone)]
pub struct Attempt {
    pub output: Arc<Output>,
    /// Whether the worker ran other cases beside it.
    pub under_load: bool,
}

impl Attempt {
    fn ran_out_of_time(&self) -> bool {
        self.output.ended == Ending::Time
    }
}

/// The verdict on a case.
#[derive(Debug, Clone)]
pub struct Judgement<'a> {
    /// That of the attempt which is shown, but with the case's verdict.
    pub finding: Finding<'a>,
    /// The attempt that stands for the case: of those that disagree, one that is news.
    pub shown: usize,
    /// One attempt of each kind of output.
    pub variants: Vec<usize>,
    /// Whether it needs a review.
    pub news: bool,
    pub notes: Vec<Note>,
}

impl Judgement<'_> {
    /// Whether it looks quiet, but nobody can be sure.
    pub fn is_in_doubt(&self) -> bool {
        !self.news && self.finding.exactness == Exactness::InDoubt
    }
}

/// Judges a case on its attempts, of which there is at least one. `flakes` are the ancestors'
/// results whose attempts disagreed, nearest first.
pub fn judge<'a>(
    attempts: &[Attempt],
    baseline: Option<&'a Baseline>,
    flakes: &[Past],
    rules: Rules<'_>,
) -> Judgement<'a> {
    let mut notes = Vec::new();
    let mut variants: Vec<usize> = Vec::new();
    for (index, attempt) in attempts.iter().enumerate() {
        if was_only_slow(attempt, &attempts[index + 1..], rules) {
            notes = vec![Note::SlowUnderLoad];
        } else if !variants
            .iter()
            .any(|&kind| agree(&attempts[kind].output, &attempt.output, rules))
        {
            variants.push(index);
        }
    }
    let find = |index: usize| {
        (
            index,
            verdict::find(baseline, &attempts[index].output, rules),
        )
    };
    let mut findings: Vec<_> = variants.iter().copied().map(find).collect();
    let mut is_known = false;
    if findings
        .iter()
        .any(|(_, finding)| finding.verdict != Verdict::Same)
    {
        let known =
            baseline.map_or_else(Vec::new, |baseline| known_variants(baseline, flakes, rules));
        let knows = |index: usize| {
            known
                .iter()
                .any(|output| agree(output, &attempts[index].output, rules))
        };
        is_known = variants.iter().all(|&index| knows(index));
        findings.sort_by_cached_key(|(index, finding)| (knows(*index), finding.verdict));
    } else if variants.len() > 1 {
        // Each matches the baseline, which must have been flaky in the same way, or lie between.
        is_known = baseline.is_some_and(|baseline| baseline.nearest.variants.len() > 1);
    }
    let (shown, mut finding) = findings.swap_remove(0);
    if is_known {
        notes.push(Note::KnownFlake);
    }
    if is_known || variants.len() > 1 {
        finding.verdict = Verdict::Flaky;
    }
    if finding.exactness != Exactness::Exact {
        notes.push(Note::NotExact);
    }
    let news = match finding.verdict {
        Verdict::Broken | Verdict::Changed | Verdict::Removed => true,
        Verdict::Flaky => !is_known,
        Verdict::New => attempts[shown].output.outcome.is_worse_than(Outcome::Ok),
        Verdict::Fixed | Verdict::Same | Verdict::NotRun => false,
    };
    Judgement {
        finding,
        shown,
        variants,
        news,
        notes,
    }
}

/// Whether an attempt ran out of time beside other cases, on its way to just what a later
/// attempt produced alone.
fn was_only_slow(attempt: &Attempt, later: &[Attempt], rules: Rules<'_>) -> bool {
    let finishes_it = |alone: &Attempt| {
        !alone.under_load
            && !alone.ran_out_of_time()
            && !Content::between(&alone.output, &attempt.output, rules).differs()
            && errors::new_errors(&alone.output, &alone.output, &attempt.output).is_empty()
    };
    attempt.under_load && attempt.ran_out_of_time() && later.iter().any(finishes_it)
}

/// The variants of the flakes that the baseline is itself a variant of. Once a case has moved on
/// from a flake, its variants excuse nothing: a bug that comes back is news.
fn known_variants<'a>(
    baseline: &'a Baseline,
    flakes: &'a [Past],
    rules: Rules<'_>,
) -> Vec<&'a Output> {
    let mut known: Vec<&Output> = Vec::new();
    for flake in flakes {
        let mut in_hand = baseline
            .nearest
            .variants
            .iter()
            .map(Arc::as_ref)
            .chain(known.iter().copied());
        if in_hand.any(|ours| {
            flake
                .variants
                .iter()
                .any(|theirs| agree(theirs, ours, rules))
        }) {
            for variant in &flake.variants {
                if !known.contains(&variant.as_ref()) {
                    known.push(variant);
                }
            }
        }
    }
    known
}

/// Whether a case should be run once more, where `most` further attempts are allowed.
pub fn again(
    attempts: &[Attempt],
    verdict: Verdict,
    baseline: Option<Outcome>,
    most: u32,
) -> Option<Again> {
    let last = attempts.last()?;
    if attempts.len() > most as usize {
        return None;
    }
    if last.ran_out_of_time() {
        // A time-out that was alone, or that the baseline had too, is not worth waiting for again.
        let may_be_load = last.under_load && baseline != Some(Outcome::TimedOut);
        return may_be_load.then_some(Again::Alone);
    }
    let needed_room = attempts.iter().any(Attempt::ran_out_of_time);
    (matches!(verdict, Verdict::Broken | Verdict::Changed) && !needed_room)
        .then_some(Again::Confirm)
}
