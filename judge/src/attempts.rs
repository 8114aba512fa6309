//! All the attempts at a case in one run: whether they agree, and whether another is called for.

use std::sync::Arc;

use framelab_model::{Again, Ending, Extent, Frame, Note, Outcome, Output, RunId, Verdict};

use crate::baseline::{Baseline, Chain, Layers, Past};
use crate::content::Content;
use crate::reach::Reach;
use crate::table::End;
use crate::transition::Step;
use crate::verdict::{self, Compared, Finding, agree, repeats};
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

/// A judgement, with what a lab stores beside it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Assessment<'a> {
    pub judgement: Judgement<'a>,
    /// The step that the case made: news, or a fix.
    pub step: Option<Step>,
    /// The run to show it beside: the nearest from which it differs, or else the furthest.
    pub shown_beside: Option<RunId>,
    /// The frames that it was compared with, if any differs.
    pub old_frames: Vec<&'a Frame>,
    /// Whether it is a cut play that got further than the recent ones, and so holds evidence that
    /// no other result does.
    pub is_furthest: bool,
    /// Whether it is a cut play that got less than half as far as they did.
    pub fell_short: bool,
}

/// As [`assess`], against the nearest result and the nearest complete play alone.
pub fn judge<'a>(
    attempts: &[Attempt],
    baseline: Option<&'a Baseline>,
    flakes: &[Past],
    rules: Rules<'_>,
) -> Judgement<'a> {
    assess(
        attempts,
        baseline.map(Baseline::chain).as_ref(),
        flakes,
        rules,
    )
    .judgement
}

/// Judges a case on its attempts, of which there is at least one. `flakes` are the ancestors'
/// results whose attempts disagreed, nearest first.
pub fn assess<'a>(
    attempts: &[Attempt],
    chain: Option<&Chain<'a>>,
    flakes: &[Past],
    rules: Rules<'_>,
) -> Assessment<'a> {
    let (variants, mut notes) = variants(attempts, rules);
    let output = |index: usize| &*attempts[index].output;
    let compare = |index| (index, verdict::against_chain(chain, output(index), rules));
    let mut compared: Vec<_> = variants.iter().copied().map(compare).collect();
    let is_known = if compared
        .iter()
        .all(|(_, it)| it.finding.verdict == Verdict::Same)
    {
        // If several match the baseline, that was flaky in the same way, or lies between them.
        variants.len() > 1 && chain.is_some_and(|chain| chain.nearest().variants.len() > 1)
    } else {
        let known = chain.map_or_else(Vec::new, |it| known_variants(it.nearest(), flakes, rules));
        let knows = |index| {
            chain.is_some_and(|chain| {
                known
                    .iter()
                    .any(|it| repeats(it, chain, output(index), rules))
            })
        };
        compared.sort_by_cached_key(|(index, it)| (knows(*index), it.finding.verdict));
        variants.iter().all(|&index| knows(index))
    };
    let (shown, first) = &compared[0];
    let is_flaky = is_known || variants.len() > 1;
    let verdict = if is_flaky {
        Verdict::Flaky
    } else {
        first.finding.verdict
    };
    let news = match verdict {
        Verdict::Broken | Verdict::Changed | Verdict::Removed => true,
        Verdict::Flaky => !is_known,
        Verdict::New => !matches!(End::of(output(*shown)), End::Ok | End::Imported),
        Verdict::Fixed | Verdict::Same | Verdict::NotRun => false,
    };
    let step = (news || verdict == Verdict::Fixed).then(|| {
        let each = compared.iter().map(|(index, it)| (output(*index), it));
        Step::of(&each.collect::<Vec<_>>())
    });
    let (shown, first) = compared.swap_remove(0);
    notes.extend(is_known.then_some(Note::KnownFlake));
    notes.extend((first.finding.exactness != Exactness::Exact).then_some(Note::NotExact));
    Assessment {
        is_furthest: is_furthest(output(shown), &first, rules),
        judgement: Judgement {
            finding: Finding {
                verdict,
                ..first.finding
            },
            shown,
            variants,
            news,
            notes,
        },
        step,
        fell_short: first.fell_short,
        shown_beside: first.shown_beside,
        old_frames: first.old_frames,
    }
}

