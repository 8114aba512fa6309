//! One region, moved.
//!
//! Corners that went and corners that came vote for offsets. An offset is accepted only when
//! it accounts for every pixel that differs.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use framelab_model::{Cause, Rect, Rgba};

use crate::marks::Marks;
use crate::picture::Picture;

/// Corners taken from the top of each picture, and the places remembered for corners that look alike.
const CORNERS: usize = 2048;
const LOOK_ALIKES: usize = 8;
const OFFSETS_TRIED: usize = 8;
/// How many pixels are searched for corners.
const SEARCHED: usize = 1 << 14;

type Place = (i32, i32);
/// A pixel's colour, and whether its left, right, upper and lower neighbours have another.
type Neighbourhood = (Rgba, [bool; 4]);

pub(super) fn find(old: &Picture, new: &Picture, marks: &Marks, bounds: Rect) -> Option<Cause> {
    let mut came: HashMap<Neighbourhood, Vec<Place>> = HashMap::new();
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
            is_confirmed(old, new, marks, region, (dx, dy)).then_some(Cause::Moved {
                region,
                dx,
                dy,
            })
        })
}

/// The first pixels at or beside marks that end a shape both across and down.
fn corners(picture: &Picture, marks: &Marks) -> impl Iterator<Item = (Neighbourhood, Place)> {
    let near_marks = marks.spans().flat_map(|(y, columns)| {
        let columns = columns.start.saturating_sub(1)..columns.end + 1;
        (y.saturating_sub(1)..y + 2).flat_map(move |y| columns.clone().map(move |x| (x, y)))
    });
    let mut found = HashSet::new();
    near_marks
        .take(SEARCHED)
        .filter_map(move |(x, y)| {
            let colour = picture.get(x, y)?;
            let neighbours = [
                (x.wrapping_sub(1), y),
                (x + 1, y),
                (x, y.wrapping_sub(1)),
                (x, y + 1),
            ];
            let ends @ [left, right, up, down] =
                neighbours.map(|(x, y)| picture.get(x, y) != Some(colour));
            ((left || right) && (up || down) && found.insert((x, y)))
                .then_some(((colour, ends), (x as i32, y as i32)))
        })
        .take(CORNERS)
}

fn is_confirmed(
    old: &Picture,
    new: &Picture,
    marks: &Marks,
    region: Rect,
    (dx, dy): Place,
) -> bool {
    let inside = |x: i32, y: i32| {
        (region.x as i32..region.right() as i32).contains(&x)
            && (region.y as i32..region.bottom() as i32).contains(&y)
    };
    let carried =
        |x: i32, y: i32| old.get(x as u32, y as u32) == new.get((x + dx) as u32, (y + dy) as u32);
    marks.spans().all(|(y, columns)| {
        columns.map(|x| (x as i32, y as i32)).all(|(x, y)| {
            let (left, arrived) = (inside(x, y), inside(x - dx, y - dy));
            (left || arrived) && (!left || carried(x, y)) && (!arrived || carried(x - dx, y - dy))
        })
    })
}
