//! Which error lines came and which went.

use std::collections::HashMap;

use framelab_model::{Extent, Output};

use crate::Evidence;
use crate::replay::SILENT_AT_STOP;
use crate::table::End;

/// Whether the log holds all the engine's errors, so that it matters how often a line stands in it.
fn has_whole_log(output: &Output, evidence: &dyn Evidence) -> bool {
    let fell_silent =
        || Some(evidence.text(output.replay?)?.lines().next_back()? == SILENT_AT_STOP);
    match output.extent() {
        Extent::Cut => false,
        Extent::Stopped => !output.errors.is_empty() && fell_silent() == Some(true),
        _ => true,
    }
}

pub(crate) fn tally(output: &Output) -> HashMap<&str, usize> {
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

/// The errors that none of the `old` outputs had, or had as often. One that a crash kept out of
/// the nearest log, but that a further play had, is not new. Another cause of a crash is.
pub(crate) fn new_errors(old: &[&Output], now: &Output, evidence: &dyn Evidence) -> Vec<String> {
    let tallies: Vec<_> = old.iter().map(|output| tally(output)).collect();
    let (nearest, end) = (old[0], End::of(now));
    // A play that gets past a crash may well meet a known error more often.
    let went_as_far = |old: &&Output| End::of(old) == end || End::of(old).is_complete();
    let counts_matter = has_whole_log(now, evidence)
        && old
            .iter()
            .any(|it| has_whole_log(it, evidence) && went_as_far(it));
    let mut lines = pick(now, |line, times| {
        match tallies.iter().filter_map(|counts| counts.get(line)).max() {
            Some(&before) => times > before && counts_matter,
            None => true,
        }
    });
    // Which limit a runaway play meets first depends on the machine.
    if matches!(end, End::Crashed | End::NoOutput)
        && End::of(nearest) == end
        && nearest.detail != now.detail
    {
        lines.extend(now.detail.clone());
    }
    lines
}

/// An error line, if the nearest log that tells had a detection entry for the game, and this has none.
pub(crate) fn lost_detection(
    old: &[&Output],
    now: &Output,
    evidence: &dyn Evidence,
) -> Option<String> {
    let log = now.log.filter(|&log| old[0].log != Some(log))?;
    let is = evidence.detection(log)?;
    let was = old
        .iter()
        .find_map(|output| evidence.detection(output.log?))?;
    was.loss(&is)
}

/// The errors that have gone. A play that ended early may just not have reached them.
pub(crate) fn gone_errors(nearest: &Output, now: &Output, evidence: &dyn Evidence) -> Vec<String> {
    let are_whole = has_whole_log(nearest, evidence) && has_whole_log(now, evidence);
    let end = End::of(now);
    if !(end.is_complete() || are_whole && end == End::of(nearest)) {
        return Vec::new();
    }
    let counts = tally(now);
    pick(nearest, |line, before| match counts.get(line) {
        Some(&times) => times < before && are_whole,
        None => true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shelf;

    fn new(old: &[&str], now: &str) -> String {
        let shelf = Shelf::default();
        let old: Vec<_> = old.iter().map(|it| shelf.output(it)).collect();
        new_errors(&Vec::from_iter(&old), &shelf.output(now), &shelf).concat()
    }

    fn gone(nearest: &str, now: &str) -> String {
        let shelf = Shelf::default();
        gone_errors(&shelf.output(nearest), &shelf.output(now), &shelf).concat()
    }

    #[test]
    fn a_line_that_no_layer_had_is_new_once() {
        assert_eq!(new(&["crash !A", "failed !B"], "failed !C !A !B !C"), "C");
    }

    #[test]
    fn how_often_a_line_comes_matters_unless_the_clock_decided_it() {
        for (old, now, expected) in [
            ("failed !A", "failed !A !A", "A"),
            ("crash !A", "crash !A !A", "A"),
            ("gave-up !A", "gave-up !A !A", "A"),
            ("hang !A", "hang !A !A", ""),
            ("stopped !A", "stopped !A !A", ""),
            ("stopped - . !A", "stopped - . !A !A", "A"),
            ("crash !A", "failed !A !A", ""),
        ] {
            assert_eq!(new(&[old], now), expected, "{old} to {now}");
        }
        assert_eq!(new(&["crash", "failed !A"], "failed !A !A"), "A");
    }

    #[test]
    fn another_cause_is_new_but_another_limit_is_not() {
        let shelf = Shelf::default();
        for (end, is_new) in [("crash", true), ("nothing", true), ("hang", false)] {
            let (old, mut now) = (shelf.output(end), shelf.output(end));
            now.detail = Some("another".into());
            assert_eq!(
                !new_errors(&[&old], &now, &shelf).is_empty(),
                is_new,
                "{end}"
            );
        }
    }

    #[test]
    fn an_error_has_gone_only_from_a_play_that_would_have_reached_it() {
        for (nearest, now, expected) in [
            ("failed !A !B", "failed !B", "A"),
            ("failed !A !A", "failed !A", "A"),
            ("crash !A", "crash", "A"),
            ("hang !A", "ok", "A"),
            ("failed !A", "crash", ""),
            ("hang !A", "hang", ""),
        ] {
            assert_eq!(gone(nearest, now), expected, "{nearest} to {now}");
        }
    }
}