/// One attempt of each kind of output. Of cut plays that agree, it is the one that got furthest.
fn variants(attempts: &[Attempt], rules: Rules<'_>) -> (Vec<usize>, Vec<Note>) {
    let (mut variants, mut notes) = (Vec::<usize>::new(), Vec::new());
    let reach = |index: usize| Reach::of(&attempts[index].output, rules.evidence);
    for (index, attempt) in attempts.iter().enumerate() {
        if was_only_slow(attempt, &attempts[index + 1..], rules) {
            notes = vec![Note::SlowUnderLoad];
            continue;
        }
        let is_alike = |kind: &&mut usize| agree(&attempts[**kind].output, &attempt.output, rules);
        match variants.iter_mut().find(is_alike) {
            None => variants.push(index),
            Some(kind) if attempt.output.extent() == Extent::Cut => {
                // An error that only the shorter met must not go with it.
                let unmet =
                    errors::new_errors(&[&attempt.output], &attempts[*kind].output, rules.evidence);
                let met =
                    errors::new_errors(&[&attempts[*kind].output], &attempt.output, rules.evidence);
                if !met.is_empty() || unmet.is_empty() && reach(index) > reach(*kind) {
                    *kind = index;
                }
            }
            Some(_) => {}
        }
    }
    (variants, notes)
}

/// Whether an attempt ran out of time beside other cases, on its way to just what a later
/// attempt produced alone.
fn was_only_slow(attempt: &Attempt, later: &[Attempt], rules: Rules<'_>) -> bool {
    let finishes_it = |alone: &Attempt| {
        !alone.under_load
            && !alone.ran_out_of_time()
            && !Content::between(&Layers::of(&alone.output), &attempt.output, rules).differs()
            && errors::new_errors(&[&alone.output], &attempt.output, rules.evidence).is_empty()
    };
    attempt.under_load && attempt.ran_out_of_time() && later.iter().any(finishes_it)
}

fn is_furthest(output: &Output, compared: &Compared<'_>, rules: Rules<'_>) -> bool {
    let outdoes = |layers: &Layers<'_>| {
        Reach::of(output, rules.evidence).exceeds(Reach::furthest(layers.recent(), rules.evidence))
    };
    output.extent() == Extent::Cut && compared.layers.as_ref().is_some_and(outdoes)
}

/// The variants of the flakes that the nearest result is itself a variant of. Once a case has moved
/// on from a flake, its variants excuse nothing: a bug that comes back is news.
fn known_variants<'a>(nearest: &'a Past, flakes: &'a [Past], rules: Rules<'_>) -> Vec<&'a Output> {
    let mut known: Vec<&Output> = Vec::new();
    for flake in flakes.iter().filter(|flake| flake.variants.len() > 1) {
        let nearest = nearest.variants.iter().map(Arc::as_ref);
        let mut in_hand = nearest.chain(known.iter().copied());
        let is_of_flake = |ours| flake.variants.iter().any(|it| agree(it, ours, rules));
        if in_hand.any(is_of_flake) {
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
        // A time-out that was alone, or just like the baseline's, is not worth waiting for again.
        let is_as_before = baseline == Some(Outcome::TimedOut) && verdict == Verdict::Same;
        return (last.under_load && !is_as_before).then_some(Again::Alone);
    }
    let needed_room = attempts.iter().any(Attempt::ran_out_of_time);
    let is_a_step = matches!(verdict, Verdict::Broken | Verdict::Changed | Verdict::Fixed);
    (is_a_step && !needed_room).then_some(Again::Confirm)
}

#[cfg(test)]
mod tests {
    use Verdict::{Broken, Changed, Fixed, Flaky, New, Same};

    use super::*;
    use crate::testing::Shelf;

    /// The verdict, whether it is news, the attempt shown, and what is asked for next.
    type Summary = (Verdict, bool, usize, Option<Again>);

