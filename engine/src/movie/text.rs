//! Fields and buttons, and how their text breaks into lines.

use std::cell::OnceCell;
use std::ops::Range;

use super::cast::Reading;
use super::check_size;
use super::font::{Family, Font};
use crate::format::{FormatError, Reader, Result};
use crate::geometry::{Point, Rect};
use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// The look of a run of characters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Style {
    pub family: Family,
    pub size: u16,
    /// 0 takes the font's own.
    pub line_height: u16,
    pub ascent: u16,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub colour: [u8; 3],
}

impl Style {
    pub fn font(&self) -> &'static Font {
        Font::sized(self.family, self.size)
    }

    /// Bold is the plain glyph struck twice, so it is a pixel wider.
    pub fn advance(&self, character: char) -> i32 {
        self.font().glyph(character).advance + i32::from(self.bold)
    }

    /// The height of a line, and the baseline's distance from its top.
    fn metrics(&self) -> (i32, i32) {
        let font = self.font();
        let stored = |value: u16, own: i32| {
            if value == 0 {
                own
            } else {
                i32::from(value).min(limits::SIDE)
            }
        };
        (
            stored(self.line_height, font.ascent + font.descent),
            stored(self.ascent, font.ascent),
        )
    }
}

/// One line as it is drawn, placed from the top left of the text.
#[derive(Debug, Clone)]
pub struct Line {
    pub characters: Range<usize>,
    pub left: i32,
    pub baseline: i32,
    pub bottom: i32,
}

/// A field or a button.
#[derive(Debug, Clone)]
pub struct TextBox {
    pub text: Vec<char>,
    /// Where each style starts; never empty.
    pub runs: Vec<(usize, Style)>,
    pub width: i32,
    /// `None` when the box grows to fit its text.
    pub fixed_height: Option<i32>,
    pub border: i32,
    pub gutter: i32,
    pub shadow: i32,
    pub align: Align,
    pub background: [u8; 3],
    /// A palette index that Lingo has put in place of the runs' colours.
    pub fore: Option<u8>,
    pub wrap: bool,
    pub editable: bool,
    pub button: bool,
    pub hilite: bool,
    lines: OnceCell<Vec<Line>>,
}

impl TextBox {
    pub(super) fn read(
        mut data: Reader,
        styled: &[u8],
        button: bool,
        reading: &Reading,
    ) -> Result<Self> {
        let [border, gutter, shadow, kind] = data.array()?;
        let (align, background, _scroll, rect) =
            (data.i16()?, data.colour()?, data.u16()?, data.rect()?);
        // The records of Director 2 may end before these.
        let (most_height, [_text_shadow, flags]) =
            (data.u16().unwrap_or(0), data.array().unwrap_or([0; 2]));
        check_size("its text box", Rect::sized(rect.width(), 0))?;

        let mut chunk = Reader::new("its STXT chunk", styled);
        let (start, length) = (chunk.size()?, chunk.size()?);
        if length > limits::FIELD_CHARACTERS {
            return Err(FormatError::TooLarge(format!(
                "its text has over {} characters",
                limits::FIELD_CHARACTERS
            )));
        }
        let mut chunk = chunk.at(start);
        let text = reading
            .config
            .platform
            .decode(chunk.take(length)?)
            .chars()
            .collect();
        let mut runs = Vec::new();
        for _ in 0..chunk.u16()? {
            let (start, line_height, ascent, font) =
                (chunk.size()?, chunk.u16()?, chunk.u16()?, chunk.u16()?);
            let ([face, _], size, colour) = (chunk.array()?, chunk.u16()?, chunk.colour()?);
            let (bold, italic, underline) = (face & 1 != 0, face & 2 != 0, face & 4 != 0);
            runs.push((
                start,
                Style {
                    family: reading.families.of(font),
                    size,
                    line_height,
                    ascent,
                    bold,
                    italic,
                    underline,
                    colour,
                },
            ));
        }
        runs.sort_by_key(|run| run.0);
        if runs.is_empty() {
            runs.push((0, Style::default()));
        }
        let fixed_height = if most_height > 0 {
            most_height.into()
        } else {
            rect.height()
        };
        Ok(Self {
            text,
            runs,
            width: rect.width(),
            fixed_height: (kind != 0).then_some(fixed_height),
            border: if button { 1 } else { border.into() },
            gutter: if button { 1 } else { gutter.into() },
            shadow: shadow.into(),
            align: match align {
                1 => Align::Centre,
                -1 => Align::Right,
                _ => Align::Left,
            },
            background,
            fore: None,
            wrap: flags & 4 == 0,
            editable: flags & 1 != 0,
            button,
            hilite: false,
            lines: OnceCell::new(),
        })
    }

