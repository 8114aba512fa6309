//! A sound track, and the text that it is stored as: a line for each window, and in it a character
//! for each level. `!` is silence, and each character after it is a decibel more.

use std::fmt;

pub const WINDOW_MILLIS: u32 = 100;
/// A third of an octave each, from 80 Hz to 16 kHz.
pub(crate) const BANDS: usize = 23;
/// The left channel, the right one, and then the bands.
pub(crate) const LEVELS: usize = 2 + BANDS;
/// The level of the loudest sound that samples can hold.
pub(crate) const FULL_SCALE: u8 = 90;

const SILENCE: u8 = b'!';

/// Decibels above what counts as silence.
pub(crate) type Window = [u8; LEVELS];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Track(pub(crate) Vec<Window>);

impl Track {
    /// None if it is not what `to_string` gives.
    pub fn parse(text: &str) -> Option<Self> {
        let window = |line: &str| {
            let levels: Window = line.as_bytes().try_into().ok()?;
            let is_level = |byte: &u8| (SILENCE..=SILENCE + FULL_SCALE).contains(byte);
            (levels.iter().all(is_level)).then(|| levels.map(|byte| byte - SILENCE))
        };
        text.lines().map(window).collect::<Option<_>>().map(Self)
    }

    pub fn millis(&self) -> u32 {
        (self.0.len() as u32).saturating_mul(WINDOW_MILLIS)
    }

    /// For each window, the louder side in decibels above silence. Full scale is 90.
    pub fn loudness(&self) -> Vec<u8> {
        self.0
            .iter()
            .map(|window| window[0].max(window[1]))
            .collect()
    }

    /// Adds what a longer track has past this one's end.
    pub fn continue_with(&mut self, longer: &Self) {
        self.0.extend(longer.0.iter().skip(self.0.len()));
    }
}

impl fmt::Display for Track {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|window| {
            let line = window.map(|level| level + SILENCE);
            writeln!(f, "{}", str::from_utf8(&line).map_err(|_| fmt::Error)?)
        })
    }
}
