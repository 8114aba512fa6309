//! Which error lines came and which went.

use std::collections::HashMap;

use framelab_model::{Outcome, Output};

/// Whether the log is that of a whole play, so that it matters how often a line stands in it.
fn is_whole(output: &Output) -> bool {
    output.complete && !output.ended.is_cut()
}

fn tally(output: &Output) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for line in &output.errors {
        *counts.entry(line.as_str()).or_default() += 1;
    }
    counts
}

/// The lines of `output`, each once and in order, for which `wanted(line, times)` holds.
fn pick(output: &Output, wanted: impl Fn(&str, usize) -> bool) -> Vec<String> {
    let mut counts = tally(output);
    let picked = |line: &&String| {
        counts
            .remove(line.as_str())
            .is_some_and(|times| wanted(line, times))
    };
    output.errors.iter().filter(picked).cloned().collect()
}

/// The errors that neither baseline had. One that a crash kept out of the nearest log, but that
/// the last complete play had, is not new. Another cause of a crash is.
pub(crate) fn new_errors(nearest: &Output, played: &Output, now: &Output) -> Vec<String> {
    let (in_nearest, in_played) = (tally(nearest), tally(played));
    let mut lines = pick(now, |line, times| {
        match in_nearest.get(line).max(in_played.get(line)) {
            Some(&before) => times > before && is_whole(nearest) && is_whole(now),
            None => true,
        }
    });
    if nearest.outcome == Outcome::Crashed
        && now.outcome == Outcome::Crashed
        && nearest.detail != now.detail
    {
        lines.extend(now.detail.clone());
    }
    lines
}

/// The errors that have gone. A play that ended early may just not have reached them.
pub(crate) fn gone_errors(nearest: &Output, now: &Output) -> Vec<String> {
    if !now.complete {
        return Vec::new();
    }
    let counts = tally(now);
    pick(nearest, |line, before| match counts.get(line) {
        Some(&times) => times < before && is_whole(nearest) && is_whole(now),
        None => true,
    })
}
