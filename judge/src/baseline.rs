//! Which earlier results a case is compared with.

use std::iter;
use std::sync::Arc;

use framelab_model::{Extent, Output, RunId};

use crate::reach::Reach;
use crate::table::End;
use crate::verdict::agree;
use crate::{Evidence, Rules};

/// A case's result in an ancestor run that really ran it.
#[derive(Debug, Clone)]
pub struct Past {
    pub run: RunId,
    /// What it produced; never empty. Only a flaky result has more than one, the usual one first.
    pub variants: Vec<Arc<Output>>,
}

impl Past {
    fn complete_variant(&self) -> Option<&Output> {
        let mut variants = self.variants.iter().map(Arc::as_ref);
        variants.find(|output| End::of(output).is_complete())
    }

    /// The variant that has most to compare with.
    fn furthest_variant(&self) -> &Output {
        let longest = || self.variants.iter().rev().max_by_key(|it| it.frames.len());
        self.complete_variant()
            .unwrap_or_else(|| longest().unwrap_or(&self.variants[0]))
    }

    /// The variant that a later cut play must keep up with. Where a flake was itself cut short at
    /// times, that is known, and the other variants ask for no more.
    fn variant_to_reach(&self) -> &Output {
        let cut = self.variants.iter().filter(|it| it.extent() == Extent::Cut);
        let shortest = cut.min_by_key(|it| it.frames.len());
        shortest.map_or_else(|| self.furthest_variant(), Arc::as_ref)
    }

    /// Drops the variant for which a flake was rejected, if this result is that flake again.
    /// `rejected` has that variant first.
    pub fn drop_rejected(&mut self, rejected: &Self, rules: Rules<'_>) {
        let Some((odd, usual)) = rejected.variants.split_first() else {
            return;
        };
        let mut others = self.variants.clone();
        others.retain(|variant| !agree(odd, variant, rules));
        let is_usual = |ours: &Arc<Output>| usual.iter().any(|it| agree(it, ours, rules));
        if others.iter().any(is_usual) {
            self.variants = others;
        }
    }
}

/// What became of an earlier result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    Quiet,
    /// It was news, and nobody has approved it.
    Reported,
    Approved,
}

/// The earlier results that together hold the furthest evidence, nearest first.
///
/// Each frame, line and record is compared with the nearest result that has it, so a play that
/// ends early hides nothing from the ones after it. The chain ends at a complete play.
#[derive(Debug, Clone)]
pub struct Chain<'a> {
    results: Vec<&'a Past>,
    /// How many of them date from the latest news on. A cut play is held to their reach.
    recent: usize,
    /// Whether to compare with what was drawn, and not with what has stood for it since.
    pub(crate) as_drawn: bool,
}

impl<'a> Chain<'a> {
    /// Chooses among a case's results, nearest first. None if there are none.
    pub fn choose(results: &'a [(Past, Standing)], evidence: &dyn Evidence) -> Option<Self> {
        let (mut chosen, mut recent) = (Vec::new(), None);
        let (mut reach, mut is_settled) = (Reach::default(), false);
        for (past, standing) in results {
            if past.complete_variant().is_some() {
                chosen.push(past);
                break;
            }
            if is_settled {
                continue;
            }
            let output = past.furthest_variant();
            let own = Reach::of(output, evidence);
            let is_latest_news = recent.is_none() && *standing != Standing::Quiet;
            if chosen.is_empty() || is_latest_news || own.exceeds(reach) {
                chosen.push(past);
                reach = reach.join(own);
            }
            if is_latest_news {
                recent = Some(chosen.len());
            }
            // What earlier cut plays showed past an approved one is out of date.
            is_settled = *standing == Standing::Approved
                && (End::of(output), output.extent()) == (End::TimedOut, Extent::Cut);
        }
        (!chosen.is_empty()).then(|| Self {
            recent: recent.unwrap_or(chosen.len()),
            results: chosen,
            as_drawn: false,
        })
    }

    /// One result that somebody chose to compare with. Pixels that it dropped are then unknown,
    /// since nobody asked how the case compares with the picture that stood for them.
    pub fn chosen(past: &'a Past) -> Self {
        Self {
            results: vec![past],
            recent: 1,
            as_drawn: true,
        }
    }

    /// The result that the outcome is compared with.
    pub fn nearest(&self) -> &'a Past {
        self.results[0]
    }

    pub fn runs(&self) -> impl Iterator<Item = RunId> {
        self.results.iter().map(|past| past.run)
    }

    /// The outputs that a play is compared with, if it is taken for one of the case's variants.
    pub(crate) fn layers(&self, variant: &'a Output) -> Layers<'a> {
        let nearest = self.nearest();
        // Any other variant comes before the nearest result's furthest one, which it may not reach.
        let is_usual = std::ptr::eq(nearest.furthest_variant(), variant);
        let further = match End::of(variant).is_complete() {
            true => &[][..],
            false => &self.results[usize::from(is_usual)..],
        };
        let further = further
            .iter()
            .map(|past| (past.run, past.furthest_variant()));
        let (runs, outputs) = iter::once((nearest.run, variant)).chain(further).unzip();
        let earlier = &self.results[1..if is_usual { self.recent } else { 1 }];
        let earlier = earlier.iter().map(|past| past.variant_to_reach());
        Layers {
            runs,
            outputs,
            recent: iter::once(variant).chain(earlier).collect(),
            as_drawn: self.as_drawn,
        }
    }
}

