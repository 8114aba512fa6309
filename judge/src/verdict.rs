//! One output against its baseline.

use framelab_model::{Comparison, Outcome, Output, Verdict};

use crate::baseline::Baseline;
use crate::content::Content;
use crate::{Exactness, Rules, errors};

/// A verdict, with what it rests on.
#[derive(Debug, Clone)]
pub struct Finding<'a> {
    pub verdict: Verdict,
    /// Without explanations, which are the business of `frames`.
    pub comparison: Comparison,
    pub exactness: Exactness,
    /// The baseline's output, and the one whose frames were compared; none for a new case.
    pub against: Option<(&'a Output, &'a Output)>,
}

/// Judges an output. Where the baseline was flaky, matching any of its variants will do.
pub fn find<'a>(baseline: Option<&'a Baseline>, now: &Output, rules: Rules<'_>) -> Finding<'a> {
    let mut first = None;
    if let Some(baseline) = baseline {
        for variant in &baseline.nearest.variants {
            let finding = compare(variant, baseline.played_for(variant), now, rules);
            if finding.verdict == Verdict::Same {
                return finding;
            }
            first.get_or_insert(finding);
        }
    }
    first.unwrap_or(Finding {
        verdict: Verdict::New,
        comparison: Comparison::default(),
        exactness: Exactness::Exact,
        against: None,
    })
}

/// Whether two outputs are the same as far as a verdict can tell.
pub fn agree(one: &Output, other: &Output, rules: Rules<'_>) -> bool {
    one == other || compare(one, one, other, rules).verdict == Verdict::Same
}

pub(crate) fn compare<'a>(
    nearest: &'a Output,
    played: &'a Output,
    now: &Output,
    rules: Rules<'_>,
) -> Finding<'a> {
    let content = Content::between(played, now, rules);
    let in_a_spell = !now.complete && !nearest.complete && played.complete;
    let differs = if in_a_spell {
        // It fails just as before unless it gets to another point, or shows a difference from
        // the last complete play that the nearest result did not show.
        let step = Content::between(nearest, now, rules);
        step.length_differs()
            || content.differs()
                && (step.differs() || !Content::between(played, nearest, rules).covers(&content))
    } else {
        content.differs()
    };
    let new_errors = errors::new_errors(nearest, played, now);
    let gone_errors = errors::gone_errors(nearest, now);
    // Imported history vouches for no failure, so a failure after it is news.
    let was = if nearest.outcome == Outcome::Unknown {
        Outcome::Ok
    } else {
        nearest.outcome
    };
    let verdict = if now.outcome.is_worse_than(was) || !new_errors.is_empty() {
        Verdict::Broken
    } else if differs {
        Verdict::Changed
    } else if now.outcome != Outcome::Unknown
        && (was.is_worse_than(now.outcome) || !gone_errors.is_empty())
    {
        Verdict::Fixed
    } else {
        Verdict::Same
    };
    Finding {
        verdict,
        exactness: content.exactness,
        comparison: Comparison {
            frame_changes: content.frames,
            explanations: Vec::new(),
            new_errors,
            gone_errors,
            replay: content.replay,
            trace_changes: content.traces,
        },
        against: Some((nearest, played)),
    }
}
