//! Where two tracks differ to the ear.

use std::ops::Range;

use crate::track::{FULL_SCALE, LEVELS, Track, WINDOW_MILLIS, Window};

/// Anything quieter is as good as silent.
const AUDIBLE: u8 = FULL_SCALE - 60;
/// A band this far below a window's loudest is hidden by it.
const HIDDEN: u8 = 15;
/// A sound may start a window sooner or later, as it does when a mixer's buffer has another size.
const SLACK: usize = 1;
/// How many decibels a window's loudness, and one of its bands, may be off.
const LOUDNESS_TOLERANCE: u8 = 4;
const BAND_TOLERANCE: u8 = 9;
/// How many decibels under the other track a gap is.
const GAP_DEPTH: u8 = 10;
/// Over so many windows, the loudness may be off by much less.
const LONG_RUN: usize = 50;
const LONG_RUN_TOLERANCE: f32 = 1.5;
/// Differences that are fewer windows apart are one.
const MAX_GAP: usize = 20;

/// How the new track sounds beside the old.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    Silent,
    /// It sounds where the old one was silent.
    Added,
    /// By so many decibels, which may be fewer than none.
    Louder(i8),
    /// One side alone is louder or quieter.
    Balance,
    Other,
}

/// A time in which two tracks differ.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    pub millis: Range<u32>,
    pub kind: Kind,
}

fn loudness(window: &Window) -> u8 {
    window[0].max(window[1])
}

/// Whether a window has something that none of the other track's, around that time, comes near.
fn stands_out(window: &Window, around: &[Window]) -> bool {
    let loudest_band = window[2..]
        .iter()
        .max()
        .map_or(0, |&it| it.saturating_sub(HIDDEN));
    (0..LEVELS).any(|level| {
        let theirs = around.iter().map(|it| it[level]).max().unwrap_or(0);
        match level {
            0 | 1 => window[level] > AUDIBLE.max(theirs + LOUDNESS_TOLERANCE),
            _ => window[level] > AUDIBLE.max(loudest_band).max(theirs + BAND_TOLERANCE),
        }
    })
}

/// Whether one track falls silent for a moment where the other goes on. A short gap that lies
/// across two windows is deep in neither, so the time around it must have lost loudness too.
fn is_gap(
    one: &[Window],
    other: &[Window],
    at: usize,
    widened: impl Fn(Range<usize>) -> Range<usize>,
) -> bool {
    let around = widened(at..at + 1);
    (0..2).any(|channel| {
        let least = other[around.clone()]
            .iter()
            .map(|it| it[channel])
            .min()
            .unwrap_or(0);
        let mean = |track: &[Window], at: usize| mean_level(&track[widened(at..at + 1)], channel);
        least > AUDIBLE.max(one[at][channel] + GAP_DEPTH)
            && around
                .clone()
                .all(|near| mean(other, near) > mean(one, at) + f32::from(LOUDNESS_TOLERANCE))
    })
}

/// The loudness of one channel over some windows.
fn mean_level(windows: &[Window], channel: usize) -> f32 {
    let power = |window: &Window| 10_f32.powf(f32::from(window[channel]) / 10.0);
    10.0 * (windows.iter().map(power).sum::<f32>() / windows.len() as f32).log10()
}

/// Compares two tracks as far as both go, but for the times that `is_masked` covers.
pub fn compare(old: &Track, new: &Track, is_masked: impl Fn(Range<u32>) -> bool) -> Vec<Span> {
    let length = old.0.len().min(new.0.len());
    let millis = |windows: Range<usize>| {
        windows.start as u32 * WINDOW_MILLIS..windows.end as u32 * WINDOW_MILLIS
    };
    let widened = |windows: Range<usize>| {
        windows.start.saturating_sub(SLACK)..length.min(windows.end + SLACK)
    };
    let (old, mut new) = (&old.0[..length], new.0[..length].to_vec());
    for at in (0..length).filter(|&at| is_masked(millis(at..at + 1))) {
        new[at] = old[at];
    }
    let is_off = |at: usize| {
        let around = widened(at..at + 1);
        [(old, &new[..]), (&new[..], old)]
            .into_iter()
            .any(|(one, other)| {
                stands_out(&one[at], &other[around.clone()]) || is_gap(one, other, at, widened)
            })
    };
    let mut differs: Vec<bool> = (0..length).map(is_off).collect();
    for start in (0..length).step_by(LONG_RUN) {
        let run = start..length.min(start + LONG_RUN);
        let wide = widened(run.clone());
        let widening = 10.0 * (wide.len() as f32 / run.len() as f32).log10();
        let is_louder = |one: &[Window], other: &[Window], channel| {
            let most = mean_level(&other[wide.clone()], channel) + widening + LONG_RUN_TOLERANCE;
            mean_level(&one[run.clone()], channel) > most.max(AUDIBLE.into())
        };
        let is_off = |channel| is_louder(old, &new, channel) || is_louder(&new, old, channel);
        if !differs[run.clone()].contains(&true) && (is_off(0) || is_off(1)) {
            run.for_each(|at| differs[at] = old[at][..2] != new[at][..2]);
        }
    }
    let mut spans: Vec<Range<usize>> = Vec::new();
    for at in (0..length).filter(|&at| differs[at]) {
        match spans.last_mut() {
            Some(last) if at - last.end < MAX_GAP => last.end = at + 1,
            _ => spans.push(at..at + 1),
        }
    }
    let describe = |windows: Range<usize>| Span {
        kind: kind(&old[windows.clone()], &new[windows.clone()]),
        millis: millis(windows),
    };
    spans.into_iter().map(describe).collect()
}

fn kind(old: &[Window], new: &[Window]) -> Kind {
    let is_silent = |windows: &[Window]| windows.iter().all(|it| loudness(it) <= AUDIBLE);
    let [left, right] = [0, 1].map(|channel| mean_level(new, channel) - mean_level(old, channel));
    let gain = ((left + right) / 2.0).round();
    let is_only_gain = |(old, new): &(&Window, &Window)| {
        let is_near =
            |level: usize| (f32::from(new[level]) - f32::from(old[level]) - gain).abs() <= 3.0;
        let loudest_band = (2..LEVELS).max_by_key(|&band| old[band]).unwrap_or(2);
        loudness(old) <= AUDIBLE || is_near(0) && is_near(loudest_band)
    };
    if is_silent(new) {
        Kind::Silent
    } else if is_silent(old) {
        Kind::Added
    } else if (left - right).abs() > 3.0 {
        Kind::Balance
    } else if gain.abs() >= 2.0
        && old.iter().zip(new).filter(is_only_gain).count() * 10 >= old.len() * 9
    {
        Kind::Louder(gain as i8)
    } else {
        Kind::Other
    }
}