/// A [`Chain`] with one output for each result.
#[derive(Debug, Clone)]
pub(crate) struct Layers<'a> {
    pub runs: Vec<RunId>,
    /// Never empty.
    pub outputs: Vec<&'a Output>,
    recent: Vec<&'a Output>,
    pub as_drawn: bool,
}

impl<'a> Layers<'a> {
    /// An output alone. It sets no reach: between attempts, a cut play may end anywhere.
    pub fn of(output: &'a Output) -> Self {
        Self {
            runs: Vec::new(),
            outputs: vec![output],
            recent: Vec::new(),
            as_drawn: false,
        }
    }

    /// As [`Layers::of`], and a cut play is held to its reach.
    #[cfg(test)]
    pub fn reaching(output: &'a Output) -> Self {
        Self {
            recent: vec![output],
            ..Self::of(output)
        }
    }

    /// The same layers, of which only the first sets the reach of a cut play.
    pub fn held_to_nearest(mut self) -> Self {
        self.recent.truncate(1);
        self
    }

    pub fn nearest(&self) -> &'a Output {
        self.outputs[0]
    }

    /// The place of the complete play among them.
    pub fn complete(&self) -> Option<usize> {
        let last = self.outputs.len() - 1;
        End::of(self.outputs[last]).is_complete().then_some(last)
    }

    /// For each of the first layers, the output whose reach a cut play is held to.
    pub fn recent(&self) -> &[&'a Output] {
        &self.recent
    }
}

/// The nearest result and the nearest complete play: a [`Chain`] of at most two.
#[derive(Debug, Clone)]
pub struct Baseline {
    /// For the outcome and the errors.
    pub nearest: Past,
    /// For what the nearest did not reach. It is `nearest` where that is complete, or where no
    /// ancestor is.
    pub played: Past,
}

impl Baseline {
    /// One result as the whole baseline.
    pub fn only(past: Past) -> Self {
        Self {
            nearest: past.clone(),
            played: past,
        }
    }

    /// Chooses among a case's results, nearest first, and reads no more of them than it must.
    pub fn choose<E>(
        mut results: impl Iterator<Item = Result<Past, E>>,
    ) -> Result<Option<Self>, E> {
        let Some(nearest) = results.next().transpose()? else {
            return Ok(None);
        };
        if nearest.complete_variant().is_none() {
            for played in results {
                let played = played?;
                if played.complete_variant().is_some() {
                    return Ok(Some(Self { nearest, played }));
                }
            }
        }
        Ok(Some(Self::only(nearest)))
    }

    /// The output whose frames a worker compares with.
    pub fn frames_output(&self) -> &Output {
        self.played.furthest_variant()
    }

    pub fn chain(&self) -> Chain<'_> {
        let played = (self.played.run != self.nearest.run).then_some(&self.played);
        Chain {
            results: iter::once(&self.nearest).chain(played).collect(),
            recent: 1,
            as_drawn: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Standing::{Approved, Quiet, Reported};
    use super::*;
    use crate::testing::Shelf;

    /// The runs of the chain among these results, which count from 1, and how many are recent.
    fn chosen(results: &[(&str, Standing)]) -> (Vec<u32>, usize) {
        let shelf = Shelf::default();
        let results = shelf.history(results);
        let chain = Chain::choose(&results, &shelf).unwrap();
        (chain.runs().map(|run| run.0).collect(), chain.recent)
    }

    #[test]
    fn a_complete_play_is_the_whole_chain_however_short() {
        assert_eq!(chosen(&[("ok a", Reported), ("ok abc", Quiet)]).0, [1]);
    }

    #[test]
    fn a_result_stays_only_if_it_got_further_than_all_nearer_ones() {
        let results = ["hang ab", "hang a", "hang abc", "hang abc", "ok a", "ok ab"];
        assert_eq!(chosen(&results.map(|it| (it, Quiet))).0, [1, 3, 5]);
    }

    #[test]
    fn more_lines_are_further_too() {
        assert_eq!(
            chosen(&[("hang ab", Quiet), ("hang a xy", Quiet)]).0,
            [1, 2]
        );
    }

    #[test]
    fn the_latest_news_stays_and_ends_the_recent_results() {
        let results = [
            ("hang ab", Quiet),
            ("hang a", Reported),
            ("hang a", Reported),
            ("hang abcd", Quiet),
        ];
        assert_eq!(chosen(&results), (vec![1, 2, 4], 2));
    }

    #[test]
    fn an_approved_cut_play_ends_further_cut_ones_but_not_a_complete_one() {
        let after = |approved| {
            let results = [
                (approved, Approved),
                ("hang abcd", Quiet),
                ("ok abc", Quiet),
            ];
            chosen(&results).0
        };
        assert_eq!(after("hang a"), [1, 3]);
        assert_eq!(after("crash a"), [1, 2, 3]);
    }

    #[test]
    fn a_rejected_variant_is_dropped_only_from_the_same_flake() {
        let shelf = Shelf::default();
        let left = |variants| {
            let mut past = shelf.past(2, variants);
            past.drop_rejected(&shelf.past(1, "ok x | ok a"), shelf.rules());
            past.variants.len()
        };
        assert_eq!([left("ok a | ok x"), left("ok x | ok y")], [1, 2]);
    }
}
