//! Cast members.

use std::rc::Rc;

use super::{Bitmap, Bytecode, Palette, Score, Sound, TextBox, Transition};
use crate::geometry::{Point, Rect};

/// A slot in a cast. Number 0 stands for no member.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberId {
    pub library: u16,
    pub number: u16,
}

impl MemberId {
    /// The cast that the player makes of the scripts in a score of Director 2 or 3.
    pub const SCORE_SCRIPTS: u16 = 2;
    /// The cast that it makes of the shapes that are drawn in a score.
    pub const SCORE_SHAPES: u16 = 3;

    /// Library 0, and the -1 of a film loop's own cast, both mean the first.
    pub fn new(library: u16, number: u16) -> Self {
        match (library, number) {
            (_, 0) => Self::default(),
            (0 | u16::MAX, _) => Self { library: 1, number },
            _ => Self { library, number },
        }
    }

    /// From Lingo's one number for both, in which the first cast's members keep their own.
    pub fn from_number(number: i32) -> Self {
        let number = number.max(0);
        Self::new((number >> 16) as u16, number as u16)
    }

    pub fn to_number(self) -> i32 {
        let library = if self.library > 1 { self.library } else { 0 };
        i32::from(library) << 16 | i32::from(self.number)
    }
}

#[derive(Debug, Clone)]
pub struct Member {
    pub name: String,
    /// Lingo source; empty when there is none.
    pub script: String,
    pub code: Option<Rc<Bytecode>>,
    /// The file of a linked picture, sound or movie.
    pub file: String,
    /// Whether it is inverted while it is pressed.
    pub auto_hilite: bool,
    /// What the player leaves out of it, to be said when it is used.
    pub flaw: Option<String>,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub enum Content {
    Bitmap(Rc<Bitmap>),
    FilmLoop(Reel, Rc<Score>),
    Text(Rc<TextBox>),
    Palette(Rc<Palette>),
    Shape(Shape),
    Movie(Reel),
    Script(ScriptKind),
    /// `None` for one that is linked or cannot be played.
    Sound(Option<Rc<Sound>>),
    Transition(Option<Transition>),
    /// A kind that the player does not draw or play, under Lingo's name for it.
    Other(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScriptKind {
    Score,
    Movie,
    Parent,
}

/// What film loops and movie cast members have in common.
#[derive(Debug, Clone, Copy)]
pub struct Reel {
    pub rect: Rect,
    pub looping: bool,
    /// Whether a movie cast member runs its Lingo.
    pub scripts: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub kind: ShapeKind,
    pub rect: Rect,
    pub solid: bool,
    pub filled: bool,
    pub line: i32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShapeKind {
    Rect,
    RoundRect,
    Oval,
    FallingLine,
    RisingLine,
}

impl Member {
    pub fn of(content: Content) -> Self {
        Self {
            name: String::new(),
            script: String::new(),
            code: None,
            file: String::new(),
            auto_hilite: false,
            flaw: None,
            content,
        }
    }

    pub fn has_script(&self) -> bool {
        !self.script.is_empty() || self.code.is_some()
    }

    /// In Director 2 and 3, a text that begins with a comment holds macros and factories.
    pub fn macros(&self) -> Option<String> {
        let Content::Text(field) = &self.content else {
            return None;
        };
        let text: String = field
            .text
            .starts_with(&['-', '-'])
            .then(|| field.text.iter().collect())?;
        let defines = |line: &str| {
            let word = line.split_whitespace().next().unwrap_or_default();
            ["macro", "factory"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word))
        };
        text.split('\r').any(defines).then_some(text)
    }

    /// Its own size, with the registration point at 0,0.
    pub fn bounds(&self) -> Rect {
        let around =
            |x: i32, y: i32, size: Rect| Rect::at(Point::new(-x, -y), size.width(), size.height());
        match &self.content {
            Content::Bitmap(bitmap) => around(bitmap.anchor.x, bitmap.anchor.y, bitmap.rect()),
            Content::FilmLoop(Reel { rect, .. }, _) | Content::Movie(Reel { rect, .. }) => {
                around(rect.width() / 2, rect.height() / 2, *rect)
            }
            Content::Text(text) => text.outer(),
            Content::Shape(shape) => around(0, 0, shape.rect),
            _ => Rect::default(),
        }
    }

    /// Lingo's name for its kind.
    pub fn kind(&self) -> &'static str {
        match &self.content {
            Content::Bitmap(_) => "bitmap",
            Content::FilmLoop(..) => "filmLoop",
            Content::Text(text) if text.button => "button",
            Content::Text(_) => "field",
            Content::Palette(_) => "palette",
            Content::Shape(_) => "shape",
            Content::Movie(_) => "movie",
            Content::Script(_) => "script",
            Content::Sound(_) => "sound",
            Content::Transition(_) => "transition",
            Content::Other(kind) => kind,
        }
    }
}
