//! BMP, in every depth, either way up, plain or run-length coded.

use std::io::{Cursor, ErrorKind};

use framelab_model::Rgba;
use image::codecs::bmp::BmpDecoder;
use image::{ImageDecoder, ImageError};

use super::{DecodeError, widen, within_limits};
use crate::picture::{Picture, area};

pub(super) fn picture(file: &[u8]) -> Result<Picture, DecodeError> {
    let decoder = BmpDecoder::new(Cursor::new(file)).map_err(refuse)?;
    let (width, height) = decoder.dimensions();
    let size = within_limits(width, height)?;
    let channels = usize::from(decoder.color_type().channel_count());
    let mut samples = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut samples).map_err(refuse)?;
    if samples.is_empty() {
        return Err(corrupt("it has no pixels"));
    }
    let mut pixels: Vec<Rgba> = bytemuck::zeroed_vec(area(size) as usize);
    widen(&samples, channels, &mut pixels);
    // Some writers declare an alpha channel and leave it 0. Taken at their word, all their
    // pictures would be equal.
    if pixels.iter().all(|pixel| pixel[3] == 0) && pixels.iter().any(|pixel| *pixel != [0; 4]) {
        pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
    }
    Ok(Picture::new(size, pixels))
}

fn refuse(error: ImageError) -> DecodeError {
    match error {
        ImageError::IoError(io) if io.kind() == ErrorKind::UnexpectedEof => DecodeError::Truncated,
        ImageError::Unsupported(cause) => DecodeError::Unsupported(cause.to_string()),
        other => corrupt(other),
    }
}

fn corrupt(cause: impl ToString) -> DecodeError {
    DecodeError::Corrupt {
        format: "BMP",
        cause: cause.to_string(),
    }
}
