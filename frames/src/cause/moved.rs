//! One region, moved.
//!
//! Corners that went and corners that came vote for offsets. An offset is believed only when
//! the pixels bear it out.

use std::cmp::Reverse;
use std::collections::HashMap;

use framelab_model::{Cause, Rect, Rgba};

use crate::marks::Marks;
use crate::picture::Picture;

/// Corners taken from the top of each picture, and the places remembered for corners that look alike.
const CORNERS: usize = 512;
const LOOK_ALIKES: usize = 8;
const OFFSETS_TRIED: usize = 3;
/// One pixel in so many may disagree.
const SLACK: u64 = 50;

type Place = (i32, i32);

pub(super) fn find(old: &Picture, new: &Picture, marks: &Marks, bounds: Rect) -> Option<Cause> {
    let mut came: HashMap<[Rgba; 4], Vec<Place>> = HashMap::new();
    for (look, place) in corners(new, marks) {
        came.entry(look).or_default().push(place);
    }
    let mut votes: HashMap<Place, u32> = HashMap::new();
    for (look, (x, y)) in corners(old, marks) {
        for (to_x, to_y) in came.get(&look).into_iter().flatten().take(LOOK_ALIKES) {
            *votes.entry((to_x - x, to_y - y)).or_default() += 1;
        }
    }
    votes.remove(&(0, 0));
    let mut offsets: Vec<(Place, u32)> = votes.into_iter().collect();
    offsets
        .sort_unstable_by_key(|&((dx, dy), votes)| (Reverse(votes), dx.abs() + dy.abs(), dx, dy));
    offsets
        .into_iter()
        .take(OFFSETS_TRIED)
        .find_map(|((dx, dy), _)| {
            // The difference spans the old place and the new, so the offset gives the region.
            let region = Rect {
                x: bounds.x + dx.min(0).unsigned_abs(),
                y: bounds.y + dy.min(0).unsigned_abs(),
                width: bounds
                    .width
                    .checked_sub(dx.unsigned_abs())
                    .filter(|&width| width > 0)?,
                height: bounds
                    .height
                    .checked_sub(dy.unsigned_abs())
                    .filter(|&height| height > 0)?,
            };
            is_borne_out(old, new, marks, region, (dx, dy)).then_some(Cause::Moved {
                region,
                dx,
                dy,
            })
        })
}

/// Squares of 2×2 at marks, whose colours change both across and down.
fn corners(picture: &Picture, marks: &Marks) -> impl Iterator<Item = ([Rgba; 4], Place)> {
    let ends = marks
        .spans()
        .flat_map(|(y, columns)| (columns.start..=columns.end).map(move |x| (x, y)));
    ends.filter_map(|(x, y)| {
        let (left, up) = (x.checked_sub(1)?, y.checked_sub(1)?);
        let [a, b] = *picture.row(up).get(left as usize..)?.first_chunk()?;
        let [c, d] = *picture.row(y).get(left as usize..)?.first_chunk()?;
        ((a != b || c != d) && (a != c || b != d)).then_some(([a, b, c, d], (x as i32, y as i32)))
    })
    .take(CORNERS)
}

fn is_borne_out(
    old: &Picture,
    new: &Picture,
    marks: &Marks,
    region: Rect,
    (dx, dy): Place,
) -> bool {
    let total = marks.count();
    let inside = |x: i32, y: i32| {
        (region.x as i32..region.right() as i32).contains(&x)
            && (region.y as i32..region.bottom() as i32).contains(&y)
    };
    let carried =
        |x: i32, y: i32| old.get(x as u32, y as u32) == new.get((x + dx) as u32, (y + dy) as u32);
    let mut against = 0;
    for (y, columns) in marks.spans() {
        for (x, y) in columns.map(|x| (x as i32, y as i32)) {
            let (left, arrived) = (inside(x, y), inside(x - dx, y - dy));
            let agrees = (left || arrived)
                && (!left || carried(x, y))
                && (!arrived || carried(x - dx, y - dy));
            against += u64::from(!agrees);
        }
        if against * SLACK > total {
            return false;
        }
    }
    true
}
