//! What a review belongs to: a case's step from one output to another, whatever the commit.

use std::collections::BTreeSet;

use framelab_model::{CaseKey, ChangeKind, Digest, Output};

use crate::attempts::{Attempt, Judgement};

/// A digest of all in an output that a verdict looks at and that the machine's speed does not
/// decide. It is stored, and reviews hang on it, so its recipe may never change.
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
    /// The step that a judged case made.
    pub fn of(judgement: &Judgement<'_>, attempts: &[Attempt]) -> Self {
        let variants: BTreeSet<Digest> = judgement
            .variants
            .iter()
            .map(|&index| signature(&attempts[index].output))
            .collect();
        let (finding, shown) = (&judgement.finding, &attempts[judgement.shown].output);
        // The signature of a play that was cut short leaves out how far it got. So that approving
        // one difference in such a play approves no other, the difference itself is taken in.
        let difference = shown.ended.is_cut().then(|| {
            let comparison = &finding.comparison;
            let paired = comparison
                .frame_changes
                .iter()
                .filter(|change| matches!(change.kind, ChangeKind::Pixels | ChangeKind::Resized));
            let frames: Vec<_> = paired.map(|change| (&change.frame, change.new)).collect();
            (frames, &comparison.replay, &comparison.trace_changes)
        });
        Self {
            old: finding.against.map(|(nearest, _)| signature(nearest)),
            new: if variants.len() == 1 {
                signature(shown)
            } else {
                Digest::of_json(&variants)
            },
            rest: Digest::of_json(&(
                finding.against.map(|(_, played)| signature(played)),
                difference,
            )),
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
