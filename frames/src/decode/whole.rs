//! Whole pictures from files. All but PNG are decoded by `image`.
//!
//! Its decoders stop at the first picture of a file, and some fill in what is cut off. Either
//! would make two different files equal, so both are refused here.

use std::io::{Cursor, ErrorKind};
use std::panic::catch_unwind;

use framelab_model::{Rgba, Size};
use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::jpeg::JpegDecoder;
use image::codecs::pnm::{PnmDecoder, SampleEncoding};
use image::codecs::qoi::QoiDecoder;
use image::codecs::tga::TgaDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, ImageDecoder, ImageError, Limits};

use super::format::Format;
use super::png::Png;
use super::{DecodeError, MAX_PIXELS, narrow, widen, within_limits};
use crate::picture::{Picture, area};

/// A GIF is drawn from a frame onto a canvas, and then copied.
const MAX_GIF_MEMORY: u64 = 3 * 4 * MAX_PIXELS;

impl Format {
    pub(super) fn decode(self, file: &[u8]) -> Result<Picture, DecodeError> {
        // A fault in a decoder must cost one picture, and not the run or the server.
        catch_unwind(|| self.decode_unguarded(file))
            .unwrap_or_else(|_| Err(self.corrupt("its decoder failed")))
    }

    fn decode_unguarded(self, file: &[u8]) -> Result<Picture, DecodeError> {
        let refuse = |error| self.refuse(error);
        match self {
            Self::Png => Png::open(file)?.into_picture(),
            Self::Bmp => {
                let picture = self.read(BmpDecoder::new(Cursor::new(file)).map_err(refuse)?)?;
                // Digests of BMP files are those of the opaque picture, unless it has no colour.
                let has_colour = || picture.pixels().iter().any(|pixel| *pixel != [0; 4]);
                Ok(if picture.lacks_alpha() && has_colour() {
                    picture.into_opaque()
                } else {
                    picture
                })
            }
            Self::Gif => self.read_gif(file),
            Self::Jpeg => {
                if !jpeg_ends(file) {
                    return Err(DecodeError::Truncated);
                }
                self.read(JpegDecoder::new(Cursor::new(file)).map_err(refuse)?)
            }
            Self::Pnm => self.read_pnm(file),
            Self::Qoi => self.read(QoiDecoder::new(file).map_err(refuse)?),
            Self::Tga => self.read(TgaDecoder::new(file).map_err(refuse)?),
            Self::WebP => {
                let length = file.get(4..).and_then(<[u8]>::first_chunk);
                let length = length.map(|&bytes| u64::from(u32::from_le_bytes(bytes)) + 8);
                if length.is_none_or(|length| length > file.len() as u64) {
                    return Err(DecodeError::Truncated);
                }
                let decoder = WebPDecoder::new(Cursor::new(file)).map_err(refuse)?;
                if decoder.has_animation() {
                    return Err(self.several_pictures());
                }
                self.read(decoder)
            }
        }
    }

    fn size(self, decoder: &impl ImageDecoder) -> Result<Size, DecodeError> {
        match decoder.dimensions() {
            (0, _) | (_, 0) => Err(self.corrupt("it has no pixels")),
            (width, height) => within_limits(width, height),
        }
    }

    fn read(self, decoder: impl ImageDecoder) -> Result<Picture, DecodeError> {
        let size = self.size(&decoder)?;
        let colour = decoder.color_type();
        let mut samples = vec![0; decoder.total_bytes() as usize];
        decoder
            .read_image(&mut samples)
            .map_err(|error| self.refuse(error))?;
        if colour.bytes_per_pixel() > colour.channel_count() {
            let deep = samples.as_chunks().0.iter();
            samples = deep.map(|&it| narrow(u16::from_ne_bytes(it))).collect();
        }
        let mut pixels: Vec<Rgba> = bytemuck::zeroed_vec(area(size) as usize);
        widen(&samples, colour.channel_count().into(), &mut pixels);
        Ok(Picture::new(size, pixels))
    }

    fn read_gif(self, file: &[u8]) -> Result<Picture, DecodeError> {
        let refuse = |error| self.refuse(error);
        let mut decoder = GifDecoder::new(Cursor::new(file)).map_err(refuse)?;
        let size = self.size(&decoder)?;
        let mut limits = Limits::no_limits();
        limits.max_alloc = Some(MAX_GIF_MEMORY);
        decoder.set_limits(limits).map_err(refuse)?;
        let mut frames = decoder.into_frames();
        let mut next = || frames.next().transpose().map_err(refuse);
        let first = next()?.ok_or_else(|| self.corrupt("it has no pixels"))?;
        if next()?.is_some() {
            return Err(self.several_pictures());
        }
        Ok(Picture::new(size, first.buffer().as_chunks().0.to_vec()))
    }

    fn read_pnm(self, mut file: &[u8]) -> Result<Picture, DecodeError> {
        let decoder = PnmDecoder::new(&mut file).map_err(|error| self.refuse(error))?;
        let is_text = decoder.subtype().sample_encoding() == SampleEncoding::Ascii;
        let picture = self.read(decoder)?;
        match file.trim_ascii_start() {
            [b'P', b'1'..=b'7', ..] => Err(self.several_pictures()),
            [] | [b'#', ..] if is_text => Ok(picture),
            _ if matches!(file, b"" | b"\n") => Ok(picture),
            // Each CR that was added has moved the pixels after it.
            _ => Err(self.corrupt("bytes follow its last pixel; was it written in text mode?")),
        }
    }

    fn refuse(self, error: ImageError) -> DecodeError {
        match error {
            ImageError::IoError(io) if io.kind() == ErrorKind::UnexpectedEof => {
                DecodeError::Truncated
            }
            ImageError::Unsupported(cause) => self.unsupported(&cause.to_string()),
            other => self.corrupt(other),
        }
    }

    fn several_pictures(self) -> DecodeError {
        self.unsupported("it is animated; write each picture to a file of its own")
    }

    fn unsupported(self, cause: &str) -> DecodeError {
        let name = self.name();
        DecodeError::Unsupported(format!("this kind of {name} file is not read: {cause}"))
    }

    fn corrupt(self, cause: impl ToString) -> DecodeError {
        DecodeError::Corrupt {
            format: self.name(),
            cause: cause.to_string(),
        }
    }
}

/// Whether an end marker follows the start of the last scan. Neither can occur within a scan.
fn jpeg_ends(file: &[u8]) -> bool {
    let last = |marker: u8| file.windows(2).rposition(|pair| pair == [0xff, marker]);
    last(0xd9) > last(0xda)
}
