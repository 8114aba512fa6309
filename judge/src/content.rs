//! What two plays drew and printed: frames, replayed lines and traces.

use std::collections::{HashMap, HashSet};

use framelab_model::{
    ChangeKind, Difference, Digest, Frame, FrameChange, LineDifference, Output, Threshold,
    TraceChange, TraceRules,
};

use crate::{replay, threshold, trace};

/// The stored pictures and texts that a judgement looks at. What is lost or damaged is `None`,
/// and counts as a change: it cannot be shown to be the same.
pub trait Evidence {
    fn difference(&self, old: Digest, new: Digest, threshold: &Threshold) -> Option<Difference>;
    fn text(&self, digest: Digest) -> Option<String>;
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

/// How one play differs from another.
#[derive(Debug, Default)]
pub(crate) struct Content {
    pub frames: Vec<FrameChange>,
    pub replay: Option<LineDifference>,
    pub traces: Vec<TraceChange>,
    pub exactness: Exactness,
    /// Whether the old play had all its frames, so that a further one is a change.
    old_is_whole: bool,
    /// Whether the new play could have had all the old one's frames.
    new_is_whole: bool,
}

impl Content {
    pub fn between(old: &Output, new: &Output, rules: Rules<'_>) -> Self {
        // A crash comes at the same point each time, so two can be held to equal length. Where
        // the lab stopped a play, its length says how fast the machine was.
        let died = |output: &Output| !output.complete && !output.ended.is_cut();
        let both_died = died(old) && died(new);
        let mut content = Self {
            old_is_whole: old.complete || both_died,
            new_is_whole: old.complete && new.complete || both_died,
            ..Self::default()
        };
        content.compare_frames(old, new, rules);
        // Imported history has no log to compare with.
        if ![old.outcome, new.outcome].contains(&framelab_model::Outcome::Unknown) {
            let old_is_whole = content.old_is_whole && !old.ended.is_cut();
            let new_is_whole = content.new_is_whole && !new.ended.is_cut();
            content.compare_replay(old, new, old_is_whole, new_is_whole, rules);
            content.compare_traces(old, new, old_is_whole && new_is_whole, rules);
        }
        content
    }

    /// The frame changes that are not just the mark of a play that ended early.
    pub fn counted_frames(&self) -> impl Iterator<Item = &FrameChange> {
        self.frames.iter().filter(|change| match change.kind {
            ChangeKind::Pixels | ChangeKind::Resized => true,
            ChangeKind::Added => self.old_is_whole,
            ChangeKind::Missing => self.new_is_whole,
        })
    }

    pub fn differs(&self) -> bool {
        self.counted_frames().next().is_some() || self.replay.is_some() || !self.traces.is_empty()
    }

    /// Whether one play got further than the other.
    pub fn length_differs(&self) -> bool {
        self.counted_frames()
            .any(|change| change.old.is_none() || change.new.is_none())
            || self
                .replay
                .as_ref()
                .is_some_and(|line| line.old.is_none() || line.new.is_none())
    }

    /// Whether every place at which `other` differs is one at which this does.
    pub fn covers(&self, other: &Self) -> bool {
        let frames: HashSet<&str> = self
            .counted_frames()
            .map(|change| change.frame.as_str())
            .collect();
        other
            .counted_frames()
            .all(|change| frames.contains(change.frame.as_str()))
            && (other.replay.is_none() || other.replay == self.replay)
            && other
                .traces
                .iter()
                .all(|change| self.traces.contains(change))
    }

