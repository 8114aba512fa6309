//! The score of a movie or a film loop: what each channel holds in each frame.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::layout::Layout;
use super::{Config, MemberId, PaletteCell, PaletteId, Shape, Tempo, TransitionCell, Version};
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

#[derive(Debug, Clone, Default)]
pub struct Frame {
    /// The cells that are not empty, by channel. Channel 0 holds the frame's script.
    pub cells: Vec<(usize, Rc<Sprite>)>,
    pub tempo: Option<Tempo>,
    /// The last palette set in or before this frame.
    pub palette: Option<PaletteId>,
    pub palette_cell: Option<PaletteCell>,
    pub transition: Option<TransitionCell>,
    pub sounds: [MemberId; 2],
}

#[derive(Debug, Default)]
pub struct Score {
    pub frames: Vec<Rc<Frame>>,
    /// The shapes that are drawn in it, under the members that its sprites name for them.
    pub(super) shapes: BTreeMap<MemberId, Shape>,
    /// In Director 2, it is the sprite that makes a text a button.
    pub(super) buttons: BTreeSet<MemberId>,
}

const WHAT: &str = "the score";

impl Score {
    /// `marks` says which scripts of Director 2 or 3 make their sprite moveable, and which editable.
    pub(super) fn read(
        bytes: &[u8],
        config: &Config,
        marks: &[[bool; 2]],
        allowance: &mut Allowance,
    ) -> Result<Self> {
        allowance.take(bytes.len())?;
        let chunk = Reader::new(WHAT, bytes);
        // Director 6 wraps the frames in a list whose other entries describe the spans.
        let entries = if !config.is_early && chunk.at(4).u32()? as i32 == -3 {
            let count = chunk.at(12).size()?;
            allowance.take(count.min(bytes.len()) * size_of::<&[u8]>())?;
            chunk.at(24).items(count)?
        } else {
            vec![bytes]
        };
        let mut stream = Reader::new(WHAT, entries.first().copied().unwrap_or_default());
        let mut layout = Layout::new(config, &entries, marks);
        let (end, size) = (stream.size()?, layout.record_size());
        if !config.is_early {
            if usize::from(stream.at(14).u16()?) != size {
                return damaged("the records of the score have the wrong size for its version");
            }
            stream = stream.at(stream.at(4).size()?);
        }
        let mut buffer = vec![0; size * (layout.first_sprite() + Self::channels(config.version))];
        let mut frames: Vec<Rc<Frame>> = Vec::new();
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
            if length == 0 && previous.palette_cell.is_none() {
                frames.push(previous);
                continue;
            }
            let before = buffer.clone();
            patch(&mut buffer, stream.take(length.into())?, config.is_early)?;
            frames.push(Rc::new(
                layout.frame(&buffer, &before, &previous, allowance)?,
            ));
        }
        Ok(Self {
            frames,
            shapes: layout.shapes,
            buttons: layout.buttons,
        })
    }

    /// The number of sprite channels.
    pub fn channels(version: Version) -> usize {
        if version < Version::D6 { 48 } else { 120 }
    }
}

/// Director 2 and 3 give a patch's length and offset in a byte each, and count in pairs of bytes.
fn patch(buffer: &mut [u8], patches: &[u8], is_early: bool) -> Result<()> {
    let mut patches = Reader::new("a frame of the score", patches);
    while patches.remaining() > 0 {
        let [length, offset] = match is_early {
            true => patches.array()?.map(|pairs| 2 * usize::from(pairs)),
            false => [patches.u16()?, patches.u16()?].map(usize::from),
        };
        let Some(target) = buffer.get_mut(offset..offset + length) else {
            return damaged("a frame of the score writes past the last channel");
        };
        target.copy_from_slice(patches.take(length)?);
    }
    Ok(())
}
