//! The picture track. Frames pair by name.

use std::collections::{HashMap, HashSet};

use framelab_model::{ChangeKind, Digest, Frame, FrameChange, Output, Threshold};

use super::{Comparer, Exactness};
use crate::table::Gap;
use crate::threshold;

impl Comparer<'_, '_> {
    pub(super) fn compare_pictures(&mut self) {
        let mut old: HashMap<&str, (usize, &Frame)> = HashMap::new();
        let mut old_tail = Tail::default();
        for (layer, output) in self.old.iter().enumerate() {
            let frames = output.recording().pictures;
            // A frame that a nearer play skipped is known not to be drawn any more.
            for frame in frames.iter().filter(|it| !old_tail.has_passed(&it.name)) {
                old.entry(&frame.name).or_insert_with(|| {
                    self.found.old_frames.push(frame);
                    (layer, frame)
                });
            }
            old_tail.extend(frames);
        }
        let new = self.new.recording().pictures;
        for is in new {
            let paired = old.get(is.name.as_str()).copied();
            match paired {
                Some((layer, was)) => {
                    if let Some(change) = self.compare_frames(layer, was, is, self.rules.threshold)
                    {
                        self.count(layer, Digest::of_json(&(&is.name, was.kept, is.kept)));
                        self.found.frames.push(change);
                    }
                }
                None => self.found.frames.push(unpaired(is, ChangeKind::Added)),
            }
            let is_gain = paired.is_none_or(|(layer, _)| layer > 0) && self.row.gained == Gap::News;
            if is_gain || paired.is_none() && old_tail.has_passed(&is.name) {
                self.count(0, Digest::of_json(&(&is.name, None::<Digest>, is.kept)));
            }
        }
        let names: HashSet<&str> = new.iter().map(|frame| frame.name.as_str()).collect();
        let mut new_tail = Tail::default();
        new_tail.extend(new);
        for was in self.found.old_frames.clone() {
            if !names.contains(was.name.as_str()) {
                self.found.frames.push(unpaired(was, ChangeKind::Missing));
                let (layer, _) = old[was.name.as_str()];
                let is_loss = layer < self.binding && self.row.lost == Gap::News;
                if is_loss || new_tail.has_passed(&was.name) {
                    self.count(
                        layer,
                        Digest::of_json(&(&was.name, was.kept, None::<Digest>)),
                    );
                }
            }
        }
    }

    pub(super) fn compare_frames(
        &mut self,
        layer: usize,
        was: &Frame,
        is: &Frame,
        threshold: &Threshold,
    ) -> Option<FrameChange> {
        let (old, new) = (self.old[layer], self.new);
        let old_stands_in = was.seen == was.kept || self.still_stands_in(old);
        // A change that a mask or a laxer threshold hid is shown when its picture is first stored.
        let was_hidden = !old_stands_in && is.seen == is.kept && !self.as_drawn;
        if was.seen == is.seen && !was_hidden {
            // Until then, what it hid is unknown in every run that draws it.
            if !old_stands_in && !self.as_drawn && !self.still_stands_in(new) {
                self.doubt(Exactness::InDoubt);
            }
            return None;
        }
        if !old_stands_in && was.seen != is.seen {
            self.doubt(Exactness::BaselineDropped);
        }
        // A dropped frame is known only to be close to the one picture that it was held to.
        if is.seen != is.kept
            && !((is.kept == was.kept || lost_nothing(new)) && self.still_stands_in(new))
        {
            self.doubt(Exactness::InDoubt);
        }
        let change = (was.kept != is.kept)
            .then(|| self.measure(was, is, threshold))
            .flatten();
        if change.is_none() && self.as_drawn && was.seen != was.kept {
            // Two pictures that are each close to a third need not be close to each other.
            let is_the_third = is.kept == was.kept && (is.seen == is.kept || lost_nothing(new));
            if !(old_stands_in && (is_the_third || lost_nothing(old))) {
                self.doubt(Exactness::InDoubt);
            }
        }
        change
    }

    /// Whether the frames that an output dropped would be dropped under today's threshold too.
    pub(super) fn still_stands_in(&self, output: &Output) -> bool {
        let then = output.dropped_under.as_ref();
        then.is_some_and(|then| threshold::is_no_stricter(self.rules.threshold, then))
    }

    /// The change between two stored pictures, if it is past the threshold.
    fn measure(&mut self, was: &Frame, is: &Frame, threshold: &Threshold) -> Option<FrameChange> {
        let change = FrameChange {
            old: Some(was.kept),
            ..unpaired(is, ChangeKind::Pixels)
        };
        let Some(found) = self.rules.evidence.difference(was.kept, is.kept, threshold) else {
            self.doubt(Exactness::InDoubt);
            return Some(change);
        };
        let (old_size, new_size) = (found.old_size, found.new_size);
        threshold::is_changed(threshold, old_size, new_size, found.pixels).then_some(FrameChange {
            kind: match old_size == new_size {
                true => ChangeKind::Pixels,
                false => ChangeKind::Resized,
            },
            pixels: found.pixels,
            visibility: found.visibility,
            regions: found.regions,
            cause: found.cause,
            ..change
        })
    }
}

/// Whether an output's dropped frames differ from the kept ones under the masks alone.
fn lost_nothing(output: &Output) -> bool {
    (output.dropped_under.as_ref()).is_some_and(threshold::is_exact)
}

pub(super) fn unpaired(frame: &Frame, kind: ChangeKind) -> FrameChange {
    let is_old = kind == ChangeKind::Missing;
    FrameChange {
        frame: frame.name.clone(),
        kind,
        pixels: 0,
        old: is_old.then_some(frame.kept),
        new: (!is_old).then_some(frame.kept),
        visibility: 0.0,
        regions: Vec::new(),
        cause: None,
    }
}

/// Where some frames end: the highest number that follows each start of a name. Only numbers
/// tell the order in which an engine draws its frames.
#[derive(Default)]
struct Tail<'a>(HashMap<&'a str, u64>);

impl<'a> Tail<'a> {
    fn extend(&mut self, frames: &'a [Frame]) {
        for (stem, number) in frames.iter().filter_map(|frame| numbered(&frame.name)) {
            let highest = self.0.entry(stem).or_insert(number);
            *highest = number.max(*highest);
        }
    }

    /// Whether a frame of this name would have come before the end.
    fn has_passed(&self, name: &str) -> bool {
        numbered(name).is_some_and(|(stem, number)| self.0.get(stem) > Some(&number))
    }
}

/// A name as its start and the number that it ends with.
fn numbered(name: &str) -> Option<(&str, u64)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}
