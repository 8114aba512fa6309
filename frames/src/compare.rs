//! Counting and measuring the difference between two pictures.

use framelab_model::{Difference, Threshold};

use crate::alpha::visible_pair;
use crate::marks::{Marks, mark_row, words_for};
use crate::picture::{Picture, canvas};
use crate::regions::Tiles;
use crate::{cause, visibility};

/// The pixels outside the masks that differ by more than the tolerance, or that only one
/// picture has. The threshold's allowance plays no part.
pub fn count(old: &Picture, new: &Picture, threshold: &Threshold) -> u64 {
    let [old, new] = visible_pair(old, new);
    let size = canvas(old.size(), new.size());
    let mut marks = vec![0; words_for(size.width)];
    (0..size.height)
        .map(|y| mark_row(old.row(y), new.row(y), y, threshold, &mut marks))
        .sum()
}

/// The same count, with where the difference is, how visible it is and what accounts for it.
pub fn measure(old: &Picture, new: &Picture, threshold: &Threshold) -> Difference {
    let [old, new] = visible_pair(old, new);
    let (old, new) = (&*old, &*new);
    let marks = Marks::between(old, new, threshold);
    let tiles = Tiles::of(&marks);
    let regions = tiles.regions();
    Difference {
        old_size: old.size(),
        new_size: new.size(),
        pixels: marks.count(),
        visibility: visibility::score(old, new, &marks, &tiles),
        cause: cause::find(old, new, &marks, &regions),
        regions,
    }
}
