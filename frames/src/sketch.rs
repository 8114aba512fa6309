//! Pictures reduced so far that a cursor or an animation does not make another of them.

use crate::Picture;

const COLUMNS: usize = 16;
const ROWS: usize = 12;
/// A tile is sampled at about so many places along each side.
const SAMPLES: usize = 10;
/// Two tiles are alike while no channel's mean is further apart.
const TOLERANCE: u8 = 24;

/// The mean colour of each of a picture's 16 × 12 tiles.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sketch([[u8; 3]; Self::TILES]);

impl Sketch {
    pub const TILES: usize = COLUMNS * ROWS;

    pub fn of(picture: &Picture) -> Self {
        let (width, height) = (
            picture.size().width as usize,
            picture.size().height as usize,
        );
        let places = |tile: usize, tiles: usize, whole: usize| {
            (0..SAMPLES).map(move |sample| (tile * SAMPLES + sample) * whole / (tiles * SAMPLES))
        };
        Self(std::array::from_fn(|tile| {
            let mut sums = [0; 3];
            for y in places(tile / COLUMNS, ROWS, height) {
                for x in places(tile % COLUMNS, COLUMNS, width) {
                    let pixel = picture.pixels().get(y * width + x).unwrap_or(&[0; 4]);
                    (0..3).for_each(|channel| sums[channel] += usize::from(pixel[channel]));
                }
            }
            sums.map(|sum| (sum / (SAMPLES * SAMPLES)) as u8)
        }))
    }

    /// Whether at most so many tiles differ.
    pub fn is_near(&self, other: &Self, tiles: usize) -> bool {
        let differs = |(one, other): &(&[u8; 3], &[u8; 3])| {
            (0..3).any(|channel| one[channel].abs_diff(other[channel]) > TOLERANCE)
        };
        (self.0.iter().zip(&other.0).filter(differs).nth(tiles)).is_none()
    }

    /// The first of some others that is near.
    pub fn find_among(&self, others: &[Self], tiles: usize) -> Option<usize> {
        others.iter().position(|other| self.is_near(other, tiles))
    }
}
