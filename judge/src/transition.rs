//! What a review belongs to: a case's step from one output to another, whatever the commit.

use std::collections::{BTreeMap, BTreeSet};

use framelab_model::{CaseKey, ChangeKind, CostChange, Digest, Extent, Output};

use crate::attempts::{Attempt, Judgement};
use crate::errors;
use crate::verdict::Compared;

/// A digest of an output, less the tracks whose length the machine's speed decides. It is stored,
/// and reviews hang on it, so its recipe may never change.
pub fn signature(output: &Output) -> Digest {
    let errors: BTreeSet<&String> = output.errors.iter().collect();
    let frames: Vec<_> = output
        .frames
        .iter()
        .map(|frame| (&frame.name, frame.kept))
        .collect();
    let traces: Vec<_> = output
        .traces
        .iter()
        .map(|trace| (&trace.name, trace.kept))
        .collect();
    let is_cut = output.ended.is_cut();
    Digest::of_json(&(
        output.outcome,
        &output.detail,
        errors,
        (output.complete || !is_cut).then_some(frames),
        (!is_cut).then_some((output.errors.len(), output.replay, traces)),
    ))
}

/// A case's step from one output to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Transition {
    /// The baseline's signature; none for a new case.
    pub old: Option<Digest>,
    /// The signature of what it became.
    pub new: Digest,
    /// Whatever else tells this step from another between the same two signatures.
    rest: Digest,
}

impl Transition {
    /// The step that a judged case made, known by its first differences alone.
    #[deprecated(note = "two plays that differ further on share it: use `Assessment::step`")]
    pub fn of(judgement: &Judgement<'_>, attempts: &[Attempt]) -> Self {
        let (finding, shown) = (&judgement.finding, &attempts[judgement.shown].output);
        let difference = shown.ended.is_cut().then(|| {
            let comparison = &finding.comparison;
            let paired = comparison
                .frame_changes
                .iter()
                .filter(|change| matches!(change.kind, ChangeKind::Pixels | ChangeKind::Resized));
            let frames: Vec<_> = paired.map(|change| (&change.frame, change.new)).collect();
            (frames, &comparison.replay, &comparison.trace_changes)
        });
        let variants = judgement.variants.iter().map(|&at| &*attempts[at].output);
        Self::between(finding.against, variants, difference)
    }

    fn between<'a>(
        against: Option<(&Output, &Output)>,
        variants: impl Iterator<Item = &'a Output>,
        detail: impl serde::Serialize,
    ) -> Self {
        let variants: BTreeSet<Digest> = variants.map(signature).collect();
        Self {
            old: against.map(|(nearest, _)| signature(nearest)),
            new: match variants.first() {
                Some(&only) if variants.len() == 1 => only,
                _ => Digest::of_json(&variants),
            },
            rest: Digest::of_json(&(against.map(|(_, played)| signature(played)), detail)),
        }
    }

    /// The step of a case that has left its target.
    pub fn removal(old: &Output) -> Self {
        let gone = Digest::of("removed");
        Self {
            old: Some(signature(old)),
            new: gone,
            rest: gone,
        }
    }

    /// The id of the change. `round` is how often the main branch has come to the new output
    /// before, and so left it again: that is what spends an approval.
    pub fn id(&self, series: &str, key: &CaseKey, round: u64) -> Digest {
        Digest::of_json(&(
            series,
            &key.target,
            &key.case,
            self.old,
            self.new,
            self.rest,
            round,
        ))
    }
}

/// A transition that takes in all that was compared, so that an approval covers nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    pub transition: Transition,
    /// Whether the signatures alone would not tell it from other steps. A lab of format 6 has
    /// such a step under another id.
    pub has_detail: bool,
}

