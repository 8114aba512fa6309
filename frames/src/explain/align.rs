//! Two sequences of frames, lined up by their pictures with repeats folded.

use std::collections::HashMap;
use std::ops::Range;

use framelab_model::{Digest, Frame};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::ByName;

/// Longer sequences are paired by name only: lining them up can take quadratic time.
const MAX_HOLDS: usize = 4_000;

/// What lining up found. Ranges are positions in the lists of frames.
#[derive(Debug, Default)]
pub(super) struct Alignment {
    /// New pictures that push the rest later, or follow the old end.
    pub inserted: Vec<Range<usize>>,
    /// Old pictures whose removal brings the rest earlier, or ends the case early.
    pub dropped: Vec<Range<usize>>,
    /// Old and new frames of each picture that is held for another time.
    pub retimed: Vec<(Range<usize>, Range<usize>)>,
    /// Old and new frames that stand in each other's place with other pictures. One side is
    /// empty where a picture changes in part of the time for which it is held.
    pub replaced: Vec<(Range<usize>, Range<usize>)>,
}

/// A sequence as its pictures, and the position at which each starts. One more start ends it.
struct Holds {
    pictures: Vec<Digest>,
    starts: Vec<usize>,
}

impl Holds {
    fn fold(frames: impl Iterator<Item = Digest>) -> Self {
        let (mut pictures, mut starts, mut position) = (Vec::new(), Vec::new(), 0);
        for picture in frames {
            if pictures.last() != Some(&picture) {
                pictures.push(picture);
                starts.push(position);
            }
            position += 1;
        }
        starts.push(position);
        Self { pictures, starts }
    }

    fn frames(&self, holds: Range<usize>) -> Range<usize> {
        self.starts[holds.start]..self.starts[holds.end]
    }
}

pub(super) fn align(old: &[Frame], new: &[Frame], changes: &ByName) -> Alignment {
    // A frame within the threshold counts as the old picture, whichever was stored for it.
    let by_name: HashMap<&str, Digest> =
        old.iter().map(|frame| (&*frame.name, frame.kept)).collect();
    let before = Holds::fold(old.iter().map(|frame| frame.kept));
    let after = Holds::fold(new.iter().map(|frame| match by_name.get(&*frame.name) {
        Some(&picture) if !changes.contains_key(&*frame.name) => picture,
        _ => frame.kept,
    }));
    let mut found = Alignment::default();
    if before.pictures.len().max(after.pictures.len()) > MAX_HOLDS {
        found.replaced.push((0..old.len(), 0..new.len()));
        return found;
    }
    // How much later the last common picture began.
    let mut lag = 0;
    for op in capture_diff_slices(Algorithm::Myers, &before.pictures, &after.pictures) {
        let (tag, old_holds, new_holds) = op.as_tag_tuple();
        let (was, is) = (
            before.frames(old_holds.clone()),
            after.frames(new_holds.clone()),
        );
        let lag_after = is.end as isize - was.end as isize;
        let at_end = was.end == old.len() && is.end == new.len();
        match tag {
            DiffTag::Equal => {
                for (old_hold, new_hold) in old_holds.zip(new_holds) {
                    let was = before.frames(old_hold..old_hold + 1);
                    let is = after.frames(new_hold..new_hold + 1);
                    lag = is.start as isize - was.start as isize;
                    // Under a limit on frames, the last picture only makes up for a shift.
                    let makes_up = was.end == old.len() && is.end == new.len() && was.end == is.end;
                    if was.len() != is.len() && !makes_up {
                        found.retimed.push((was, is));
                    }
                }
            }
            // Under a limit on frames, a shift carries pictures over the end.
            DiffTag::Insert
                if at_end && lag < 0 && is.start as isize - lag >= old.len() as isize => {}
            DiffTag::Delete
                if at_end && lag > 0 && was.start as isize + lag >= new.len() as isize => {}
            DiffTag::Insert
                if if at_end {
                    is.start >= old.len()
                } else {
                    lag_after > lag
                } =>
            {
                found.inserted.push(is)
            }
            DiffTag::Delete
                if if at_end {
                    was.start >= new.len()
                } else {
                    lag_after < lag
                } =>
            {
                found.dropped.push(was)
            }
            _ => {
                // The picture before only gave up or took over these frames.
                if tag != DiffTag::Replace {
                    found.retimed.pop_if(|(held, _)| held.end == was.start);
                }
                found.replaced.push((was, is));
            }
        }
    }
    found
}
