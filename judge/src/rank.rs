//! Which changes are alike, and which should be seen first. Neither alters a verdict.

use framelab_model::{Comparison, CostKind, ExplanationKind, Outcome, Output, Verdict};

const MAX_TITLE_LENGTH: usize = 500;
/// The span of severities that one verdict has to itself.
const BAND: u32 = 1_000_000;

/// A title that like changes share.
pub fn group(verdict: Verdict, comparison: &Comparison, output: &Output) -> String {
    let reason = output
        .detail
        .as_ref()
        .or(comparison.new_errors.first())
        .or(output.errors.first());
    let failure = match (output.outcome, reason) {
        (Outcome::Failed, Some(reason)) => reason.clone(),
        (outcome, Some(reason)) => format!("{}: {reason}", outcome.as_str().replace('_', " ")),
        (outcome, None) => outcome.as_str().replace('_', " "),
    };
    let title = match verdict {
        Verdict::Broken => failure,
        Verdict::New => format!("new, and not ok: {failure}"),
        Verdict::Changed => what_changed(comparison),
        Verdict::Flaky => "attempts on one build disagree".to_owned(),
        Verdict::Removed => "removed from the target".to_owned(),
        Verdict::Fixed | Verdict::Same | Verdict::NotRun => verdict.as_str().replace('_', " "),
    };
    match title.char_indices().nth(MAX_TITLE_LENGTH) {
        Some((end, _)) => format!("{}…", &title[..end]),
        None => title,
    }
}

/// A group is decided at one stroke, so a case that also prints something else is not put with
/// those that only look different.
fn what_changed(comparison: &Comparison) -> String {
    let explained = comparison
        .explanations
        .iter()
        .map(|explanation| explanation.group.as_str());
    let frames = (comparison.explanations.is_empty() && !comparison.frame_changes.is_empty())
        .then_some("frames differ");
    let replay = comparison.replay.as_ref().map(|_| "the output differs");
    let traces = comparison
        .trace_changes
        .first()
        .map(|_| "the state differs");
    let parts: Vec<&str> = explained
        .chain([frames, replay, traces].into_iter().flatten())
        .chain(
            comparison
                .cost_changes
                .iter()
                .map(|change| match change.kind {
                    CostKind::Cpu => "it takes more CPU time",
                    _ => "it takes more memory",
                }),
        )
        .collect();
    if parts.is_empty() {
        "it stops at another point".to_owned()
    } else {
        parts.join("; ")
    }
}

/// Larger is worse: by verdict, and within one by the outcome or by how much a viewer would mind.
pub fn severity(verdict: Verdict, comparison: &Comparison, outcome: Outcome) -> u32 {
    let by_outcome = f32::from(outcome.code().min(Outcome::Crashed.code())) / 5.0;
    let (band, within) = match verdict {
        Verdict::Broken => (5, by_outcome),
        Verdict::Changed => (4, weight(comparison)),
        Verdict::Flaky => (3, weight(comparison).max(by_outcome)),
        Verdict::Removed => (2, 0.0),
        Verdict::New => (1, by_outcome),
        Verdict::Fixed | Verdict::Same | Verdict::NotRun => (0, 0.0),
    };
    band * BAND + (within.clamp(0.0, 1.0) * (BAND - 1) as f32) as u32
}

fn weight(comparison: &Comparison) -> f32 {
    let visibility = comparison
        .frame_changes
        .iter()
        .map(|change| change.visibility)
        .fold(0.0, f32::max);
    let concern = match comparison
        .explanations
        .iter()
        .map(|explanation| explanation.kind)
        .min()
    {
        Some(ExplanationKind::BlankFirstFrame) => 0.02,
        Some(ExplanationKind::Timing) => 0.05,
        Some(ExplanationKind::Inserted | ExplanationKind::Dropped) => 0.4,
        _ => 1.0,
    };
    let prints_otherwise = comparison.replay.is_some() || !comparison.trace_changes.is_empty();
    let is_unseen = prints_otherwise || !comparison.cost_changes.is_empty();
    (concern * (0.1 + 0.9 * visibility)).max(if is_unseen { 0.5 } else { 0.0 })
}
