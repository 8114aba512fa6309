//! Bitmaps of every depth, stored in the movie or linked from a BMP file.

use std::cell::OnceCell;
use std::io::Cursor;

use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;

use super::{Config, PaletteId, Version, check_size, pict};
use crate::format::{Allowance, FormatError, Reader, Result, damaged};
use crate::geometry::{Point, Rect};

/// A picture as it was stored. Inks never change it.
#[derive(Debug)]
pub struct Bitmap {
    pub width: i32,
    pub height: i32,
    pub depth: u16,
    /// The registration point, from the top left.
    pub anchor: Point,
    pub pixels: Pixels,
    /// What its indices mean on a stage that has no palette.
    pub palette: Option<PaletteId>,
    matte: OnceCell<Vec<bool>>,
}

#[derive(Debug)]
pub enum Pixels {
    /// Palette indices. A 1-bit picture has 0 and 255.
    Indexed(Vec<u8>),
    /// Colours, matched to the palette when they are drawn.
    Direct(Vec<[u8; 3]>),
    /// In another file, which has not been read.
    Linked,
}

impl Bitmap {
    /// Reads a member's record, with its BITD chunk unless it is linked.
    pub(super) fn read(
        mut data: Reader,
        stored: Option<&[u8]>,
        config: &Config,
        allowance: &mut Allowance,
    ) -> Result<Self> {
        let mut pitch = usize::from(data.u16()? & 0x3FFF);
        let (rect, _outer) = (data.rect()?, data.rect()?);
        let (y, x) = (i32::from(data.i16()?), i32::from(data.i16()?));
        let depth = (data.u16().unwrap_or(1) & 0xFF).max(1);
        let library = match config.version {
            Version::D4 => 1,
            _ => data.u16().unwrap_or(1),
        };
        let palette = data.i16().ok().filter(|_| depth == 8);
        if config.is_early {
            pitch = pitch.max((rect.width() as usize * usize::from(depth)).div_ceil(16) * 2);
        }
        check_size("its picture", rect)?;
        let (width, height) = (rect.width() as usize, rect.height() as usize);
        let pixels = match stored {
            None => Pixels::Linked,
            Some(_) if rect.is_empty() => Pixels::Indexed(Vec::new()),
            Some(_) if pitch * 8 < width * usize::from(depth) => {
                return damaged(format!(
                    "rows of {pitch} bytes cannot hold {width} pixels of {depth} bits"
                ));
            }
            Some(stored) => {
                // The pixels and their matte, or the rows that they are made from.
                allowance
                    .take((rect.area() * if depth > 8 { 4 } else { 2 }).max(pitch * height))?;
                if stored.len() == pitch * height {
                    decode(stored, pitch, width, depth, false)?
                } else {
                    decode(
                        &unpack(stored, pitch * height, 1)?,
                        pitch,
                        width,
                        depth,
                        true,
                    )?
                }
            }
        };
        Ok(Self {
            width: rect.width(),
            height: rect.height(),
            depth,
            anchor: Point::new(x - rect.left, y - rect.top),
            pixels,
            palette: palette.map(|number| PaletteId::outside_score(library, number)),
            matte: OnceCell::new(),
        })
    }

    /// Registered at its centre.
    pub(super) fn of_colours(size: Rect, colours: Vec<[u8; 3]>) -> Self {
        Self {
            width: size.width(),
            height: size.height(),
            depth: 32,
            anchor: Point::new(size.width() / 2, size.height() / 2),
            pixels: Pixels::Direct(colours),
            palette: None,
            matte: OnceCell::new(),
        }
    }

