//! One output against its baseline.

use framelab_model::{Comparison, Digest, Extent, Frame, Output, RunId, Verdict};

use crate::baseline::{Baseline, Chain, Layers};
use crate::content::{Content, playthrough};
use crate::table::{self, End};
use crate::{Exactness, Rules, errors};

/// A verdict, with what it rests on.
#[derive(Debug, Clone)]
pub struct Finding<'a> {
    pub verdict: Verdict,
    /// Only a playthrough's has explanations. Others are the business of `frames`.
    pub comparison: Comparison,
    pub exactness: Exactness,
    /// The nearest output, and the nearest complete one if there is one; none for a new case.
    pub against: Option<(&'a Output, &'a Output)>,
}

/// A finding with the rest of what was learnt on the way to it.
#[derive(Debug, Clone)]
pub(crate) struct Compared<'a> {
    pub finding: Finding<'a>,
    pub layers: Option<Layers<'a>>,
    /// The run to show it beside: the nearest from which it differs, or else the furthest.
    pub shown_beside: Option<RunId>,
    pub old_frames: Vec<&'a Frame>,
    pub fingerprint: Vec<Digest>,
    pub lost_detection: Option<String>,
    pub fell_short: bool,
}

/// Judges an output. Where the baseline was flaky, matching any of its variants will do.
pub fn find<'a>(baseline: Option<&'a Baseline>, now: &Output, rules: Rules<'_>) -> Finding<'a> {
    against_chain(baseline.map(Baseline::chain).as_ref(), now, rules).finding
}

pub(crate) fn against_chain<'a>(
    chain: Option<&Chain<'a>>,
    now: &Output,
    rules: Rules<'_>,
) -> Compared<'a> {
    let mut first = None;
    if let Some(chain) = chain {
        for variant in &chain.nearest().variants {
            let compared = compare(chain.layers(variant), now, rules);
            if compared.finding.verdict == Verdict::Same {
                return compared;
            }
            first.get_or_insert(compared);
        }
    }
    first.unwrap_or(Compared {
        finding: Finding {
            verdict: Verdict::New,
            comparison: Comparison::default(),
            exactness: Exactness::Exact,
            against: None,
        },
        layers: None,
        shown_beside: None,
        old_frames: Vec::new(),
        fingerprint: Vec::new(),
        lost_detection: None,
        fell_short: false,
    })
}

/// Whether two outputs are the same as far as a verdict can tell. Two cut plays need only agree
/// as far as both go.
pub fn agree(one: &Output, other: &Output, rules: Rules<'_>) -> bool {
    let is_same = |old, new| between(old, new, rules).verdict == Verdict::Same;
    // The one that got further may have met errors that the other did not reach.
    one == other || is_same(one, other) || one.extent() == Extent::Cut && is_same(other, one)
}

/// Whether an output repeats a known variant, and past the end of that, the rest of what is known.
pub(crate) fn repeats<'a>(
    known: &'a Output,
    chain: &Chain<'a>,
    now: &Output,
    rules: Rules<'_>,
) -> bool {
    let layers = chain.layers(known).held_to_nearest();
    compare(layers, now, rules).finding.verdict == Verdict::Same
}

pub(crate) fn between<'a>(old: &'a Output, new: &Output, rules: Rules<'_>) -> Finding<'a> {
    compare(Layers::of(old), new, rules).finding
}

fn compare<'a>(layers: Layers<'a>, now: &Output, rules: Rules<'_>) -> Compared<'a> {
    let nearest = layers.nearest();
    let content = Content::between(&layers, now, rules);
    let lost_detection = errors::lost_detection(&layers.outputs, now, rules.evidence);
    let mut new_errors = errors::new_errors(&layers.outputs, now, rules.evidence);
    new_errors.extend(lost_detection.clone());
    let gone_errors = errors::gone_errors(nearest, now, rules.evidence);
    let lost_errors = !gone_errors.is_empty() && End::of(now) != End::Imported;
    let verdict = match table::row(nearest, now).verdict {
        Verdict::Broken => Verdict::Broken,
        _ if !new_errors.is_empty() => Verdict::Broken,
        _ if content.differs() => Verdict::Changed,
        _ if lost_errors => Verdict::Fixed,
        by_ending => by_ending,
    };
    let beside = content.differs_from.unwrap_or(layers.outputs.len() - 1);
    let mut comparison = Comparison {
        frame_changes: content.frames,
        explanations: content.account.explanations,
        new_errors,
        gone_errors,
        replay: content.replay,
        trace_changes: content.traces,
        ..Comparison::default()
    };
    let (firsts, sides) = (&content.account.firsts, [layers.outputs[beside], now]);
    comparison.play = playthrough::report(firsts, &comparison, sides, rules.evidence);
    Compared {
        finding: Finding {
            verdict,
            exactness: content.exactness,
            comparison,
            against: Some((nearest, layers.outputs[layers.complete().unwrap_or(0)])),
        },
        shown_beside: layers.runs.get(beside).copied(),
        layers: Some(layers),
        old_frames: content.old_frames,
        fingerprint: content.fingerprint,
        lost_detection,
        fell_short: content.fell_short,
    }
}