    /// A copy with a change made to it, whose lines are broken anew.
    pub fn edited(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut copy = Self {
            text: self.text.clone(),
            runs: self.runs.clone(),
            lines: OnceCell::new(),
            ..*self
        };
        change(&mut copy);
        copy
    }

    /// The most memory that it takes, which is when every character has a line of its own.
    pub fn bytes(&self) -> usize {
        size_of_val(self.runs.as_slice())
            + self.text.len() * (size_of::<char>() + size_of::<Line>())
    }

    pub fn style(&self, character: usize) -> &Style {
        let after = self.runs.partition_point(|run| run.0 <= character);
        &self.runs[after.saturating_sub(1)].1
    }

    /// The height of all the text, whether or not the box shows it.
    pub fn text_height(&self) -> i32 {
        self.lines().last().map_or(0, |line| line.bottom)
    }

    /// The box with its border, gutter and shadow, which lie outside the member's own width.
    pub fn outer(&self) -> Rect {
        let height = self
            .fixed_height
            .unwrap_or_else(|| self.text_height())
            .min(limits::SIDE);
        let edges = 2 * self.border + self.shadow;
        Rect::sized(
            self.width + 2 * self.gutter + edges,
            height + self.gutter + edges,
        )
    }

    /// Where the text starts in [`Self::outer`].
    pub fn origin(&self) -> Point {
        Point::new(self.border + self.gutter, self.border + self.gutter / 2)
    }

    /// The left end of a character's baseline. One past the last gives the end of the text.
    pub fn place_of(&self, character: usize) -> Point {
        let lines = self.lines();
        let line = &lines[lines
            .partition_point(|line| line.characters.start <= character)
            .saturating_sub(1)];
        let before = line.characters.start..character.min(line.characters.end);
        Point::new(
            line.left.saturating_add(self.span_width(before)),
            line.baseline,
        )
    }

    /// At least one line, even for no text.
    pub fn lines(&self) -> &[Line] {
        self.lines.get_or_init(|| {
            let (mut lines, mut start, mut top) = (Vec::new(), Some(0), 0i32);
            while let Some(first) = start {
                let (end, next) = self.break_line(first);
                let metrics = (first..end.max(first + 1)).map(|index| self.style(index).metrics());
                let (height, ascent) =
                    metrics.fold((0, 0), |most, own| (own.0.max(most.0), own.1.max(most.1)));
                let spare = self.width - self.span_width(first..end);
                let left = match self.align {
                    Align::Left => 0,
                    Align::Centre => spare / 2,
                    Align::Right => spare,
                };
                let bottom = top.saturating_add(height);
                lines.push(Line {
                    characters: first..end,
                    left,
                    baseline: top.saturating_add(ascent),
                    bottom,
                });
                (start, top) = (next, bottom);
            }
            lines
        })
    }

    fn span_width(&self, characters: Range<usize>) -> i32 {
        characters.fold(0, |width, index| {
            width.saturating_add(self.style(index).advance(self.text[index]))
        })
    }

    /// Where the line that begins at `start` ends, and where the next one begins.
    fn break_line(&self, start: usize) -> (usize, Option<usize>) {
        let (mut width, mut last_space) = (0i32, None);
        for (index, &character) in self.text.iter().enumerate().skip(start) {
            if character == '\r' {
                return (index, Some(index + 1));
            }
            width = width.saturating_add(self.style(index).advance(character));
            // Text that exactly fills the width still fits, and spaces may hang over the edge.
            let overflows = width > self.width;
            if character == ' ' {
                last_space = Some(index);
            } else if self.wrap && overflows && index > start {
                return last_space.map_or((index, Some(index)), |space| (space, Some(space + 1)));
            }
        }
        (self.text.len(), None)
    }
}
