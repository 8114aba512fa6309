//! A picture as plain pixels, whatever file it came in.

use std::fmt;

use framelab_model::{Digest, Rgba, Size};
use sha2::{Digest as _, Sha256};

use crate::decode::{self, DecodeError};

/// At least one pixel of 8-bit RGBA, in rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: Size,
    pixels: Vec<Rgba>,
}

impl Picture {
    /// Reads a PNG, BMP, JPEG, WebP, GIF, PNM, TGA or QOI file, which is known by its content.
    pub fn decode(file: &[u8]) -> Result<Self, DecodeError> {
        decode::picture(file)
    }

    /// A picture whose pixels come from `pixel(x, y)`.
    ///
    /// # Panics
    /// If a side is 0.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(u32, u32) -> Rgba) -> Self {
        let mut pixels = Vec::with_capacity(area(size) as usize);
        for y in 0..size.height {
            pixels.extend((0..size.width).map(|x| pixel(x, y)));
        }
        Self::new(size, pixels)
    }

    pub(crate) fn new(size: Size, pixels: Vec<Rgba>) -> Self {
        assert!(!pixels.is_empty() && pixels.len() as u64 == area(size));
        Self { size, pixels }
    }

    pub(crate) fn into_opaque(mut self) -> Self {
        self.pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
        self
    }

    pub const fn size(&self) -> Size {
        self.size
    }

    /// Every pixel, row after row.
    pub fn pixels(&self) -> &[Rgba] {
        &self.pixels
    }

    /// The colour at a place, if the picture reaches it.
    pub fn get(&self, x: u32, y: u32) -> Option<Rgba> {
        self.row(y).get(x as usize).copied()
    }

    /// Gives a place another colour, if the picture reaches it.
    pub fn set(&mut self, x: u32, y: u32, colour: Rgba) {
        if x < self.size.width && y < self.size.height {
            self.pixels[y as usize * self.size.width as usize + x as usize] = colour;
        }
    }

    /// Gives rows from `top` on the pixels of an SDL window: blue, green, red and a byte that means
    /// nothing. What reaches past the picture is left out.
    pub fn set_rows(&mut self, top: u32, window: &[u8]) {
        self.set_pixels(top as usize * self.size.width as usize, window);
    }

    /// As [`Self::set_rows`], from any place, counted in pixels from the top left.
    pub fn set_pixels(&mut self, start: usize, window: &[u8]) {
        let own = self.pixels.get_mut(start..).unwrap_or_default();
        for (pixel, &bytes) in own.iter_mut().zip(window.as_chunks().0) {
            *pixel = (u32::from_be_bytes(bytes) >> 8 | 0xff00_0000).to_le_bytes();
        }
    }

    /// A row, which is empty below the picture.
    pub(crate) fn row(&self, y: u32) -> &[Rgba] {
        let width = self.size.width as usize;
        if y < self.size.height {
            &self.pixels[y as usize * width..][..width]
        } else {
            &[]
        }
    }

    /// The SHA-256 of the width and height, as big-endian 32-bit numbers, and then the pixels.
    pub fn digest(&self) -> Digest {
        start_digest(self.size)
            .chain_update(self.pixels.as_flattened())
            .into()
    }

    /// An 8-bit RGBA PNG file, compressed for speed.
    pub fn to_png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size.width, self.size.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Up);
        encoder
            .write_header()
            .and_then(|mut writer| {
                writer.write_image_data(self.pixels.as_flattened())?;
                writer.finish()
            })
            .expect("a picture has pixels, and memory takes any write");
        file
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Size { width, height } = self.size;
        write!(f, "Picture({width}×{height}, {:?})", self.digest())
    }
}

/// A picture's digest, up to its first pixel.
pub(crate) fn start_digest(size: Size) -> Sha256 {
    Sha256::new()
        .chain_update(size.width.to_be_bytes())
        .chain_update(size.height.to_be_bytes())
}

pub(crate) fn area(size: Size) -> u64 {
    u64::from(size.width) * u64::from(size.height)
}

/// The smallest size that holds both.
pub(crate) fn canvas(old: Size, new: Size) -> Size {
    Size {
        width: old.width.max(new.width),
        height: old.height.max(new.height),
    }
}

/// A pixel as it looks on a grey background.
pub(crate) fn over_grey([r, g, b, a]: Rgba, grey: u8) -> [u8; 3] {
    let (a, grey) = (u32::from(a), u32::from(grey));
    [r, g, b].map(|channel| ((u32::from(channel) * a + grey * (255 - a) + 127) / 255) as u8)
}
