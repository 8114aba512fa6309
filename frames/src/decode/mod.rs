//! Files to pixels, within limits that are checked before memory is taken.

mod format;
mod png;
mod rows;
mod whole;

use framelab_model::{Rgba, Size};

use self::format::Format;
pub use self::format::{SIGNATURE_BYTES, looks_like_picture};
pub(crate) use self::rows::Rows;
use crate::picture::{Picture, area};

/// The longest side of a picture.
pub const MAX_SIDE: u32 = 16_384;
/// The most pixels in a picture: enough for 7680×4320.
pub const MAX_PIXELS: u64 = 1 << 25;
/// No picture within the limits needs a larger file, unless it is written as text, so a caller
/// need not read one.
pub const MAX_FILE_BYTES: u64 = 320 << 20;

/// Why a file is not a picture.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it is not a PNG, BMP, JPEG, WebP, GIF, PNM, TGA or QOI file")]
    UnknownFormat,
    #[error("{0}")]
    Unsupported(String),
    #[error("the picture is cut short")]
    Truncated,
    #[error("the {format} file is damaged: {cause}")]
    Corrupt { format: &'static str, cause: String },
    #[error(
        "the picture is {width}×{height}, past the limit of {MAX_SIDE} a side and {MAX_PIXELS} pixels"
    )]
    TooLarge { width: u32, height: u32 },
}

/// Whether a file starts as a PNG does.
pub fn is_png(file: &[u8]) -> bool {
    file.starts_with(b"\x89PNG\r\n\x1a\n")
}

/// The size that a PNG's header gives. Nothing else in the file is read or checked.
pub fn png_size(file: &[u8]) -> Option<Size> {
    let mut decoder = ::png::Decoder::new(std::io::Cursor::new(file));
    let (width, height) = decoder.read_header_info().ok()?.size();
    Some(Size { width, height })
}

/// Whether a file is a PNG with pictures beyond its default one, which alone is decoded.
pub fn is_animated_png(file: &[u8]) -> bool {
    is_png(file) && png::Png::open(file).is_ok_and(|png| png.is_animated())
}

pub(crate) fn picture(file: &[u8]) -> Result<Picture, DecodeError> {
    Format::of(file)
        .ok_or(DecodeError::UnknownFormat)?
        .decode(file)
}

fn within_limits(width: u32, height: u32) -> Result<Size, DecodeError> {
    let size = Size { width, height };
    if width.max(height) > MAX_SIDE || area(size) > MAX_PIXELS {
        return Err(DecodeError::TooLarge { width, height });
    }
    Ok(size)
}

/// The nearest 8-bit value.
fn narrow(sample: u16) -> u8 {
    ((u32::from(sample) + 128) / 257) as u8
}

/// Turns pixels of one to four 8-bit channels into RGBA.
fn widen(samples: &[u8], channels: usize, pixels: &mut [Rgba]) {
    fn each<const N: usize>(samples: &[u8], pixels: &mut [Rgba], rgba: impl Fn([u8; N]) -> Rgba) {
        for (pixel, &sample) in pixels.iter_mut().zip(samples.as_chunks().0) {
            *pixel = rgba(sample);
        }
    }
    match channels {
        1 => each(samples, pixels, |[v]| [v, v, v, 255]),
        2 => each(samples, pixels, |[v, a]| [v, v, v, a]),
        3 => each(samples, pixels, |[r, g, b]| [r, g, b, 255]),
        _ => each(samples, pixels, |pixel| pixel),
    }
}
