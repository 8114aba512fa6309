//! A movie's settings.

use super::{PaletteId, Version};
use crate::format::{FormatError, Reader, Result};
use crate::geometry::Rect;

/// The frames a second that Director 2 and 3 mean by each code.
const EARLY_TEMPOS: [u8; 17] = [3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 10, 12, 15, 20, 30, 60, 15];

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

#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub version: Version,
    /// Whether it is of Director 2 or 3.
    pub is_early: bool,
    pub platform: Platform,
    /// In screen coordinates.
    pub stage: Rect,
    pub stage_colour: u8,
    /// The bits of a pixel of the stage: 8, 16 or 32.
    pub depth: u8,
    pub tempo: u8,
    pub palette: PaletteId,
    pub(super) first_member: u16,
}

impl Config {
    /// Later versions keep these fields, and add more.
    pub(super) fn read_early(bytes: &[u8], platform: Platform) -> Result<Self> {
        let chunk = Reader::new("the VWCF chunk", bytes);
        Ok(Self {
            version: Version::D4,
            is_early: true,
            platform,
            stage: chunk.at(4).rect()?,
            stage_colour: chunk.at(27).u8()?,
            depth: match chunk.at(28).u16()? {
                16 => 16,
                24 | 32 => 32,
                _ => 8,
            },
            tempo: match chunk.at(16).u8()? {
                212 => 1,
                242 => 2,
                252 => 3,
                code => *EARLY_TEMPOS.get(usize::from(code)).unwrap_or(&code),
            },
            palette: PaletteId::BuiltIn(-1),
            first_member: chunk.at(12).u16()?,
        })
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self> {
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
        let platform = match chunk.at(56).u16()? {
            2 => Platform::Windows,
            _ => Platform::Mac,
        };
        let palette = chunk
            .at(if version == Version::D4 { 70 } else { 78 })
            .i16()?;
        Ok(Self {
            version,
            is_early: false,
            tempo: chunk.at(54).i16()?.clamp(1, 120) as u8,
            palette: PaletteId::outside_score(1, palette),
            ..Self::read_early(bytes, platform)?
        })
    }
}
