//! The score of a movie or a film loop: what each channel holds in each frame.

use std::rc::Rc;

use super::{Config, MemberId, PaletteId, Platform, Version};
use crate::format::{Allowance, FormatError, Reader, Result, damaged};
use crate::geometry::Point;
use crate::limits;

/// How a sprite's pixels meet the stage's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ink {
    #[default]
    Copy = 0,
    Transparent = 1,
    Reverse = 2,
    Ghost = 3,
    NotCopy = 4,
    NotTransparent = 5,
    NotReverse = 6,
    NotGhost = 7,
    Matte = 8,
    Mask = 9,
    Blend = 32,
    AddPin = 33,
    Add = 34,
    SubtractPin = 35,
    BackgroundTransparent = 36,
    Lightest = 37,
    Subtract = 38,
    Darkest = 39,
}

impl Ink {
    pub fn from_number(number: i32) -> Option<Self> {
        use Ink::*;
        let all = [
            Copy,
            Transparent,
            Reverse,
            Ghost,
            NotCopy,
            NotTransparent,
            NotReverse,
            NotGhost,
            Matte,
            Mask,
            Blend,
            AddPin,
            Add,
            SubtractPin,
            BackgroundTransparent,
            Lightest,
            Subtract,
            Darkest,
        ];
        all.into_iter().find(|ink| *ink as i32 == number)
    }
}

/// A script on a sprite or a frame.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub script: MemberId,
    /// A behaviour's initial properties, as the text of a property list.
    pub settings: String,
}

/// One cell of the score.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sprite {
    pub member: MemberId,
    pub loc: Point,
    pub width: i32,
    pub height: i32,
    pub ink: Ink,
    /// In percent; 100 is opaque.
    pub blend: u8,
    pub fore: u8,
    pub back: u8,
    pub stretch: bool,
    pub trails: bool,
    pub editable: bool,
    pub moveable: bool,
    pub scripts: Rc<[Attachment]>,
    /// Tells one span of frames from the next; 0 before Director 6, which has no spans.
    pub span: u32,
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            member: MemberId::default(),
            loc: Point::default(),
            width: 0,
            height: 0,
            ink: Ink::Copy,
            blend: 100,
            fore: 255,
            back: 0,
            stretch: false,
            trails: false,
            editable: false,
            moveable: false,
            scripts: Rc::default(),
            span: 0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tempo {
    FramesPerSecond(u8),
    WaitSeconds(u8),
}

#[derive(Debug, Clone, Default)]
pub struct Frame {
    /// The cells that are not empty, by channel. Channel 0 holds the frame's script.
    pub cells: Vec<(usize, Rc<Sprite>)>,
    pub tempo: Option<Tempo>,
    /// The last palette set in or before this frame.
    pub palette: Option<PaletteId>,
}

#[derive(Debug, Default)]
pub struct Score {
    pub frames: Vec<Rc<Frame>>,
}

impl Score {
    pub(super) fn read(bytes: &[u8], config: &Config, allowance: &mut Allowance) -> Result<Self> {
        const WHAT: &str = "the score";
        allowance.take(bytes.len())?;
        let chunk = Reader::new(WHAT, bytes);
        // Director 6 wraps the frames in a list whose other entries describe the spans.
        let entries = match chunk.at(4).u32()? as i32 {
            -3 => {
                let count = chunk.at(12).size()?;
                allowance.take(count.min(bytes.len()) * size_of::<&[u8]>())?;
                chunk.at(24).items(count)?
            }
            _ => vec![bytes],
        };
        let mut header = Reader::new(WHAT, entries.first().copied().unwrap_or_default());
        let (end, start) = (header.size()?, header.size()?);
        let layout = Layout {
            version: config.version,
            platform: config.platform,
            entries: &entries,
        };
        let size = layout.record_size();
        if usize::from(header.at(14).u16()?) != size {
            return damaged("the records of the score have the wrong size for its version");
        }
        let mut buffer = vec![0; size * (layout.first_sprite() + Self::channels(config.version))];
        let mut frames: Vec<Rc<Frame>> = Vec::new();
        let mut stream = header.at(start);
        while stream.position() < end {
            if frames.len() == limits::SCORE_FRAMES {
                return Err(FormatError::TooLarge(format!(
                    "a score has over {} frames",
                    limits::SCORE_FRAMES
                )));
            }
            let Some(length) = stream.u16()?.checked_sub(2) else {
                return damaged(format!("frame {} has no length", frames.len() + 1));
            };
            let previous = frames.last().cloned().unwrap_or_default();
            if length == 0 {
                frames.push(previous);
                continue;
            }
            let before = buffer.clone();
            patch(&mut buffer, stream.take(length.into())?)?;
            frames.push(Rc::new(
                layout.frame(&buffer, &before, &previous, allowance)?,
            ));
        }
        Ok(Self { frames })
    }

    /// The number of sprite channels.
    pub fn channels(version: Version) -> usize {
        if version < Version::D6 { 48 } else { 120 }
    }
}

fn patch(buffer: &mut [u8], patches: &[u8]) -> Result<()> {
    let mut patches = Reader::new("a frame of the score", patches);
    while patches.remaining() > 0 {
        let (length, offset) = (usize::from(patches.u16()?), usize::from(patches.u16()?));
        let Some(target) = buffer.get_mut(offset..offset + length) else {
            return damaged("a frame of the score writes past the last channel");
        };
        target.copy_from_slice(patches.take(length)?);
    }
    Ok(())
}

/// Where each version keeps the fields of a frame.
struct Layout<'a> {
    version: Version,
    platform: Platform,
    entries: &'a [&'a [u8]],
}