    /// This member with the pixels of a `DIB ` resource: a Windows bitmap without its file header,
    /// whose indices count from the other end.
    pub(super) fn with_dib(self, bytes: &[u8], allowance: &mut Allowance) -> Result<Self> {
        let header = Reader::new("its DIB resource", bytes).little_endian(true);
        let side = |at| {
            header
                .at(at)
                .u32()
                .map(|side| side.min(i32::MAX as u32) as i32)
        };
        let (rect, depth) = (Rect::sized(side(4)?, side(8)?), header.at(14).u16()?);
        check_size("its picture", rect)?;
        if depth > 8 || header.at(16).u32()? != 0 {
            return Err(FormatError::Unsupported(
                "a compressed or deep DIB picture".into(),
            ));
        }
        allowance.take(3 * rect.area())?;
        let width = rect.width() as usize;
        let pitch = (width * usize::from(depth)).div_ceil(32).max(1) * 4;
        let length = pitch * rect.height() as usize;
        let rows = header
            .at(bytes.len().saturating_sub(length).max(40))
            .take(length)?;
        let upright: Vec<_> = rows.rchunks(pitch).flatten().map(|byte| !byte).collect();
        Ok(Self {
            width: rect.width(),
            height: rect.height(),
            depth,
            pixels: decode(&upright, pitch, width, depth, false)?,
            ..self
        })
    }

    /// This member with the pixels of a BMP or PICT file.
    pub fn linked_to(&self, file: &[u8]) -> Result<Self> {
        let picture = match file {
            [b'B', b'M', ..] => Self::of_bmp(file)?,
            _ => pict::read(file, &mut Allowance::default())?.0,
        };
        Ok(Self {
            depth: self.depth.max(8),
            anchor: self.anchor,
            ..picture
        })
    }

    fn of_bmp(file: &[u8]) -> Result<Self> {
        let unreadable = |error| FormatError::Damaged(format!("it is not a BMP picture ({error})"));
        let decoder = BmpDecoder::new(Cursor::new(file)).map_err(unreadable)?;
        let side = |pixels: u32| pixels.try_into().unwrap_or(i32::MAX);
        let rect = Rect::sized(side(decoder.dimensions().0), side(decoder.dimensions().1));
        check_size("the picture", rect)?;
        let channels = usize::from(decoder.color_type().channel_count());
        let mut bytes = vec![0; decoder.total_bytes() as usize];
        decoder.read_image(&mut bytes).map_err(unreadable)?;
        let colour = |pixel: &[u8]| pixel.first_chunk().copied().unwrap_or([pixel[0]; 3]);
        Ok(Self::of_colours(
            rect,
            bytes.chunks_exact(channels).map(colour).collect(),
        ))
    }

    /// Five bits each of red, green and blue.
    pub(super) fn colour_of_word(bytes: [u8; 2]) -> [u8; 3] {
        [10, 5, 0]
            .map(|shift| (u16::from_be_bytes(bytes) >> shift & 31) as u8)
            .map(|five| five << 3 | five >> 2)
    }

    pub fn rect(&self) -> Rect {
        Rect::sized(self.width, self.height)
    }

    /// The position of a pixel in [`Pixels`], if it is inside the picture.
    pub fn offset(&self, point: Point) -> Option<usize> {
        self.rect()
            .contains(point)
            .then(|| (point.y * self.width + point.x) as usize)
    }

    pub fn is_white(&self, offset: usize) -> bool {
        match &self.pixels {
            Pixels::Indexed(indices) => indices[offset] == 0,
            Pixels::Direct(colours) => colours[offset] == [255; 3],
            Pixels::Linked => true,
        }
    }

