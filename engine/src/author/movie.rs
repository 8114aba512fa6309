//! A movie that has been checked: numbers in place of names, and indices in place of colors.

use super::picture::Bitmap;
use super::values::{Align, Frames, Platform, Point, Rgb, Shape, Size, Version};
use crate::movie::Ink;

/// A member's place in the cast, from 1.
pub(super) type MemberNumber = u16;

pub(super) struct Movie {
    pub file_name: String,
    pub version: Version,
    pub platform: Platform,
    pub stage: Size,
    pub background: u8,
    pub palette: PaletteChoice,
    pub tempo: u8,
    /// Slot 0 is member 1.
    pub cast: Vec<Option<Member>>,
    pub score: Score,
    pub linked: Vec<Movie>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PaletteChoice {
    Mac,
    Windows,
    Member(MemberNumber),
}

pub(super) struct Member {
    pub name: Vec<u8>,
    /// Lingo source; empty for none.
    pub script: Vec<u8>,
    pub body: Body,
}

pub(super) enum Body {
    Bitmap {
        bitmap: Bitmap,
        anchor: Point,
    },
    Shape {
        shape: Shape,
        size: Size,
        filled: bool,
        line: u8,
    },
    Text(Text),
    Button(Text),
    Palette(Vec<Rgb>),
    /// The colors that the movie turned out to need, known only when all of it has been read.
    MoviePalette,
    FilmLoop {
        corner: Point,
        size: Size,
        score: Score,
        repeat: bool,
    },
    Movie {
        file_name: Vec<u8>,
        size: Size,
        run_scripts: bool,
        repeat: bool,
    },
    Script(ScriptKind),
}

impl Body {
    /// The size on the stage, and where the sprite's position lies within it. `None` for what
    /// cannot be a sprite.
    pub fn extent(&self) -> Option<(Size, Point)> {
        match self {
            Self::Bitmap { bitmap, anchor } => Some((bitmap.size, *anchor)),
            Self::Shape { size, .. }
            | Self::Text(Text { size, .. })
            | Self::Button(Text { size, .. }) => Some((*size, Point::default())),
            Self::FilmLoop { size, .. } | Self::Movie { size, .. } => {
                let (x, y) = (size.width / 2, size.height / 2);
                Some((*size, Point { x, y }))
            }
            Self::Palette(_) | Self::MoviePalette | Self::Script(_) => None,
        }
    }
}

pub(super) struct Text {
    pub text: Vec<u8>,
    pub size: Size,
    pub align: Align,
    pub border: u8,
    pub editable: bool,
    pub font_size: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ScriptKind {
    Score,
    Movie,
    Parent,
}

#[derive(Default)]
pub(super) struct Score {
    pub length: u16,
    pub sprites: Vec<Sprite>,
    pub scripts: Vec<(Frames, MemberNumber)>,
    pub palettes: Vec<(Frames, PaletteChoice)>,
    pub tempos: Vec<(Frames, u8)>,
    /// In the order of their frames.
    pub labels: Vec<(u16, Vec<u8>)>,
}

/// One span of one channel.
pub(super) struct Sprite {
    pub channel: u16,
    pub frames: Frames,
    /// Shown in turn, one a frame.
    pub cels: Vec<Cel>,
    pub from: Point,
    pub to: Point,
    pub stretched: bool,
    pub ink: Ink,
    pub blend: Option<u8>,
    pub color: u8,
    pub background: u8,
    pub scripts: Vec<MemberNumber>,
    pub movable: bool,
    pub trails: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Cel {
    pub member: MemberNumber,
    pub size: Size,
    /// From the top left to the sprite's position. Stretching can take it beyond 16 bits.
    pub anchor: (i32, i32),
    /// A shape's line width, which the score repeats.
    pub line: u8,
}

impl Sprite {
    /// What the sprite shows in one of its frames, and where.
    pub fn pose(&self, frame: u16) -> (Cel, Point) {
        let step = i32::from(frame - self.frames.first);
        let steps = i32::from(self.frames.last - self.frames.first).max(1);
        let along = |from: i16, to: i16| from + (i32::from(to - from) * step / steps) as i16;
        let position = Point {
            x: along(self.from.x, self.to.x),
            y: along(self.from.y, self.to.y),
        };
        (self.cels[step as usize % self.cels.len()], position)
    }
}
