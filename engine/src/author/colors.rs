//! Turning colors into palette indices.

use std::collections::HashMap;

use super::values::Rgb;

pub(super) const WHITE: Rgb = [255; 3];
pub(super) const BLACK: Rgb = [0; 3];

/// The palette that a movie and its linked movies are drawn in.
pub(super) struct Colors {
    entries: Vec<Rgb>,
    /// The next unused entry, if the palette is made from the colors as they come.
    next_free: Option<usize>,
    known: HashMap<Rgb, u8>,
}

/// A palette made from the movie's own colors has no room left.
#[derive(Debug, thiserror::Error)]
#[error(
    "the movie needs more than 256 colors; use fewer, or name a `palette` to map them to the nearest"
)]
pub(super) struct PaletteFull;

impl Colors {
    /// Starts with only white and black, where Director needs them.
    pub fn growing() -> Self {
        Self {
            next_free: Some(1),
            ..Self::fixed(framed(&[]))
        }
    }

    /// Takes 256 entries.
    pub fn fixed(entries: Vec<Rgb>) -> Self {
        Self {
            entries,
            next_free: None,
            known: HashMap::from([(WHITE, 0), (BLACK, 255)]),
        }
    }

    pub fn entries(&self) -> &[Rgb] {
        &self.entries
    }

    pub fn index(&mut self, color: Rgb) -> Result<u8, PaletteFull> {
        if let Some(&index) = self.known.get(&color) {
            return Ok(index);
        }
        let index = match &mut self.next_free {
            Some(255) => return Err(PaletteFull),
            Some(free) => {
                self.entries[*free] = color;
                std::mem::replace(free, *free + 1)
            }
            None => self.nearest(color),
        } as u8;
        self.known.insert(color, index);
        Ok(index)
    }

    fn nearest(&self, color: Rgb) -> usize {
        let distance = |entry: Rgb| -> u32 {
            let channels = entry.into_iter().zip(color);
            channels.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
        };
        (0..self.entries.len())
            .min_by_key(|&index| distance(self.entries[index]))
            .unwrap_or(0)
    }
}

/// A whole palette with `colors` from index 1 on: 0 is white, and the rest black.
pub(super) fn framed(colors: &[Rgb]) -> Vec<Rgb> {
    let mut entries = [&[WHITE], colors].concat();
    entries.resize(256, BLACK);
    entries
}
