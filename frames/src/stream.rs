//! Counting straight from two files. Their rows are compared as they are decoded, while they
//! are still in the processor's cache, and no whole picture is ever held.

use std::sync::mpsc;
use std::thread;

use framelab_model::{Rgba, Size, Threshold};

use crate::alpha::has_alpha;
use crate::compare::count;
use crate::decode::{DecodeError, Rows};
use crate::marks::{mark_row, words_for};
use crate::picture::{Picture, area, canvas};

/// From this many pixels, the old file is decoded on a thread of its own.
const LARGE: u64 = 1 << 20;
/// Rows in a band, and bands under way, between two threads.
const BAND_ROWS: u32 = 16;
const BANDS: usize = 4;

/// What [`count_files`] found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileCount {
    pub old_size: Size,
    pub new_size: Size,
    pub pixels: u64,
}

/// Which of two files is no picture.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("cannot read the old picture")]
    Old(#[source] DecodeError),
    #[error("cannot read the new picture")]
    New(#[source] DecodeError),
}

/// What [`count`](crate::count) gives for the pictures in two files, in less time and memory.
pub fn count_files(old: &[u8], new: &[u8], threshold: &Threshold) -> Result<FileCount, Unreadable> {
    if old == new {
        let size = check(old).map_err(Unreadable::Old)?;
        return Ok(FileCount {
            old_size: size,
            new_size: size,
            pixels: 0,
        });
    }
    let (old_file, new_file) = (old, new);
    let mut old = Rows::open(old).map_err(Unreadable::Old)?;
    let new = Rows::open(new).map_err(Unreadable::New)?;
    let (old_size, new_size) = (old.size(), new.size());
    let counted = if area(old_size) < LARGE {
        count_bands(old_size, |band| old.read(1, band), new, 1, threshold)?
    } else {
        count_on_two_threads(old, new, threshold)?
    };
    let pixels = match counted {
        Some(pixels) => pixels,
        None => count(
            &Picture::decode(old_file).map_err(Unreadable::Old)?,
            &Picture::decode(new_file).map_err(Unreadable::New)?,
            threshold,
        ),
    };
    Ok(FileCount {
        old_size,
        new_size,
        pixels,
    })
}

fn check(file: &[u8]) -> Result<Size, DecodeError> {
    let mut rows = Rows::open(file)?;
    let mut row = Vec::new();
    for _ in 0..rows.size().height {
        rows.read(1, &mut row)?;
    }
    Ok(rows.size())
}

fn count_on_two_threads(
    mut old: Rows,
    new: Rows,
    threshold: &Threshold,
) -> Result<Option<u64>, Unreadable> {
    let old_size = old.size();
    thread::scope(|scope| {
        // The same few buffers go round, and the thread ends when they stop coming back.
        let (give_back, spent) = mpsc::channel();
        let (hand_over, filled) = mpsc::channel();
        scope.spawn(move || {
            for mut band in vec![Vec::new(); BANDS].into_iter().chain(spent) {
                let read = old.read(BAND_ROWS, &mut band).map(|()| band);
                let has_failed = read.is_err();
                if hand_over.send(read).is_err() || has_failed {
                    break;
                }
            }
        });
        let next_old = move |band: &mut Vec<Rgba>| {
            let _ = give_back.send(std::mem::take(band));
            *band = filled.recv().unwrap_or(Err(DecodeError::Truncated))?;
            Ok(())
        };
        count_bands(old_size, next_old, new, BAND_ROWS, threshold)
    })
}

/// None if either picture turns out to have no alpha, which changes how its pixels count.
fn count_bands(
    old_size: Size,
    mut next_old: impl FnMut(&mut Vec<Rgba>) -> Result<(), DecodeError>,
    mut new: Rows,
    rows: u32,
    threshold: &Threshold,
) -> Result<Option<u64>, Unreadable> {
    let new_size = new.size();
    let size = canvas(old_size, new_size);
    let (mut old_band, mut new_band) = (Vec::new(), Vec::new());
    let mut marks = vec![0; words_for(size.width)];
    let mut pixels = 0;
    let (mut old_has_alpha, mut new_has_alpha) = (false, false);
    for top in (0..size.height).step_by(rows as usize) {
        new.read(rows, &mut new_band).map_err(Unreadable::New)?;
        next_old(&mut old_band).map_err(Unreadable::Old)?;
        old_has_alpha = old_has_alpha || has_alpha(&old_band);
        new_has_alpha = new_has_alpha || has_alpha(&new_band);
        let mut old_rows = old_band.chunks_exact(old_size.width as usize);
        let mut new_rows = new_band.chunks_exact(new_size.width as usize);
        for y in top..top + rows {
            let (old, new) = (old_rows.next(), new_rows.next());
            pixels += mark_row(
                old.unwrap_or_default(),
                new.unwrap_or_default(),
                y,
                threshold,
                &mut marks,
            );
        }
    }
    Ok((old_has_alpha && new_has_alpha).then_some(pixels))
}
