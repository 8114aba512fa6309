//! Cast members.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Bitmap, Config, Library, Palette, Platform, Score, TextBox, Version};
use crate::format::{Allowance, ChunkId, Container, FormatError, Reader, Result, damaged};
use crate::geometry::{Point, Rect};

/// A slot in a cast. Number 0 stands for no member.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberId {
    pub library: u16,
    pub number: u16,
}

impl MemberId {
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
    /// The file of a linked picture or movie.
    pub file: String,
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
            Content::Palette(_) | Content::Script(_) | Content::Other(_) => Rect::default(),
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
            Content::Other(kind) => kind,
        }
    }
}

/// The block that holds a member's script, name and linked file.
pub(super) struct Info<'a>(Vec<&'a [u8]>);

impl<'a> Info<'a> {
    const WHAT: &'static str = "an information block";

    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let block = Reader::new(Self::WHAT, bytes);
        block.at(block.at(0).size()?).list().map(Self)
    }

    pub fn source(&self, platform: Platform) -> String {
        let source = platform.decode(self.0.first().copied().unwrap_or_default());
        source.trim_end_matches('\0').to_owned()
    }

    fn text(&self, item: usize, platform: Platform) -> String {
        let bytes = self.0.get(item).copied().unwrap_or_default();
        platform.decode(Reader::new(Self::WHAT, bytes).counted().unwrap_or_default())
    }
}

/// Reads the members of every cast that is inside the file.
pub(super) fn read(
    file: &Container,
    config: &Config,
    libraries: &[Library],
    allowance: &mut Allowance,
) -> Result<BTreeMap<MemberId, Rc<Member>>> {
    let mut members = BTreeMap::new();
    for (index, library) in (1..=u16::MAX).zip(libraries) {
        let own = file.child(library.owner, b"CAS*");
        let slots = own.or_else(|| file.single(b"CAS*").filter(|_| index == 1));
        let Some(slots) = slots.filter(|_| library.file.is_empty()) else {
            continue;
        };
        allowance.take(slots.len())?;
        for (number, slot) in (library.first_member.max(1)..=u16::MAX).zip(slots.as_chunks().0) {
            let chunk = u32::from_be_bytes(*slot);
            if chunk == 0 {
                continue;
            }
            let member =
                read_member(file, config, chunk, allowance).map_err(|error| match error {
                    FormatError::Damaged(what) => {
                        FormatError::Damaged(format!("member {number}: {what}"))
                    }
                    FormatError::TooLarge(what) => {
                        FormatError::TooLarge(format!("member {number}: {what}"))
                    }
                    other => other,
                })?;
            members.insert(MemberId::new(index, number), Rc::new(member));
        }
    }
    Ok(members)
}

fn read_member(
    file: &Container,
    config: &Config,
    chunk: ChunkId,
    allowance: &mut Allowance,
) -> Result<Member> {
    const WHAT: &str = "its CASt chunk";
    let Some(bytes) = file.chunk(chunk, b"CASt") else {
        return damaged("its CASt chunk is missing");
    };
    allowance.take(bytes.len() + size_of::<Member>())?;
    let mut record = Reader::new(WHAT, bytes);
    let (kind, data, info) = if config.version == Version::D4 {
        let (data_length, info_length) = (record.u16()?, record.size()?);
        let data = record.take(data_length.into())?;
        let kind = Reader::new(WHAT, data).u8()?;
        (
            kind.into(),
            data.get(2..).unwrap_or_default(),
            record.take(info_length)?,
        )
    } else {
        let (kind, info_length, data_length) = (record.u32()?, record.size()?, record.size()?);
        let info = record.take(info_length)?;
        (kind, record.take(data_length)?, info)
    };
    let info = Info::read(info)?;
    let linked = info.text(3, config.platform);
    let mut data = Reader::new(WHAT, data);
    let child = |tag: &[u8; 4]| match file.child(chunk, tag) {
        Some(bytes) => Ok(bytes),
        None => damaged(format!("its {} chunk is missing", tag.escape_ascii())),
    };
    let content = match kind {
        1 => {
            let pixels = file.child(chunk, b"BITD").unwrap_or_default();
            let pixels = (linked.is_empty() || !pixels.is_empty()).then_some(pixels);
            Content::Bitmap(Rc::new(Bitmap::read(data, pixels, allowance)?))
        }
        2 => Content::FilmLoop(
            read_reel(data)?,
            Rc::new(Score::read(child(b"SCVW")?, config, allowance)?),
        ),
        3 | 7 => {
            let text = TextBox::read(data, child(b"STXT")?, kind == 7, config.platform)?;
            allowance.take(text.bytes())?;
            Content::Text(Rc::new(text))
        }
        4 => {
            allowance.take(size_of::<Palette>())?;
            Content::Palette(Rc::new(Palette::read(child(b"CLUT")?)))
        }
        8 => Content::Shape(read_shape(data)?),
        9 => Content::Movie(read_reel(data)?),
        11 => Content::Script(match data.u16()? {
            3 => ScriptKind::Movie,
            7 => ScriptKind::Parent,
            _ => ScriptKind::Score,
        }),
        5 => Content::Other("picture"),
        6 => Content::Other("sound"),
        10 => Content::Other("digitalVideo"),
        12 => Content::Other("richText"),
        13 => Content::Other("ole"),
        14 => Content::Other("transition"),
        15 => Content::Other("xtra"),
        _ => return damaged(format!("{kind} is no kind of member")),
    };
    Ok(Member {
        name: info.text(1, config.platform),
        script: info.source(config.platform),
        file: linked,
        content,
    })
}

fn read_reel(mut data: Reader) -> Result<Reel> {
    let (rect, flags) = (data.rect()?, data.u32()?);
    Ok(Reel {
        rect,
        looping: flags & 0x20 == 0,
        scripts: flags & 0x10 != 0,
    })
}

fn read_shape(mut data: Reader) -> Result<Shape> {
    let (kind, rect, pattern) = (data.u16()?, data.rect()?, data.u16()?);
    let [_fore, _back, filled, line, direction] = data.array()?;
    let kind = match kind {
        1 => ShapeKind::Rect,
        2 => ShapeKind::RoundRect,
        3 => ShapeKind::Oval,
        4 if direction == 6 => ShapeKind::RisingLine,
        4 => ShapeKind::FallingLine,
        _ => return damaged(format!("{kind} is no kind of shape")),
    };
    // The stored width counts from 1, which is no line at all.
    let line = i32::from((line & 15).saturating_sub(1));
    Ok(Shape {
        kind,
        rect,
        solid: pattern <= 1,
        filled: filled != 0,
        line,
    })
}
