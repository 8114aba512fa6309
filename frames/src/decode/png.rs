//! PNG, in every colour type and depth.

use std::io::{Cursor, ErrorKind};

use framelab_model::{Rgba, Size};
use png::{BitDepth, Decoder, DecodingError, Reader, Transformations};

use super::{DecodeError, narrow, widen, within_limits};
use crate::picture::{Picture, area};

/// A PNG file whose header has been read.
pub(crate) struct Png<'a> {
    reader: Reader<Cursor<&'a [u8]>>,
    size: Size,
    samples: Vec<u8>,
}

impl<'a> Png<'a> {
    pub(super) fn open(file: &'a [u8]) -> Result<Self, DecodeError> {
        let mut decoder = Decoder::new(Cursor::new(file));
        decoder.set_transformations(Transformations::EXPAND);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let header = decoder.read_header_info().map_err(refuse)?;
        let size = within_limits(header.width, header.height)?;
        let reader = decoder.read_info().map_err(refuse)?;
        if reader
            .info()
            .frame_control
            .is_some_and(|first| (first.width, first.height) != (size.width, size.height))
        {
            return Err(corrupt("its first frame does not fill it"));
        }
        Ok(Self {
            reader,
            size,
            samples: Vec::new(),
        })
    }

    pub(super) const fn size(&self) -> Size {
        self.size
    }

    /// Whether its rows come one after another, which those of an interlaced file do not.
    pub(super) fn is_in_order(&self) -> bool {
        !self.reader.info().interlaced
    }

    pub(super) fn is_animated(&self) -> bool {
        let info = self.reader.info();
        // The default picture is the first frame only if a frame's header comes before it.
        let default_frames = u32::from(info.frame_control.is_some());
        info.animation_control
            .is_some_and(|animation| animation.num_frames > default_frames)
    }

    pub(super) fn into_picture(mut self) -> Result<Picture, DecodeError> {
        let mut pixels: Vec<Rgba> = bytemuck::zeroed_vec(area(self.size) as usize);
        if self.is_in_order() {
            for row in pixels.chunks_exact_mut(self.size.width as usize) {
                self.read_row(row)?;
            }
        } else {
            self.fill(&mut pixels, |reader, samples| {
                reader.next_frame(samples).map(|_| true)
            })?;
        }
        self.finish()?;
        Ok(Picture::new(self.size, pixels))
    }

    pub(super) fn read_row(&mut self, row: &mut [Rgba]) -> Result<(), DecodeError> {
        self.fill(row, |reader, samples| {
            Ok(reader.read_row(samples)?.is_some())
        })
    }

    /// Checks that the rest of the file is whole.
    pub(super) fn finish(&mut self) -> Result<(), DecodeError> {
        self.reader.finish().map_err(refuse)
    }

    /// Fills `pixels` from the samples that `read` gives, if it says that there were any.
    fn fill(
        &mut self,
        pixels: &mut [Rgba],
        read: impl FnOnce(&mut Reader<Cursor<&'a [u8]>>, &mut [u8]) -> Result<bool, DecodingError>,
    ) -> Result<(), DecodeError> {
        let (colour, depth) = self.reader.output_color_type();
        let (channels, is_deep) = (colour.samples(), depth == BitDepth::Sixteen);
        let is_rgba = channels == 4 && !is_deep;
        let count = pixels.len() * channels;
        let samples = if is_rgba {
            pixels.as_flattened_mut()
        } else {
            self.samples
                .resize(if is_deep { 2 * count } else { count }, 0);
            &mut self.samples
        };
        if !read(&mut self.reader, samples).map_err(refuse)? {
            return Err(DecodeError::Truncated);
        }
        if is_deep {
            for index in 0..count {
                self.samples[index] = narrow(u16::from_be_bytes([
                    self.samples[2 * index],
                    self.samples[2 * index + 1],
                ]));
            }
        }
        if !is_rgba {
            widen(&self.samples, channels, pixels);
        }
        Ok(())
    }
}

fn refuse(error: DecodingError) -> DecodeError {
    match error {
        DecodingError::IoError(io) if io.kind() == ErrorKind::UnexpectedEof => {
            DecodeError::Truncated
        }
        other => corrupt(other),
    }
}

fn corrupt(cause: impl ToString) -> DecodeError {
    DecodeError::Corrupt {
        format: "PNG",
        cause: cause.to_string(),
    }
}