    fn judged(nearest: &str, flakes: &[&str], attempts: &[&str]) -> Summary {
        let shelf = Shelf::default();
        let baseline = (!nearest.is_empty()).then(|| Baseline::only(shelf.past(1, nearest)));
        let flakes: Vec<_> = flakes.iter().map(|it| shelf.past(1, it)).collect();
        let attempts = shelf.attempts(attempts);
        let found = judge(&attempts, baseline.as_ref(), &flakes, shelf.rules());
        let before = baseline.as_ref().map(|it| it.nearest.variants[0].outcome);
        let next = again(&attempts, found.finding.verdict, before, 2);
        (found.finding.verdict, found.news, found.shown, next)
    }

    const CONFIRM: Option<Again> = Some(Again::Confirm);
    const ALONE: Option<Again> = Some(Again::Alone);

    #[test]
    fn a_new_case_is_news_only_if_it_fails() {
        assert_eq!(judged("", &[], &["ok a"]), (New, false, 0, None));
        assert_eq!(judged("", &[], &["crash a"]), (New, true, 0, None));
    }

    #[test]
    fn a_change_is_confirmed_until_the_attempts_are_spent() {
        assert_eq!(
            judged("ok a", &[], &["ok b"; 2]),
            (Changed, true, 0, CONFIRM)
        );
        assert_eq!(judged("ok a", &[], &["ok b"; 3]), (Changed, true, 0, None));
    }

    #[test]
    fn one_lucky_attempt_is_no_fix() {
        assert_eq!(
            judged("crash a", &[], &["ok ab"]),
            (Fixed, false, 0, CONFIRM)
        );
        let (verdict, news, ..) = judged("crash a", &[], &["ok ab", "crash a"]);
        assert_eq!((verdict, news), (Flaky, true));
    }

    #[test]
    fn of_attempts_that_disagree_the_one_that_is_news_is_shown() {
        assert_eq!(
            judged("ok a", &[], &["ok a", "ok b"]),
            (Flaky, true, 1, None)
        );
    }

    #[test]
    fn a_known_variant_passes_until_the_case_moves_on() {
        let flakes = ["ok a | ok b"];
        assert_eq!(judged("ok a", &flakes, &["ok b"]), (Flaky, false, 0, None));
        assert_eq!(judged("ok a", &flakes, &["ok c"]).0, Changed);
        assert_eq!(judged("ok c", &flakes, &["ok b"]).0, Changed);
    }

    #[test]
    fn a_known_hang_excuses_no_play_that_gets_less_than_half_as_far() {
        let flakes = ["ok abcde | hang abcd"];
        assert_eq!(judged("ok abcde", &flakes, &["alone hang abc"]).0, Flaky);
        assert_eq!(judged("ok abcde", &flakes, &["alone hang a"]).0, Broken);
    }

    #[test]
    fn a_known_hang_excuses_nothing_past_its_own_end() {
        for nearest in ["ok ab", "ok ab | hang"] {
            let after = |play| judged(nearest, &["ok ab | hang"], &[play]).1;
            assert!(after("alone hang x") && !after("alone hang a"), "{nearest}");
        }
        assert!(judged("hang | crash ab", &[], &["alone hang x"]).1);
    }

    #[test]
    fn a_time_out_under_load_is_forgiven_if_it_finishes_alone() {
        assert_eq!(judged("ok ab", &[], &["hang a"]), (Broken, true, 0, ALONE));
        assert_eq!(
            judged("ok ab", &[], &["hang a", "alone ok ab"]),
            (Same, false, 1, None)
        );
        assert_eq!(judged("ok ab", &[], &["hang x", "alone ok ab"]).0, Flaky);
    }

    #[test]
    fn a_short_hang_is_run_again_alone_and_is_news_if_it_stays_so() {
        let after = |attempts| judged("hang abcd", &[], attempts);
        assert_eq!(after(&["hang ab"]), (Same, false, 0, None));
        assert_eq!(after(&["hang a"]), (Changed, true, 0, ALONE));
        assert_eq!(after(&["hang a", "alone hang abc"]), (Same, false, 1, None));
        assert_eq!(after(&["hang a", "alone hang a"]), (Changed, true, 0, None));
    }

    #[test]
    fn an_error_in_any_cut_attempt_counts() {
        let after = |attempts| judged("flood abcd", &[], attempts).0;
        assert_eq!(after(&["flood ab !A", "flood abcd"]), Broken);
        assert_eq!(after(&["flood abcd", "flood ab !A"]), Broken);
    }
}
