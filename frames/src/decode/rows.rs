//! A file's pixels a few rows at a time.

use framelab_model::{Rgba, Size};

use super::png::Png;
use super::{DecodeError, is_png};
use crate::picture::Picture;

/// The rows of a file that are still to come.
pub(crate) enum Rows<'a> {
    Streamed {
        png: Box<Png<'a>>,
        left: u32,
    },
    /// A format that does not store its rows from the top, and the pixels given so far.
    Whole {
        picture: Picture,
        given: usize,
    },
}

impl<'a> Rows<'a> {
    pub(crate) fn open(file: &'a [u8]) -> Result<Self, DecodeError> {
        let picture = if is_png(file) {
            let png = Box::new(Png::open(file)?);
            if png.is_in_order() {
                let left = png.size().height;
                return Ok(Self::Streamed { png, left });
            }
            png.into_picture()?
        } else {
            Picture::decode(file)?
        };
        Ok(Self::Whole { picture, given: 0 })
    }

    pub(crate) fn size(&self) -> Size {
        match self {
            Self::Streamed { png, .. } => png.size(),
            Self::Whole { picture, .. } => picture.size(),
        }
    }

    /// Makes `band` the next `rows` rows, or as many as are left. With the last of them, the
    /// end of the file is checked.
    pub(crate) fn read(&mut self, rows: u32, band: &mut Vec<Rgba>) -> Result<(), DecodeError> {
        let width = self.size().width as usize;
        match self {
            Self::Streamed { png, left } => {
                band.resize(rows.min(*left) as usize * width, [0; 4]);
                for row in band.chunks_exact_mut(width) {
                    png.read_row(row)?;
                    *left -= 1;
                    if *left == 0 {
                        png.finish()?;
                    }
                }
            }
            Self::Whole { picture, given } => {
                let rest = &picture.pixels()[*given..];
                band.clear();
                band.extend_from_slice(&rest[..rest.len().min(rows as usize * width)]);
                *given += band.len();
            }
        }
        Ok(())
    }
}
