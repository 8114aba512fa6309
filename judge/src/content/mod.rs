//! A recording's tracks against those of its baseline.

mod pictures;
pub(crate) mod playthrough;
mod text;

use framelab_model::{
    Difference, Digest, Extent, Frame, FrameChange, LineDifference, Output, Threshold, TraceChange,
    TraceRules,
};

use crate::baseline::Layers;
use crate::log::Detection;
use crate::reach::Reach;
use crate::table::{self, End, Row};

/// The stored pictures and texts that a judgement looks at. What is lost or damaged is `None`,
/// and counts as a change: it cannot be shown to be the same.
pub trait Evidence {
    fn difference(&self, old: Digest, new: Digest, threshold: &Threshold) -> Option<Difference>;
    fn text(&self, digest: Digest) -> Option<String>;

    /// How many lines a text has.
    fn lines(&self, digest: Digest) -> Option<usize> {
        self.text(digest).map(|text| text.lines().count())
    }

    /// How ScummVM found the game, if a log says.
    fn detection(&self, log: Digest) -> Option<Detection> {
        Detection::of(&self.text(log)?)
    }
}

/// All that judging one case needs besides its outputs.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub threshold: &'a Threshold,
    pub traces: &'a TraceRules,
    pub evidence: &'a dyn Evidence,
}

/// Whether a judgement had the pixels that it needed, from best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exactness {
    #[default]
    Exact,
    /// The baseline's stored picture stood in for one that was dropped under a laxer threshold.
    BaselineDropped,
    /// What this result drew is not known well enough. Only running it again can tell.
    InDoubt,
}

/// How a play differs from its baseline.
#[derive(Debug, Clone, Default)]
pub(crate) struct Content<'a> {
    /// Every frame that differs, whether or not that is news.
    pub frames: Vec<FrameChange>,
    /// The frames that those were compared with.
    pub old_frames: Vec<&'a Frame>,
    pub replay: Option<LineDifference>,
    pub traces: Vec<TraceChange>,
    pub exactness: Exactness,
    /// The nearest layer from which it differs in a way that is news.
    pub differs_from: Option<usize>,
    /// A digest for each part of what is news. Only the first difference of a text is listed, and
    /// these take in all.
    pub fingerprint: Vec<Digest>,
    /// Whether it is a cut play that got less than half as far as the recent ones.
    pub fell_short: bool,
    pub account: playthrough::Account,
}

/// A comparison under way.
struct Comparer<'a, 'b> {
    /// The outputs compared with, nearest first.
    old: &'b [&'a Output],
    /// The place of the first of those among all the layers.
    first: usize,
    /// How many of them hold evidence that the new play must have too.
    binding: usize,
    new: &'b Output,
    row: Row,
    as_drawn: bool,
    rules: Rules<'b>,
    found: Content<'a>,
}

impl<'a> Content<'a> {
    pub fn between(layers: &Layers<'a>, new: &Output, rules: Rules<'_>) -> Self {
        let is_complete = End::of(new).is_complete();
        // Complete plays are compared with each other alone: what a crash drew on its way down is
        // nothing to hold a repaired case to.
        let first = layers.complete().filter(|_| is_complete).unwrap_or(0);
        let old = &layers.outputs[first..];
        if old.len() == 1 && old[0] == new && new.dropped_under.is_none() {
            return Self::default();
        }
        let shortfall = match (new.extent(), layers.recent()) {
            (Extent::Cut, recent @ [_, ..]) => {
                Reach::of(new, rules.evidence).shortfall(Reach::furthest(recent, rules.evidence))
            }
            _ => 0,
        };
        let mut comparer = Comparer {
            old,
            first,
            // What the nearest play lacked was news then, and is not while the case goes on failing.
            binding: if is_complete { old.len() } else { 1 },
            new,
            row: table::row(old[0], new),
            as_drawn: layers.as_drawn,
            rules,
            found: Self {
                fell_short: shortfall > 0,
                ..Self::default()
            },
        };
        if !comparer.compare_playthroughs() {
            comparer.compare_pictures();
        }
        if ![old[0], new].map(End::of).contains(&End::Imported) {
            comparer.compare_lines();
            comparer.compare_state();
        }
        if shortfall > 0 {
            let digest = Digest::of_json(&("short", shortfall));
            comparer.count(layers.recent().len() - 1, digest);
        }
        comparer.found
    }

    pub fn differs(&self) -> bool {
        self.differs_from.is_some()
    }
}

impl Comparer<'_, '_> {
    /// Notes a difference from one of the old outputs that is news.
    fn count(&mut self, layer: usize, what: Digest) {
        let layer = self.first + layer;
        let nearest = self.found.differs_from.get_or_insert(layer);
        *nearest = layer.min(*nearest);
        self.found.fingerprint.push(what);
    }

    fn doubt(&mut self, exactness: Exactness) {
        self.found.exactness = self.found.exactness.max(exactness);
    }
}

#[cfg(test)]
mod tests;
