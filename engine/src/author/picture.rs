//! PNG files as bitmaps and palettes.

use std::io::Cursor;

use png::{ColorType, Decoder, Transformations};

use super::colors::{self, BLACK, Colors, PaletteFull, WHITE};
use super::values::{MAX_SIDE, Rgb, Size};

#[derive(Debug, thiserror::Error)]
pub(super) enum PictureError {
    #[error("it is not a readable PNG: {0}")]
    Png(#[from] png::DecodingError),
    #[error("it is {0}x{1}, and the limit is {MAX_SIDE}x{MAX_SIDE}")]
    TooLarge(u32, u32),
    #[error("{0}")]
    Full(#[from] PaletteFull),
    #[error("a bitmap of depth 1 holds only black and white, and pixel ({0}, {1}) is neither")]
    NotBlackAndWhite(usize, usize),
    #[error("a palette has a pixel for each of up to 254 colors, or for all 256; this has {0}")]
    PaletteLength(usize),
}

/// Rows as Director stores them, before packing.
pub(super) struct Bitmap {
    pub size: Size,
    pub depth: u16,
    pub row_bytes: usize,
    pub rows: Vec<u8>,
}

pub(super) struct Picture {
    size: Size,
    pixels: Vec<Rgb>,
}

impl Picture {
    /// Director has no alpha: what is mostly transparent becomes white, which the matte and
    /// background-transparent inks leave out.
    pub fn decode(file: &[u8]) -> Result<Self, PictureError> {
        let mut decoder = Decoder::new(Cursor::new(file));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let (width, height) = reader.info().size();
        let length = reader.output_buffer_size();
        let Some(length) = length.filter(|_| width.max(height) <= MAX_SIDE.into()) else {
            return Err(PictureError::TooLarge(width, height));
        };
        let mut samples = vec![0; length];
        let frame = reader.next_frame(&mut samples)?;
        samples.truncate(frame.buffer_size());
        let pixel = |samples: &[u8]| match (frame.color_type, samples) {
            (ColorType::Rgba | ColorType::GrayscaleAlpha, [.., ..128]) => WHITE,
            (ColorType::Rgb | ColorType::Rgba, &[r, g, b, ..]) => [r, g, b],
            _ => [samples[0]; 3],
        };
        let pixels = samples.chunks_exact(frame.color_type.samples()).map(pixel);
        Ok(Self {
            size: Size {
                width: frame.width as i16,
                height: frame.height as i16,
            },
            pixels: pixels.collect(),
        })
    }

    pub fn eight_bit(&self, colors: &mut Colors) -> Result<Bitmap, PictureError> {
        let mut bitmap = self.blank(8);
        let rows = self.pixels.chunks(self.size.width as usize);
        for (row, indices) in rows.zip(bitmap.rows.chunks_mut(bitmap.row_bytes)) {
            let mut x = 0;
            for run in row.chunk_by(Rgb::eq) {
                indices[x..x + run.len()].fill(colors.index(run[0])?);
                x += run.len();
            }
        }
        Ok(bitmap)
    }

    pub fn one_bit(&self) -> Result<Bitmap, PictureError> {
        let mut bitmap = self.blank(1);
        for (x, y, color) in self.each_pixel() {
            match color {
                WHITE => {}
                BLACK => bitmap.rows[y * bitmap.row_bytes + x / 8] |= 0x80 >> (x % 8),
                _ => return Err(PictureError::NotBlackAndWhite(x, y)),
            }
        }
        Ok(bitmap)
    }

    /// The pixels in reading order, as 256 entries.
    pub fn palette(self) -> Result<Vec<Rgb>, PictureError> {
        match self.pixels.len() {
            ..=254 => Ok(colors::framed(&self.pixels)),
            256 => Ok(self.pixels),
            length => Err(PictureError::PaletteLength(length)),
        }
    }

    fn blank(&self, depth: u16) -> Bitmap {
        let row_bytes = (self.size.width as usize * usize::from(depth)).div_ceil(16) * 2;
        Bitmap {
            size: self.size,
            depth,
            row_bytes,
            rows: vec![0; row_bytes * self.size.height as usize],
        }
    }

    fn each_pixel(&self) -> impl Iterator<Item = (usize, usize, Rgb)> {
        let width = self.size.width as usize;
        let pixels = self.pixels.iter().enumerate();
        pixels.map(move |(at, &color)| (at % width, at / width, color))
    }
}