#[cfg(test)]
mod tests {
    use Verdict::{Broken, Changed, Fixed, New, Same};

    use super::*;
    use crate::baseline::Standing;
    use crate::testing::Shelf;

    /// The verdict on each play of a history, oldest first.
    fn verdicts(plays: &[&str]) -> Vec<Verdict> {
        let shelf = Shelf::default();
        let mut history = Vec::new();
        let judge = |(play, run): (&&str, u32)| {
            let chain = Chain::choose(&history, &shelf);
            let found = against_chain(chain.as_ref(), &shelf.output(play), shelf.rules());
            let verdict = found.finding.verdict;
            let standing = match verdict {
                Same | Fixed => Standing::Quiet,
                _ => Standing::Reported,
            };
            history.insert(0, (shelf.past(run, play), standing));
            verdict
        };
        plays.iter().zip(1..).map(judge).collect()
    }

    #[test]
    fn every_failure_is_news_once() {
        for failure in ["failed ab !A", "gave-up a", "nothing", "hang a", "crash a"] {
            let found = verdicts(&["ok ab", failure, failure, failure, "ok ab"]);
            assert_eq!(found, [New, Broken, Same, Same, Fixed], "{failure}");
        }
    }

    #[test]
    fn a_known_failure_that_loses_its_evidence_is_news() {
        assert_eq!(verdicts(&["failed ab x", "gave-up"])[1], Broken);
        assert_eq!(verdicts(&["gave-up ab x", "gave-up"])[1], Changed);
        assert_eq!(verdicts(&["hang ab", "nothing"])[1], Broken);
        assert_eq!(verdicts(&["crash ab", "hang ab"])[1], Broken);
        assert_eq!(verdicts(&["crash ab", "ok a"])[1], Changed);
    }

    #[test]
    fn a_short_play_does_not_erase_the_baseline() {
        let found = verdicts(&[
            "hang aaaa",
            "hang",
            "hang",
            "hang aaaa",
            "hang",
            "hang bbbb",
        ]);
        assert_eq!(found, [New, Changed, Same, Same, Changed, Changed]);
    }

    #[test]
    fn a_hang_that_creeps_forward_is_caught_once_it_adds_up() {
        let found = verdicts(&["hang aaaaaaaa", "hang aaaaa", "hang aaa", "hang aa"]);
        assert_eq!(found, [New, Same, Changed, Same]);
    }

    #[test]
    fn a_flake_that_hung_early_holds_later_hangs_to_no_more() {
        for flake in ["hang a | crash aaaaaa", "ok aaaaaa | hang a"] {
            let shelf = Shelf::default();
            let results = [("hang a", Standing::Quiet), (flake, Standing::Reported)];
            let history = shelf.history(&results);
            let chain = Chain::choose(&history, &shelf);
            let verdict = |now| {
                let found = against_chain(chain.as_ref(), &shelf.output(now), shelf.rules());
                found.finding.verdict
            };
            assert_eq!(["hang a", "hang"].map(verdict), [Same, Changed], "{flake}");
        }
    }

    #[test]
    fn losing_errors_is_a_fix_unless_the_content_changes_too() {
        assert_eq!(verdicts(&["failed a !A !B", "failed a !A"])[1], Fixed);
        assert_eq!(verdicts(&["failed a !A", "ok b"])[1], Changed);
    }

    #[test]
    fn any_variant_of_a_flaky_baseline_will_do() {
        let shelf = Shelf::default();
        let baseline = Baseline::only(shelf.past(1, "ok ab | crash a"));
        let verdict = |now| find(Some(&baseline), &shelf.output(now), shelf.rules()).verdict;
        let found = ["ok ab", "crash a", "crash", "ok ax"].map(verdict);
        assert_eq!(found, [Same, Same, Broken, Changed]);
    }

    #[test]
    fn cut_plays_agree_in_either_order_as_far_as_both_go() {
        let shelf = Shelf::default();
        let [short, long, other] = ["hang a", "hang abcd !A", "hang x"].map(|it| shelf.output(it));
        assert!(agree(&short, &long, shelf.rules()) && agree(&long, &short, shelf.rules()));
        assert!(!agree(&long, &other, shelf.rules()));
    }
}
