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
}

impl Marks {
    pub(crate) fn between(old: &Picture, new: &Picture, threshold: &Threshold) -> Self {
        let size = canvas(old.size(), new.size());
        let stride = words_for(size.width);
        let mut words = vec![0; stride * size.height as usize];
        for (y, row) in (0..).zip(words.chunks_exact_mut(stride)) {
            mark_row(old.row(y), new.row(y), y, threshold, row);
        }
        Self { size, words }
    }

    pub(crate) const fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn count(&self) -> u64 {
        count_bits(&self.words)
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

pub(crate) fn count_bits(words: &[u64]) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// Marks row `y`. A pixel that only one side has differs, unless it is masked.
pub(crate) fn mark_row(old: &[Rgba], new: &[Rgba], y: u32, threshold: &Threshold, row: &mut [u64]) {
    let common = old.len().min(new.len());
    row[common / WORD..].fill(0);
    kernel::mark(&old[..common], &new[..common], threshold.tolerance, row);
    edit(row, common..old.len().max(new.len()), |word, bits| {
        word | bits
    });
    for mask in &threshold.masks {
        if (mask.y..mask.bottom()).contains(&y) {
            edit(row, mask.x as usize..mask.right() as usize, |word, bits| {
                word & !bits
            });
        }
    }
}

fn edit(row: &mut [u64], columns: Range<usize>, change: impl Fn(u64, u64) -> u64) {
    let end = columns.end.min(row.len() * WORD);
    let mut x = columns.start;
    while x < end {
        let length = (WORD - x % WORD).min(end - x);
        row[x / WORD] = change(row[x / WORD], u64::MAX >> (WORD - length) << (x % WORD));
        x += length;
    }
}
