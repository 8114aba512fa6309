//! Cast and score: what a file holds, as plain data. It knows nothing of Lingo or of playing.

mod bitmap;
mod cast;
mod font;
mod libraries;
mod palette;
mod score;
mod text;

use std::collections::BTreeMap;
use std::rc::Rc;

pub(crate) use bitmap::{Bitmap, Pixels};
pub(crate) use cast::{Content, Member, MemberId, ScriptKind, Shape, ShapeKind};
pub(crate) use libraries::Library;
pub use palette::Palette;
pub(crate) use palette::PaletteId;
pub(crate) use score::{Ink, Score, Sprite, Tempo};
pub(crate) use text::{Align, Style, TextBox};

use crate::format::{Allowance, Container, FormatError, Reader, Result, damaged};
use crate::geometry::Rect;
use crate::limits;

/// A version of Director: that of a file, or the one whose rules the player follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    D4 = 4,
    D5 = 5,
    D6 = 6,
}

impl std::str::FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        match text.trim_start_matches(['D', 'd']) {
            "4" => Ok(Self::D4),
            "5" => Ok(Self::D5),
            "6" => Ok(Self::D6),
            _ => Err("the player knows the rules of Director 4, 5 and 6"),
        }
    }
}

/// The system that a movie was saved on, which decides what its 8-bit text means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Platform {
    Mac,
    #[default]
    Windows,
}

impl Platform {
    pub fn encoding(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::Mac => encoding_rs::MACINTOSH,
            Self::Windows => encoding_rs::WINDOWS_1252,
        }
    }

    pub fn decode(self, bytes: &[u8]) -> String {
        self.encoding()
            .decode_without_bom_handling(bytes)
            .0
            .into_owned()
    }
}

/// A movie's settings.
#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub version: Version,
    pub platform: Platform,
    /// In screen coordinates.
    pub stage: Rect,
    pub stage_colour: u8,
    pub tempo: u8,
    pub palette: PaletteId,
    first_member: u16,
}

impl Config {
    fn read(file: &Container) -> Result<Self> {
        let Some(bytes) = file.single(b"VWCF").or_else(|| file.single(b"DRCF")) else {
            return damaged("it has no VWCF chunk");
        };
        let chunk = Reader::new("the VWCF chunk", bytes);
        let version = match chunk.at(36).u16()? {
            0x045B..0x04B1 => Version::D4,
            0x04B1..0x04C2 => Version::D5,
            0x04C2..0x04C8 => Version::D6,
            other => {
                let what = format!("file version {other:#06X}, which is not Director 4, 5 or 6,");
                return Err(FormatError::Unsupported(what));
            }
        };
        let palette = chunk
            .at(if version == Version::D4 { 70 } else { 78 })
            .i16()?;
        Ok(Self {
            version,
            platform: if chunk.at(56).u16()? == 2 {
                Platform::Windows
            } else {
                Platform::Mac
            },
            stage: chunk.at(4).rect()?,
            stage_colour: chunk.at(27).u8()?,
            tempo: chunk.at(54).i16()?.clamp(1, 120) as u8,
            // Here the built-in palettes are numbered one higher than in the score.
            palette: PaletteId::new(
                1,
                if palette > 0 {
                    palette
                } else {
                    palette.saturating_sub(1)
                },
            ),
            first_member: chunk.at(12).u16()?,
        })
    }
}

/// One file: a movie, or a cast with an empty score.
#[derive(Debug)]
pub(crate) struct Movie {
    pub config: Config,
    pub libraries: Vec<Library>,
    pub members: BTreeMap<MemberId, Rc<Member>>,
    /// The movie script that old movies keep in their file information.
    pub script: String,
    pub score: Score,
    /// Frames and their names, in the order of the frames.
    pub labels: Vec<(usize, String)>,
    /// Roughly the memory that all this takes.
    pub bytes: usize,
}

impl Movie {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let file = Container::read(bytes)?;
        let config = Config::read(&file)?;
        let mut allowance = Allowance::default();
        let libraries = libraries::read(&file, &config)?;
        let members = cast::read(&file, &config, &libraries, &mut allowance)?;
        let script =
            cast::Info::read(file.single(b"VWFI").unwrap_or_default())?.source(config.platform);
        let has_source =
            !script.is_empty() || members.values().any(|member| !member.script.is_empty());
        if !has_source && file.tagged(b"Lscr").any(has_handlers) {
            return Err(FormatError::Protected);
        }
        let score = match file.single(b"VWSC") {
            Some(bytes) => Score::read(bytes, &config, &mut allowance)?,
            None => Score::default(),
        };
        let labels = match file.single(b"VWLB") {
            Some(bytes) => read_labels(bytes, config.platform)?,
            None => Vec::new(),
        };
        Ok(Self {
            config,
            libraries,
            members,
            script,
            score,
            labels,
            bytes: allowance.used(),
        })
    }

    /// Checks what a movie needs and a cast does not.
    pub fn check_playable(&self) -> Result<()> {
        if self.config.stage.is_empty() {
            return damaged("its stage has no size");
        }
        check_size("its stage", self.config.stage)
    }
}

fn has_handlers(bytecode: &[u8]) -> bool {
    Reader::new("an Lscr chunk", bytecode)
        .at(72)
        .u16()
        .is_ok_and(|count| count > 0)
}

fn check_size(what: &str, rect: Rect) -> Result<()> {
    let (width, height) = (rect.width(), rect.height());
    if width.max(height) > limits::SIDE {
        return Err(FormatError::TooLarge(format!(
            "{what} is {width}x{height}, and the limit is {} a side",
            limits::SIDE
        )));
    }
    Ok(())
}

fn read_labels(bytes: &[u8], platform: Platform) -> Result<Vec<(usize, String)>> {
    let mut table = Reader::new("the VWLB chunk", bytes);
    let count = usize::from(table.u16()?);
    let mut labels = Vec::new();
    for _ in 0..count {
        let (frame, start) = (table.u16()?, table.u16()?);
        let end = table.at(table.position() + 2).u16()?;
        let Some(length) = end.checked_sub(start) else {
            return damaged("the offsets of its labels run backwards");
        };
        let text = table
            .at(6 + 4 * count + usize::from(start))
            .take(length.into())?;
        // A comment may follow the name, on lines of its own.
        let name = text.split(|&byte| byte == b'\r').next().unwrap_or_default();
        labels.push((frame.into(), platform.decode(name)));
    }
    labels.sort_by_key(|(frame, _)| *frame);
    Ok(labels)
}
