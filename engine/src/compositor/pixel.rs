//! A pixel of the stage: a palette index, or on a deeper stage a colour.

use std::cell::OnceCell;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::nearest::InverseTable;
use crate::movie::Palette;

pub type Rgb = [u8; 3];

/// A palette, with the way back from a colour to an index.
#[derive(Debug)]
pub struct Colours {
    pub palette: Palette,
    /// Few movies need it.
    inverse: OnceCell<InverseTable>,
}

impl Colours {
    pub fn new(palette: Palette) -> Self {
        Self {
            palette,
            inverse: OnceCell::new(),
        }
    }
}

/// White has no bit set and black has all, which is what the inks count on.
pub trait Pixel:
    Copy
    + Eq
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    const WHITE: Self;
    const BLACK: Self;

    fn of_index(index: u8, palette: &Palette) -> Self;
    fn of_colour(colour: Rgb, colours: &Colours) -> Self;
    fn colour(self, colours: &Colours) -> Rgb;
}

impl Pixel for u8 {
    const WHITE: Self = 0;
    const BLACK: Self = 255;

    fn of_index(index: u8, _: &Palette) -> Self {
        index
    }

    fn of_colour(colour: Rgb, colours: &Colours) -> Self {
        colours
            .inverse
            .get_or_init(|| InverseTable::new(&colours.palette))
            .index(colour)
    }

    fn colour(self, colours: &Colours) -> Rgb {
        colours.palette.colours()[usize::from(self)]
    }
}

/// The inverted channels. The spare byte repeats blue, so that it never tells two equal colours apart.
impl Pixel for u32 {
    const WHITE: Self = 0;
    const BLACK: Self = Self::MAX;

    fn of_index(index: u8, palette: &Palette) -> Self {
        packed(palette.colours()[usize::from(index)])
    }

    fn of_colour(colour: Rgb, _: &Colours) -> Self {
        packed(colour)
    }

    fn colour(self, _: &Colours) -> Rgb {
        let [red, green, blue, _] = (!self).to_le_bytes();
        [red, green, blue]
    }
}

fn packed([red, green, blue]: Rgb) -> u32 {
    !u32::from_le_bytes([red, green, blue, blue])
}