    /// For each pixel, whether it is solid: all but the white that is connected to the edge.
    pub fn matte(&self) -> &[bool] {
        self.matte.get_or_init(|| {
            let mut solid = vec![true; self.rect().area()];
            let rows = (0..self.height).flat_map(|y| [(0, y), (self.width - 1, y)]);
            let columns = (0..self.width).flat_map(|x| [(x, 0), (x, self.height - 1)]);
            let mut open: std::collections::VecDeque<_> = rows.chain(columns).collect();
            while let Some((x, y)) = open.pop_front() {
                if let Some(offset) = self.offset(Point::new(x, y))
                    && solid[offset]
                    && self.is_white(offset)
                {
                    solid[offset] = false;
                    open.extend([(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]);
                }
            }
            solid
        })
    }
}

/// Undoes the run-length coding, whose runs are of items of `unit` bytes.
pub(super) fn unpack(packed: &[u8], length: usize, unit: usize) -> Result<Vec<u8>> {
    let mut packed = Reader::new("its packed picture", packed);
    let mut rows = Vec::new();
    while rows.len() < length {
        match usize::from(packed.u8()?) {
            control @ ..128 => rows.extend_from_slice(packed.take(unit * (control + 1))?),
            control if unit == 1 => rows.resize(rows.len() + 257 - control, packed.u8()?),
            control => rows.extend(packed.take(unit)?.repeat(257 - control)),
        }
    }
    rows.truncate(length);
    Ok(rows)
}

/// Packed rows of 16 and 32 bits hold one byte plane after another; raw rows hold whole pixels.
fn decode(bytes: &[u8], pitch: usize, width: usize, depth: u16, planar: bool) -> Result<Pixels> {
    let rows = bytes.chunks_exact(pitch);
    let pixels = rows
        .clone()
        .flat_map(|row| (0..width).map(move |x| (row, x)));
    let bits = usize::from(depth);
    let byte = |row: &[u8], x: usize, plane: usize| {
        row[if planar {
            plane * width + x
        } else {
            x * bits / 8 + plane
        }]
    };
    Ok(match depth {
        1 | 2 | 4 => {
            let black = (1u8 << bits) - 1;
            let index = |(row, x): (&[u8], usize)| match row[x * bits / 8]
                >> (8 - bits - x * bits % 8)
                & black
            {
                value if value == black => 255,
                value => value,
            };
            Pixels::Indexed(pixels.map(index).collect())
        }
        8 => Pixels::Indexed(rows.map(|row| &row[..width]).collect::<Vec<_>>().concat()),
        16 => {
            let colour = |(row, x)| Bitmap::colour_of_word([byte(row, x, 0), byte(row, x, 1)]);
            Pixels::Direct(pixels.map(colour).collect())
        }
        32 => Pixels::Direct(
            pixels
                .map(|(row, x)| [1, 2, 3].map(|plane| byte(row, x, plane)))
                .collect(),
        ),
        _ => return damaged(format!("{depth} is no depth of a bitmap")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn indices(bytes: &[u8], width: usize, depth: u16) -> Vec<u8> {
        match decode(bytes, bytes.len(), width, depth, false).unwrap() {
            Pixels::Indexed(indices) => indices,
            other => panic!("{other:?}"),
        }
    }

    fn colours(bytes: &[u8], depth: u16, planar: bool) -> Vec<[u8; 3]> {
        match decode(bytes, bytes.len(), 2, depth, planar).unwrap() {
            Pixels::Direct(colours) => colours,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn shallow_pixels_are_indices_whose_last_is_black() {
        assert_eq!(indices(&[0b1010_0000, 0], 3, 1), [255, 0, 255]);
        assert_eq!(indices(&[0b0001_1011, 0], 4, 2), [0, 1, 2, 255]);
        assert_eq!(indices(&[0x3F, 0x70], 3, 4), [3, 255, 7]);
        assert_eq!(indices(&[9, 8, 7, 0], 3, 8), [9, 8, 7]);
    }

    #[test]
    fn deep_pixels_are_read_from_planes_or_whole() {
        let red_and_blue = [[255, 0, 0], [0, 0, 255]];
        assert_eq!(colours(&[0x7C, 0x00, 0x00, 0x1F], 16, false), red_and_blue);
        assert_eq!(
            colours(&[0x03, 0x00, 0xE0, 0x1F], 16, true),
            [[0, 255, 0], [0, 0, 255]]
        );
        assert_eq!(
            colours(&[9, 255, 0, 0, 9, 0, 0, 255], 32, false),
            red_and_blue
        );
        assert_eq!(
            colours(&[9, 9, 255, 0, 0, 0, 0, 255], 32, true),
            red_and_blue
        );
    }

    #[test]
    fn runs_unpack_and_a_short_stream_is_damage() {
        assert_eq!(unpack(&[1, 5, 6, 254, 7], 5, 1).unwrap(), [5, 6, 7, 7, 7]);
        assert!(unpack(&[1, 5, 6], 5, 1).is_err());
    }
}