    fn compare_frames(&mut self, old: &Output, new: &Output, rules: Rules<'_>) {
        let mut unpaired: HashMap<&str, &Frame> = old
            .frames
            .iter()
            .map(|frame| (frame.name.as_str(), frame))
            .collect();
        let stands_in = |output: &Output| {
            output
                .dropped_under
                .as_ref()
                .is_some_and(|then| threshold::is_no_stricter(rules.threshold, then))
        };
        let (old_stands_in, new_stands_in) = (stands_in(old), stands_in(new));
        for is in &new.frames {
            let Some(was) = unpaired.remove(is.name.as_str()) else {
                self.frames
                    .push(unmeasured(ChangeKind::Added, &is.name, None, Some(is.kept)));
                continue;
            };
            if was.seen == is.seen {
                continue;
            }
            if was.seen != was.kept && !old_stands_in {
                self.exactness = self.exactness.max(Exactness::BaselineDropped);
            }
            // A dropped frame is known only to be close to the one picture that it was held to.
            if is.seen != is.kept && !(is.kept == was.kept && new_stands_in) {
                self.exactness = Exactness::InDoubt;
            }
            if was.kept != is.kept {
                self.compare_pictures(was, is, rules);
            }
        }
        for was in old
            .frames
            .iter()
            .filter(|frame| unpaired.contains_key(frame.name.as_str()))
        {
            self.frames.push(unmeasured(
                ChangeKind::Missing,
                &was.name,
                Some(was.kept),
                None,
            ));
        }
    }

    fn compare_pictures(&mut self, was: &Frame, is: &Frame, rules: Rules<'_>) {
        let change = unmeasured(ChangeKind::Pixels, &is.name, Some(was.kept), Some(is.kept));
        let Some(found) = rules
            .evidence
            .difference(was.kept, is.kept, rules.threshold)
        else {
            self.exactness = Exactness::InDoubt;
            return self.frames.push(change);
        };
        if threshold::is_changed(
            rules.threshold,
            found.old_size,
            found.new_size,
            found.pixels,
        ) {
            self.frames.push(FrameChange {
                kind: if found.old_size == found.new_size {
                    ChangeKind::Pixels
                } else {
                    ChangeKind::Resized
                },
                pixels: found.pixels,
                visibility: found.visibility,
                regions: found.regions,
                cause: found.cause,
                ..change
            });
        }
    }

    fn compare_replay(
        &mut self,
        old: &Output,
        new: &Output,
        old_is_whole: bool,
        new_is_whole: bool,
        rules: Rules<'_>,
    ) {
        if old.replay != new.replay {
            let (was, is) = (self.text(old.replay, rules), self.text(new.replay, rules));
            self.replay = replay::first_difference(&was, &is, old_is_whole, new_is_whole);
        }
    }

    fn compare_traces(&mut self, old: &Output, new: &Output, both_whole: bool, rules: Rules<'_>) {
        let only_old = old
            .traces
            .iter()
            .filter(|was| new.traces.iter().all(|is| is.name != was.name));
        for name in new.traces.iter().chain(only_old).map(|trace| &trace.name) {
            let [was, is] =
                [old, new].map(|output| output.traces.iter().find(|trace| trace.name == *name));
            if let (Some(was), Some(is)) = (was, is) {
                if was.seen == is.seen || was.kept == is.kept {
                    continue;
                }
                if is.seen != is.kept {
                    self.exactness = Exactness::InDoubt;
                }
            }
            let [was, is] = [was, is].map(|trace| self.text(trace.map(|trace| trace.kept), rules));
            self.traces
                .extend(trace::compare(name, &was, &is, rules.traces, both_whole));
        }
    }

    fn text(&mut self, digest: Option<Digest>, rules: Rules<'_>) -> String {
        digest.map_or_else(String::new, |digest| {
            rules.evidence.text(digest).unwrap_or_else(|| {
                self.exactness = Exactness::InDoubt;
                format!("framelab: the stored text {digest} is lost or damaged\n")
            })
        })
    }
}

fn unmeasured(
    kind: ChangeKind,
    frame: &str,
    old: Option<Digest>,
    new: Option<Digest>,
) -> FrameChange {
    FrameChange {
        frame: frame.to_owned(),
        kind,
        pixels: 0,
        old,
        new,
        visibility: 0.0,
        regions: Vec::new(),
        cause: None,
    }
}