impl Step {
    /// The step to some variants, each with its comparison. The one that is shown comes first.
    pub(crate) fn of(variants: &[(&Output, &Compared<'_>)]) -> Self {
        let details = variants
            .iter()
            .filter_map(|(output, it)| detail(output, it));
        let details: BTreeSet<Digest> = details.collect();
        let has_detail = !details.is_empty();
        let outputs = variants.iter().map(|(output, _)| *output);
        let against = variants[0].1.finding.against;
        Self {
            transition: Transition::between(against, outputs, has_detail.then_some(details)),
            has_detail,
        }
    }

    /// A step with rises in cost, by their kinds; or, without one, that of an output which only costs more.
    pub fn costlier(step: Option<Self>, output: &Output, rises: &[CostChange]) -> Self {
        let kinds: Vec<_> = rises.iter().map(|rise| rise.kind).collect();
        let same = signature(output);
        let Transition { old, new, rest } = step.map_or(
            Transition {
                old: Some(same),
                new: same,
                rest: same,
            },
            |it| it.transition,
        );
        Self {
            transition: Transition {
                old,
                new: Digest::of_json(&(new, kinds)),
                rest,
            },
            has_detail: false,
        }
    }

    /// The step of a case that has left its list.
    pub fn removal(old: &Output) -> Self {
        Self {
            transition: Transition::removal(old),
            has_detail: false,
        }
    }
}

/// What was compared and is not in the signature: every difference in a play that the lab ended,
/// or all of it in a new case; how often each error came; and how the game was detected.
fn detail(output: &Output, compared: &Compared<'_>) -> Option<Digest> {
    let counts = BTreeMap::from_iter(errors::tally(output));
    let counts_are_told = match output.extent() {
        Extent::Cut => true,
        Extent::Stopped => counts.len() == output.errors.len(),
        _ => counts.len() == 1 || counts.len() == output.errors.len(),
    };
    let differences = output
        .ended
        .is_cut()
        .then(|| match compared.finding.against {
            Some(_) => Digest::of_json(&compared.fingerprint),
            None => {
                let frames = output.frames.iter().map(|it| (&it.name, it.kept));
                Digest::of_json(&(Vec::from_iter(frames), output.replay, &output.traces))
            }
        });
    let parts = (
        differences,
        (!counts_are_told).then_some(counts),
        compared.lost_detection.as_ref(),
    );
    (parts != (None, None, None)).then(|| Digest::of_json(&(signature(output), parts)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::attempts::assess;
    use crate::baseline::Baseline;
    use crate::testing::Shelf;

    fn step(old: &str, attempts: &[&str]) -> Step {
        let shelf = Shelf::default();
        let baseline = Baseline::only(shelf.past(1, old));
        let attempts = shelf.attempts(attempts);
        let found = assess(&attempts, Some(&baseline.chain()), &[], shelf.rules());
        found.step.unwrap()
    }

    #[test]
    fn plays_that_differ_after_their_first_difference_make_other_steps() {
        for (old, one, other) in [
            ("ok ab wx", "ok xb yx", "ok xb yz"),
            ("stopped ab wx", "stopped ab yx", "stopped ab yz"),
            ("stopped ab wx.", "stopped ab yx.", "stopped ab y."),
            ("hang ab wx", "hang ab yx", "hang ab yz"),
            ("hang abc", "hang xbc", "hang xby"),
            ("hang abc", "hang xbc", "hang x.c"),
            ("hang a w 111", "hang a w 221", "hang a w 223"),
            ("ok abcdefgh", "hang abcdefg", "hang a"),
            ("ok a", "failed a !A !A !B", "failed a !A !B !B"),
        ] {
            assert_ne!(step(old, &[one]), step(old, &[other]), "{one}, {other}");
        }
    }

    #[test]
    fn all_that_a_new_case_shows_is_part_of_its_step() {
        let shelf = Shelf::default();
        let new = |play| {
            assess(&shelf.attempts(&[play]), None, &[], shelf.rules())
                .step
                .unwrap()
        };
        for other in ["hang b x 1", "hang a y 1", "hang a x 2"] {
            assert_ne!(new("hang a x 1"), new(other), "{other}");
        }
    }

    #[test]
    fn how_far_a_cut_play_happened_to_get_is_no_part_of_its_step() {
        let old = "hang abcd wxyz";
        assert_eq!(step(old, &["hang xbc yx"]), step(old, &["hang xbcde yxy"]));
    }

    #[test]
    fn every_variant_of_a_flake_is_part_of_its_step_in_any_order() {
        let flake = |attempts| step("ok ab", attempts);
        assert_eq!(flake(&["ok xb", "ok ab"]), flake(&["ok ab", "ok xb"]));
        assert_ne!(flake(&["crash", "flood x"]), flake(&["crash", "flood y"]));
    }

    #[test]
    fn a_step_without_detail_has_the_id_that_format_6_gave_it() {
        let found = step("ok ab wx", &["crash x w !A"]);
        let id = found
            .transition
            .id("default", &CaseKey::new("game", "intro"), 1);
        assert!(!found.has_detail);
        assert_eq!(id.short(), "bbb986cfed40");
    }
}
