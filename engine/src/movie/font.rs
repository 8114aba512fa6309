//! The embedded bitmap fonts, one of which stands in for each font that a movie names.
//! `fonts/LICENSE` has their copyright and terms.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::Platform;
use crate::format::{Reader, dictionary};

/// Each size in points, with its file among those of a family, and how many times that is enlarged.
const SIZES: [(u16, usize, i32); 10] = [
    (8, 0, 1),
    (10, 1, 1),
    (12, 2, 1),
    (14, 3, 1),
    (18, 4, 1),
    (24, 5, 1),
    (36, 4, 2),
    (48, 5, 2),
    (72, 5, 3),
    (96, 5, 4),
];

macro_rules! sizes {
    ($name:literal) => {
        sizes!($name: "08" "10" "12" "14" "18" "24")
    };
    ($name:literal: $($size:literal)*) => {
        [$(include_str!(concat!("../../fonts/", $name, $size, ".bdf"))),*]
    };
}

/// BDF files, by family and size.
const FILES: [[&str; 6]; 3] = [sizes!("helvR"), sizes!("timR"), sizes!("courR")];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Family {
    #[default]
    Sans,
    Serif,
    Fixed,
}

impl Family {
    pub fn named(font: &str) -> Self {
        const SERIF: [&str; 10] = [
            "times", "new york", "palatino", "bookman", "century", "garamond", "georgia", "roman",
            "ms serif", "antiqua",
        ];
        const FIXED: [&str; 6] = [
            "courier", "monaco", "mono", "terminal", "fixedsys", "console",
        ];
        let font = font.to_lowercase();
        let is_in = |words: &[&str]| words.iter().any(|word| font.contains(word));
        match () {
            () if is_in(&FIXED) => Self::Fixed,
            () if is_in(&SERIF) => Self::Serif,
            () => Self::Sans,
        }
    }

    /// The name of a font that it stands for.
    pub fn name(self) -> &'static str {
        ["Helvetica", "Times", "Courier"][self as usize]
    }
}

/// The fonts of a movie, by the numbers that its texts use. A damaged map only loses its names.
#[derive(Debug, Default)]
pub(super) struct Families(BTreeMap<u16, Family>);

impl Families {
    /// The `Fmap` chunk.
    pub fn read(bytes: &[u8], platform: Platform) -> Self {
        let fonts = dictionary("the font map", bytes)
            .unwrap_or_default()
            .into_iter();
        let family = |(name, [_, _, high, low]): (&[u8], [u8; 4])| {
            (
                u16::from_be_bytes([high, low]),
                Family::named(&platform.decode(name)),
            )
        };
        Self(fonts.map(family).collect())
    }

    /// The `VWFM` resource: a count, the numbers, and then the names.
    pub fn read_early(bytes: &[u8], platform: Platform) -> Self {
        let mut numbers = Reader::new("the font map", bytes);
        let count = usize::from(numbers.u16().unwrap_or(0));
        let mut names = numbers.at(2 + 2 * count);
        let family = |_| {
            Some((
                numbers.u16().ok()?,
                Family::named(&platform.decode(names.counted().ok()?)),
            ))
        };
        Self((0..count).map_while(family).collect())
    }

    /// A number that is not in the map is one of the Mac's standard fonts.
    pub fn of(&self, number: u16) -> Family {
        self.0.get(&number).copied().unwrap_or(match number {
            2 | 14 | 16 | 20 | 34 => Family::Serif,
            4 | 22 => Family::Fixed,
            _ => Family::Sans,
        })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Glyph {
    pub advance: i32,
    /// The set pixels: right of the pen, and down from the baseline.
    pub dots: Vec<(i32, i32)>,
}

#[derive(Debug)]
pub struct Font {
    pub ascent: i32,
    pub descent: i32,
    /// By Latin-1 code. The first is the box that stands for a missing character.
    glyphs: Vec<Option<Glyph>>,
}

impl Font {
    /// The nearest size that there is. Size 0 means the default, 12.
    pub fn sized(family: Family, points: u16) -> &'static Self {
        static FONTS: [[OnceLock<Font>; SIZES.len()]; 3] =
            [const { [const { OnceLock::new() }; SIZES.len()] }; 3];
        let points = if points == 0 { 12 } else { points };
        let nearest = (0..SIZES.len())
            .min_by_key(|&index| SIZES[index].0.abs_diff(points))
            .unwrap_or(0);
        let (_, file, times) = SIZES[nearest];
        FONTS[family as usize][nearest]
            .get_or_init(|| Self::parse(FILES[family as usize][file]).enlarged(times))
    }

    fn enlarged(mut self, times: i32) -> Self {
        (self.ascent, self.descent) = (self.ascent * times, self.descent * times);
        for glyph in self.glyphs.iter_mut().flatten() {
            let square = |&(x, y): &(i32, i32)| {
                (0..times * times).map(move |it| (x * times + it % times, y * times + it / times))
            };
            (glyph.advance, glyph.dots) = (
                glyph.advance * times,
                glyph.dots.iter().flat_map(square).collect(),
            );
        }
        self
    }

    pub fn glyph(&self, character: char) -> &Glyph {
        static BLANK: Glyph = Glyph {
            advance: 0,
            dots: Vec::new(),
        };
        let plain = match character {
            '‘' | '’' => '\'',
            '“' | '”' => '"',
            '–' | '—' => '-',
            '•' => '·',
            '\t' => ' ',
            control if control.is_control() => return &BLANK,
            other => other,
        };
        let glyph = |code: usize| self.glyphs.get(code)?.as_ref();
        glyph(plain as usize).or_else(|| glyph(0)).unwrap_or(&BLANK)
    }

    fn parse(bdf: &str) -> Self {
        let mut font = Self {
            ascent: 0,
            descent: 0,
            glyphs: vec![None; 256],
        };
        let (mut code, mut glyph, mut frame) = (0, Glyph::default(), [0; 4]);
        let mut lines = bdf.lines();
        while let Some(line) = lines.next() {
            let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
            let mut numbers = rest.split(' ').map(|number| number.parse().unwrap_or(0));
            let mut number = || numbers.next().unwrap_or(0);
            match keyword {
                "FONT_ASCENT" => font.ascent = number(),
                "FONT_DESCENT" => font.descent = number(),
                "ENCODING" => code = number() as usize,
                "DWIDTH" => glyph.advance = number(),
                "BBX" => frame = std::array::from_fn(|_| number()),
                "BITMAP" => {
                    let [width, height, left, bottom] = frame;
                    for (y, row) in (-height - bottom..-bottom).zip(lines.by_ref()) {
                        let bits =
                            u32::from_str_radix(row, 16).unwrap_or(0) << (32 - 4 * row.len());
                        let set = (0..width).filter(|x| bits << x >> 31 == 1);
                        glyph.dots.extend(set.map(|x| (left + x, y)));
                    }
                    font.glyphs[code] = Some(std::mem::take(&mut glyph));
                }
                _ => {}
            }
        }
        font
    }
}
