//! PNG, in every colour type and depth.

use std::io::{Cursor, ErrorKind};

use framelab_model::Rgba;
use png::{BitDepth, Decoder, DecodingError, Transformations};

use super::{DecodeError, widen, within_limits};
use crate::picture::{Picture, area};

pub(super) fn picture(file: &[u8]) -> Result<Picture, DecodeError> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(refuse)?;
    let size = within_limits(header.width, header.height)?;
    let mut reader = decoder.read_info().map_err(refuse)?;
    let (colour, depth) = reader.output_color_type();
    let mut pixels: Vec<Rgba> = bytemuck::zeroed_vec(area(size) as usize);
    if (colour.samples(), depth) == (4, BitDepth::Eight) {
        reader
            .next_frame(pixels.as_flattened_mut())
            .map_err(refuse)?;
    } else {
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        reader.next_frame(&mut samples).map_err(refuse)?;
        if depth == BitDepth::Sixteen {
            samples = samples
                .as_chunks()
                .0
                .iter()
                .map(|&pair| narrow(pair))
                .collect();
        }
        widen(&samples, colour.samples(), &mut pixels);
    }
    reader.finish().map_err(refuse)?;
    Ok(Picture::new(size, pixels))
}

/// The nearest 8-bit value.
fn narrow(sample: [u8; 2]) -> u8 {
    ((u32::from(u16::from_be_bytes(sample)) + 128) / 257) as u8
}

fn refuse(error: DecodingError) -> DecodeError {
    match error {
        DecodingError::IoError(io) if io.kind() == ErrorKind::UnexpectedEof => {
            DecodeError::Truncated
        }
        other => DecodeError::Corrupt {
            format: "PNG",
            cause: other.to_string(),
        },
    }
}
