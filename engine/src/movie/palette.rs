//! Palettes: those built into Director, and those in a cast.

use super::MemberId;

/// How a movie names a palette.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PaletteId {
    /// By the score's number: -1 is the Mac system palette and -101 that of Windows.
    BuiltIn(i16),
    Member(MemberId),
}

impl PaletteId {
    pub const RAINBOW: Self = Self::BuiltIn(-2);

    /// The number of a built-in palette that Lingo names.
    pub fn number_of(name: &str) -> Option<i16> {
        match name.to_lowercase().replace([' ', '-'], "").as_str() {
            "system" | "systemmac" => Some(-1),
            "rainbow" => Some(-2),
            "grayscale" => Some(-3),
            "systemwin" => Some(-101),
            _ => None,
        }
    }

    /// Outside the score, the built-in palettes are numbered one higher.
    pub fn outside_score(library: u16, number: i16) -> Self {
        Self::new(
            library,
            if number > 0 {
                number
            } else {
                number.saturating_sub(1)
            },
        )
    }

    pub fn new(library: u16, number: i16) -> Self {
        match number {
            1.. => Self::Member(MemberId::new(library, number as u16)),
            _ => Self::BuiltIn(number),
        }
    }
}

/// The colours of the 256 indices. Index 0 is white and 255 black in the built-in ones.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Palette([[u8; 3]; 256]);

/// The entries of the Windows palette that do not come from the Mac's: index, then colour, as
/// found in the screenshots that Director 4 for Windows takes.
#[rustfmt::skip]
const WINDOWS: [(usize, u32); 41] = [
    (1, 0x00FFFF), (2, 0xFF00FF), (3, 0x0000FF), (4, 0xFFFF00), (5, 0x00FF00), (6, 0xFF0000),
    (7, 0x808080), (8, 0xA0A0A4), (9, 0xFFFBF0), (10, 0x333333), (11, 0x996600), (12, 0x336633),
    (13, 0x003399), (14, 0xCC00FF), (15, 0x880000), (16, 0xFFCC66), (17, 0xFF99CC), (18, 0xDDDDDD),
    (19, 0xFF9900), (66, 0xD408FF), (95, 0xA16600), (166, 0x336E33), (172, 0x33333B),
    (204, 0x0033A1), (215, 0x900000), (239, 0x222230), (240, 0xFF9999), (241, 0xFFCCFF),
    (242, 0x99D4FF), (243, 0x99D499), (244, 0xFFFF99), (245, 0xF0F0F0), (246, 0xA4C8F0),
    (247, 0xC0DCC0), (248, 0xC0C0C0), (249, 0x00BFBF), (250, 0xBF00BF), (251, 0x0000BF),
    (252, 0xBFBF00), (253, 0x00BF00), (254, 0xBF0000),
];

impl Palette {
    /// The Mac system palette: a cube of six levels, then ramps of red, green, blue and grey.
    pub fn mac() -> Self {
        const RAMP: [u8; 10] = [0xEE, 0xDD, 0xBB, 0xAA, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11];
        Self(std::array::from_fn(|index| match index {
            ..215 => [index / 36, index / 6 % 6, index % 6].map(|level| 255 - 51 * level as u8),
            255 => [0; 3],
            _ => {
                let (ramp, level) = ((index - 215) / 10, RAMP[(index - 215) % 10]);
                std::array::from_fn(|channel| {
                    if ramp == channel || ramp == 3 {
                        level
                    } else {
                        0
                    }
                })
            }
        }))
    }

    /// The Windows system palette.
    pub fn windows() -> Self {
        let mac = Self::mac().0;
        // The Mac's colours keep their order, less the 0xBB of each ramp and a few of the cube's
        // that Windows has among its own twenty.
        const MOVED: [usize; 8] = [30, 35, 180, 185, 210, 217, 227, 237];
        let mut colours = mac;
        let kept = (18..245).filter(|index| !MOVED.contains(index));
        for (slot, index) in colours[20..].iter_mut().zip(kept) {
            *slot = mac[index];
        }
        for (index, colour) in WINDOWS {
            let [_, red, green, blue] = colour.to_be_bytes();
            colours[index] = [red, green, blue];
        }
        Self(colours)
    }

    pub fn colours(&self) -> &[[u8; 3]; 256] {
        &self.0
    }

    /// A built-in palette by the score's number, if the player has it.
    pub(crate) fn built_in(number: i16) -> Option<Self> {
        match number {
            -1 => Some(Self::mac()),
            -2 => Some(Self::rainbow()),
            -3 => Some(Self(std::array::from_fn(|index| [255 - index as u8; 3]))),
            -101 | -102 => Some(Self::windows()),
            _ => None,
        }
    }

    /// A wheel of hues. It stands in for Director's Rainbow, whose exact colours we do not have.
    fn rainbow() -> Self {
        Self(std::array::from_fn(|index| match index {
            0 => [255; 3],
            255 => [0; 3],
            _ => [0, 4, 2].map(|sector| {
                let hue = (index as i32 * 6 + sector * 255) % (6 * 255);
                ((hue - 3 * 255).abs() - 255).clamp(0, 255) as u8
            }),
        }))
    }

    pub(crate) fn filled(colour: [u8; 3]) -> Self {
        Self([colour; 256])
    }

    /// `step` of `steps` on the way to another palette.
    pub(crate) fn towards(&self, other: &Self, step: u32, steps: u32) -> Self {
        let step = step.min(steps);
        let mix = |from: u8, to: u8| {
            ((u32::from(from) * (steps - step) + u32::from(to) * step) / steps) as u8
        };
        Self(std::array::from_fn(|index| {
            std::array::from_fn(|channel| mix(self.0[index][channel], other.0[index][channel]))
        }))
    }

    /// With the colours from one index to another moved up by `step` places, in a ring.
    pub(crate) fn cycled(&self, [first, last]: [u8; 2], step: u32) -> Self {
        let mut colours = self.0;
        let ring = &mut colours[usize::from(first.min(last))..=usize::from(first.max(last))];
        ring.rotate_right(step as usize % ring.len());
        Self(colours)
    }

    /// Reads a CLUT chunk. Indices past the end of a short one are black. Director 2 may store a
    /// Mac colour table, which has a header, and an index before each colour.
    pub(super) fn read(bytes: &[u8]) -> Self {
        let is_table = matches!(bytes, [_, _, _, _, _, _, 0, last, rest @ ..] if rest.len() == 8 * (usize::from(*last) + 1) && bytes.len() != 6 * 256);
        let (entries, size) = if is_table {
            (&bytes[8..], 8)
        } else {
            (bytes, 6)
        };
        let mut colours = [[0; 3]; 256];
        for (colour, entry) in colours.iter_mut().zip(entries.chunks_exact(size)) {
            *colour = [6, 4, 2].map(|back| entry[size - back]);
        }
        Self(colours)
    }
}
