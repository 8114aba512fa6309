//! Where a movie takes clicks, as far as its score says.

use std::collections::BTreeSet;
use std::ops::Range;

use super::channel::bounds;
use crate::movie::Movie;

/// The columns and rows of the stage that each sprite with a script, or one that can be dragged or
/// typed in, covers in any frame. Nothing for a file that the player cannot read.
pub fn clickable_areas(file: &[u8]) -> Vec<[Range<i32>; 2]> {
    let Ok(movie) = Movie::read(file) else {
        return Vec::new();
    };
    let cells = movie.score.frames.iter().flat_map(|frame| &frame.cells);
    let mut areas = BTreeSet::new();
    for (_, sprite) in cells.filter(|(channel, _)| *channel > 0) {
        let member = movie.members.get(&sprite.member).map(|member| &**member);
        let has_script = !sprite.scripts.is_empty() || member.is_some_and(|it| it.has_script());
        let area = bounds(sprite, member);
        if (has_script || sprite.moveable || sprite.editable) && !area.is_empty() {
            areas.insert([area.left, area.right, area.top, area.bottom]);
        }
    }
    let ranges = |[left, right, top, bottom]: [i32; 4]| [left..right, top..bottom];
    areas.into_iter().map(ranges).collect()
}
