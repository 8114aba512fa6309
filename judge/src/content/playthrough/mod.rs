//! Playthroughs, whose tracks share a time line.

mod first;
mod pictures;
mod sound;
mod words;

use framelab_model::{Digest, Explanation, Extent, Output, TrackKind};

pub(crate) use first::report;

use super::Comparer;
use crate::table::Gap;

/// What is told of a playthrough beside its changed frames.
#[derive(Debug, Clone, Default)]
pub(crate) struct Account {
    pub explanations: Vec<Explanation>,
    /// Where each track that has news first has it.
    pub firsts: Vec<(u32, TrackKind)>,
}

fn end_of(output: &Output) -> Option<u32> {
    output.recording().timeline.map(|timeline| timeline.millis)
}

impl Comparer<'_, '_> {
    /// Compares the pictures, the sound and the length, if either side is a playthrough.
    pub(super) fn compare_playthroughs(&mut self) -> bool {
        let ends: Vec<u32> = self.old.iter().map_while(|it| end_of(it)).collect();
        match (ends.first(), end_of(self.new)) {
            (None, None) => return false,
            (Some(_), Some(end)) => {
                self.compare_shown(&ends, end);
                self.compare_sound(ends.len());
                self.compare_ends(&ends, end);
            }
            (_, is) => {
                self.count(0, Digest::of("another kind of play"));
                self.tell(0, TrackKind::Picture, words::other_kind(is.is_some()));
            }
        }
        true
    }

    fn tell(&mut self, millis: u32, track: TrackKind, explanation: Explanation) {
        self.found.account.explanations.push(explanation);
        self.found.account.firsts.push((millis, track));
    }

    fn compare_ends(&mut self, ends: &[u32], end: u32) {
        let owed = ends.iter().take(self.binding).copied().max().unwrap_or(0);
        // A hang is cut by the wall clock, but stands at the same moment on every machine.
        let stands = |output: &Output| output.extent() != Extent::Cut || is_hang(output);
        let was = if end < owed
            && (self.row.lost == Gap::News || is_hang(self.new) && stands(self.old[0]))
        {
            owed
        } else if end > ends[0] && self.row.gained == Gap::News {
            ends[0]
        } else {
            return;
        };
        self.count(0, Digest::of_json(&("ends", was, end)));
        self.tell(
            was.min(end),
            TrackKind::Timing,
            words::ends(self.new, end, was),
        );
    }
}

fn is_hang(output: &Output) -> bool {
    (output.detail.as_ref()).is_some_and(|it| it.starts_with(crate::outcome::CLOCK_STOPPED))
}
