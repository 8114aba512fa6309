//! Which pixels differ under a threshold's tolerance and masks, as a bit for each.

use std::iter;
use std::ops::Range;

use framelab_model::{Rgba, Size, Threshold};

use crate::kernel::{self, WORD};
use crate::picture::{Picture, canvas};

/// The marks of two pictures laid on each other at their top left corners.
pub(crate) struct Marks {
    size: Size,
    words: Vec<u64>,
    count: u64,
}

impl Marks {
    pub(crate) fn between(old: &Picture, new: &Picture, threshold: &Threshold) -> Self {
        let size = canvas(old.size(), new.size());
        let stride = words_for(size.width);
        let mut words = vec![0; stride * size.height as usize];
        let count = (0..)
            .zip(words.chunks_exact_mut(stride))
            .map(|(y, row)| mark_row(old.row(y), new.row(y), y, threshold, row))
            .sum();
        Self { size, words, count }
    }

    pub(crate) const fn size(&self) -> Size {
        self.size
    }

    pub(crate) const fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn row(&self, y: u32) -> &[u64] {
        let stride = words_for(self.size.width);
        &self.words[y as usize * stride..][..stride]
    }

    pub(crate) fn has(&self, x: u32, y: u32) -> bool {
        x < self.size.width
            && y < self.size.height
            && self.row(y)[x as usize / WORD] >> (x as usize % WORD) & 1 == 1
    }

    /// The marked stretches of each row, from the top. A long one may come in pieces.
    pub(crate) fn spans(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        (0..self.size.height).flat_map(move |y| {
            let words = (0..).step_by(WORD).zip(self.row(y));
            words.flat_map(move |(left, &word): (u32, _)| {
                stretches(word).map(move |bits| (y, left + bits.start..left + bits.end))
            })
        })
    }
}

fn stretches(mut word: u64) -> impl Iterator<Item = Range<u32>> {
    iter::from_fn(move || {
        (word != 0).then(|| {
            let start = word.trailing_zeros();
            let end = start + (word >> start).trailing_ones();
            word &= u64::MAX.unbounded_shl(end);
            start..end
        })
    })
}

pub(crate) fn words_for(width: u32) -> usize {
    (width as usize).div_ceil(WORD)
}

/// Marks row `y` and counts the marks. A pixel that only one side has differs, unless it is masked.
pub(crate) fn mark_row(
    old: &[Rgba],
    new: &[Rgba],
    y: u32,
    threshold: &Threshold,
    row: &mut [u64],
) -> u64 {
    let (common, longest) = (old.len().min(new.len()), old.len().max(new.len()));
    row[words_for(common as u32)..].fill(0);
    let mut count = kernel::mark(&old[..common], &new[..common], threshold.tolerance, row);
    for (index, bits) in words_over(common..longest) {
        row[index] |= bits;
        count += bits.count_ones();
    }
    for mask in &threshold.masks {
        if (mask.y..mask.bottom()).contains(&y) {
            for (index, bits) in words_over(mask.x as usize..longest.min(mask.right() as usize)) {
                count -= (row[index] & bits).count_ones();
                row[index] &= !bits;
            }
        }
    }
    count.into()
}

/// The words that some columns lie in, each with the bits of those columns.
fn words_over(mut columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    iter::from_fn(move || {
        let x = columns.start;
        let length = (WORD - x % WORD).min(columns.len());
        columns.start += length;
        (length > 0).then(|| (x / WORD, u64::MAX >> (WORD - length) << (x % WORD)))
    })
}
