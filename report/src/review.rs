//! What a review did, as text.

use framelab_model::{CaseReport, Decision, Quarantine, RunId};

use crate::{count, printable};

/// More cases than this are only counted.
const MAX_LISTED: usize = 20;

/// The cases of a run that got a decision, and how many rejections were left standing.
pub fn review_text(
    run: RunId,
    decision: Decision,
    decided: &[CaseReport],
    left_rejected: usize,
) -> String {
    let changes = count(decided.len(), "change");
    let mut text = format!("Run {run}: {changes} now {}.\n", decision.as_str());
    for case in decided.iter().take(MAX_LISTED) {
        let (name, target) = (printable(&case.name), printable(&case.target));
        text += &format!("  {:8} {name} in {target}\n", case.verdict);
    }
    if decided.len() > MAX_LISTED {
        text += &format!("  and {} more\n", decided.len() - MAX_LISTED);
    }
    if left_rejected > 0 {
        let changes = count(left_rejected, "change");
        text += &format!("Left rejected: {changes}. Name one with --case to approve it.\n");
    }
    text
}

/// A line for each case that is set aside.
pub fn quarantines_text(all: &[Quarantine]) -> String {
    let line = |it: &Quarantine| {
        format!(
            "{} is {}\n",
            crate::printable(&it.key().to_string()),
            crate::describe::quarantine(it)
        )
    };
    match all {
        [] => "No case is in quarantine.\n".to_owned(),
        _ => all.iter().map(line).collect(),
    }
}
