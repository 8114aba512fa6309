//! The same shapes in other colours.

use std::collections::HashMap;
use std::hash::Hash;

use framelab_model::{Cause, Rgba};

use crate::marks::Marks;
use crate::picture::Picture;

/// About how many differing pixels are looked at. Whole rows are, evenly spaced.
const BUDGET: u64 = 1 << 19;
/// The part of the outlines that must stay where they were.
const SAME_OUTLINES: f64 = 0.9;
/// A new background is enough if it is this part of the difference, or keeps this part of the outlines.
const MIN_BACKGROUND_SHARE: f64 = 0.5;

pub(super) fn find(old: &Picture, new: &Picture, marks: &Marks) -> Option<Cause> {
    let step = marks.count().div_ceil(BUDGET) as u32;
    let mut mappings = Tally::default();
    let (mut kept, mut altered) = (0_u64, 0_u64);
    for (y, columns) in marks.spans().filter(|(y, _)| y % step == 0) {
        let (old_row, new_row) = (old.row(y), new.row(y));
        let (left, right) = (columns.start as usize, columns.end as usize);
        (left..right).for_each(|x| mappings.add((old_row[x], new_row[x])));
        // An outline runs between two neighbours of different colours.
        let mut outlines = |old_a: &[Rgba], old_b: &[Rgba], new_a: &[Rgba], new_b: &[Rgba]| {
            for ((old_a, old_b), (new_a, new_b)) in
                old_a.iter().zip(old_b).zip(new_a.iter().zip(new_b))
            {
                let (was, is) = (old_a != old_b, new_a != new_b);
                kept += u64::from(was & is);
                altered += u64::from(was ^ is);
            }
        };
        let (start, end) = (left.saturating_sub(1), old_row.len().min(right + 1));
        let (before, after) = (&old_row[start..end], &new_row[start..end]);
        outlines(before, &before[1..], after, &after[1..]);
        let above = y.saturating_sub(1);
        outlines(
            &old_row[left..right],
            &old.row(above)[left..],
            &new_row[left..right],
            &new.row(above)[left..],
        );
    }
    let ((from, to), share) = mappings.most()?;
    let background = from == background(old) && to == background(new);
    let keeps = |part: f64| kept as f64 >= part * (kept + altered) as f64;
    (keeps(SAME_OUTLINES)
        || background && (f64::from(share) >= MIN_BACKGROUND_SHARE || keeps(MIN_BACKGROUND_SHARE)))
    .then_some(Cause::Recoloured {
        from,
        to,
        share,
        background,
    })
}

/// The commonest colour, judged on some rows.
fn background(picture: &Picture) -> Rgba {
    let height = picture.size().height;
    let mut colours = Tally::default();
    for y in (0..height).step_by(height.div_ceil(32) as usize) {
        picture.row(y).iter().for_each(|&pixel| colours.add(pixel));
    }
    colours
        .most()
        .map_or(picture.pixels()[0], |(colour, _)| colour)
}

/// Counts values that come in runs, with one look-up for a run.
#[derive(Default)]
struct Tally<T> {
    counts: HashMap<T, u64>,
    run: (T, u64),
}

impl<T: Copy + Ord + Hash> Tally<T> {
    fn add(&mut self, value: T) {
        if value != self.run.0 {
            self.end_run();
            self.run = (value, 0);
        }
        self.run.1 += 1;
    }

    fn end_run(&mut self) {
        if self.run.1 > 0 {
            *self.counts.entry(self.run.0).or_default() += self.run.1;
        }
    }

    /// The commonest value, and its share of all.
    fn most(mut self) -> Option<(T, f32)> {
        self.end_run();
        let total: u64 = self.counts.values().sum();
        let (value, count) = self
            .counts
            .into_iter()
            .max_by_key(|&(value, count)| (count, value))?;
        Some((value, count as f32 / total as f32))
    }
}
