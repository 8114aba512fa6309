//! The embedded bitmap font, which stands in for every font that a movie names.
//! `fonts/LICENSE` has its copyright and terms.

use std::sync::OnceLock;

/// Each size in points, as a BDF file.
const FILES: [(u16, &str); 6] = [
    (8, include_str!("../../fonts/helvR08.bdf")),
    (10, include_str!("../../fonts/helvR10.bdf")),
    (12, include_str!("../../fonts/helvR12.bdf")),
    (14, include_str!("../../fonts/helvR14.bdf")),
    (18, include_str!("../../fonts/helvR18.bdf")),
    (24, include_str!("../../fonts/helvR24.bdf")),
];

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
    pub fn sized(points: u16) -> &'static Self {
        static FONTS: [OnceLock<Font>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
        let points = if points == 0 { 12 } else { points };
        let nearest = (0..FILES.len())
            .min_by_key(|&index| FILES[index].0.abs_diff(points))
            .unwrap_or(0);
        FONTS[nearest].get_or_init(|| Self::parse(FILES[nearest].1))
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