impl Layout<'_> {
    fn record_size(&self) -> usize {
        if self.version == Version::D4 { 20 } else { 24 }
    }

    fn first_sprite(&self) -> usize {
        if self.version == Version::D6 { 6 } else { 2 }
    }

    fn frame(
        &self,
        buffer: &[u8],
        before: &[u8],
        previous: &Frame,
        allowance: &mut Allowance,
    ) -> Result<Frame> {
        let main = Reader::new("a frame", buffer);
        let (script, span, tempo, palette_at) = match self.version {
            Version::D4 => (MemberId::new(1, main.at(16).u16()?), 0, buffer[4], 20),
            Version::D5 => (member(&mut main.at(0))?, 0, buffer[21], 26),
            Version::D6 => (member(&mut main.at(0))?, main.at(4).u32()?, buffer[30], 122),
        };
        let library = if self.version == Version::D4 {
            1
        } else {
            main.at(palette_at - 2).u16()?
        };
        let mut frame = Frame {
            cells: Vec::new(),
            tempo: match tempo {
                1..=120 => Some(Tempo::FramesPerSecond(tempo)),
                196.. if self.version < Version::D6 => {
                    Some(Tempo::WaitSeconds(tempo.wrapping_neg()))
                }
                _ => None,
            },
            palette: match main.at(palette_at).i16()? {
                0 => previous.palette,
                number => Some(PaletteId::new(library, number)),
            },
        };
        let scripts = self.scripts(script, span, allowance)?;
        if !scripts.is_empty() {
            frame.cells.push((
                0,
                Rc::new(Sprite {
                    scripts,
                    span,
                    ..Sprite::default()
                }),
            ));
        }
        let size = self.record_size();
        let records = buffer.chunks_exact(size).zip(before.chunks_exact(size));
        for (channel, (record, old)) in (1..).zip(records.skip(self.first_sprite())) {
            if record == old {
                let kept = previous.cells.binary_search_by_key(&channel, |cell| cell.0);
                frame
                    .cells
                    .extend(kept.ok().map(|index| previous.cells[index].clone()));
            } else if let Some(sprite) = self.sprite(record, allowance)? {
                allowance.take(size_of::<Sprite>())?;
                frame.cells.push((channel, Rc::new(sprite)));
            }
        }
        allowance.take(size_of_val(frame.cells.as_slice()))?;
        Ok(frame)
    }

    fn sprite(&self, bytes: &[u8], allowance: &mut Allowance) -> Result<Option<Sprite>> {
        let record = Reader::new("a sprite", bytes);
        let pick = |offsets: [usize; 7]| offsets.map(|offset| bytes[offset]);
        let [kind, ink, fore, back, flags, blend, line] = pick(match self.version {
            Version::D4 => [1, 5, 2, 3, 18, 19, 4],
            Version::D5 => [0, 1, 10, 11, 20, 21, 22],
            Version::D6 => [0, 1, 2, 3, 20, 21, 22],
        });
        let (member, script, span, place) = match self.version {
            Version::D4 => (
                MemberId::new(1, record.at(6).u16()?),
                MemberId::new(1, record.at(16).u16()?),
                0,
                8,
            ),
            Version::D5 => (
                member(&mut record.at(2))?,
                member(&mut record.at(6))?,
                0,
                12,
            ),
            Version::D6 => (
                member(&mut record.at(4))?,
                MemberId::default(),
                record.at(8).u32()?,
                12,
            ),
        };
        if kind == 0 {
            return Ok(None);
        }
        let mut place = record.at(place);
        let (y, x, height, width) = (place.i16()?, place.i16()?, place.i16()?, place.i16()?);
        let Some(known_ink) = Ink::from_number((ink & 0x3F).into()) else {
            return damaged(format!("{} is no ink", ink & 0x3F));
        };
        let blended = line & 0x10 != 0 || known_ink == Ink::Blend;
        Ok(Some(Sprite {
            member,
            loc: Point::new(x.into(), y.into()),
            width: width.max(0).into(),
            height: height.max(0).into(),
            ink: known_ink,
            blend: if blended {
                ((u32::from(255 - blend) * 100 + 127) / 255) as u8
            } else {
                100
            },
            fore,
            back,
            stretch: ink & 0x80 != 0,
            trails: ink & 0x40 != 0,
            editable: flags & 0x40 != 0,
            moveable: flags & 0x80 != 0,
            scripts: self.scripts(script, span, allowance)?,
            span,
        }))
    }

    /// The behaviours of a span, or else the one script that the record itself names.
    fn scripts(
        &self,
        own: MemberId,
        span: u32,
        allowance: &mut Allowance,
    ) -> Result<Rc<[Attachment]>> {
        let entry = |index: usize| self.entries.get(index).copied().unwrap_or_default();
        let mut list = Reader::new(
            "a list of behaviours",
            if span == 0 {
                &[]
            } else {
                entry(span as usize + 1)
            },
        );
        let mut scripts = Vec::new();
        while list.remaining() > 0 {
            let (script, settings) = (member(&mut list)?, list.size()?);
            let settings = if settings == 0 { &[] } else { entry(settings) };
            allowance.take(size_of::<Attachment>() + settings.len())?;
            let settings = self
                .platform
                .decode(settings)
                .trim_end_matches('\0')
                .to_owned();
            scripts.push(Attachment { script, settings });
        }
        if scripts.is_empty() && own.number != 0 {
            scripts.push(Attachment {
                script: own,
                settings: String::new(),
            });
        }
        Ok(scripts.into())
    }
}

fn member(record: &mut Reader) -> Result<MemberId> {
    Ok(MemberId::new(record.u16()?, record.u16()?))
}
