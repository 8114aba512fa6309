//! QuickDraw pictures (PICT), versions 1 and 2. Their bitmaps and rectangles are drawn, and the rest
//! is passed over and reported.

use super::bitmap::unpack;
use super::{Bitmap, check_size};
use crate::format::{Allowance, FormatError, Reader, Result, damaged};
use crate::geometry::{Point, Rect};

type Rgb = [u8; 3];

const WHITE: Rgb = [255; 3];
/// What a file has before the picture.
const FILE_HEADER: usize = 512;

struct Canvas<'a> {
    frame: Rect,
    pixels: Vec<Rgb>,
    fore: Rgb,
    last_rect: Rect,
    is_whole: bool,
    allowance: &'a mut Allowance,
}

/// The picture, registered at its centre, and whether all of it was drawn.
pub(super) fn read(bytes: &[u8], allowance: &mut Allowance) -> Result<(Bitmap, bool)> {
    let begins = |at: &usize| {
        matches!(
            bytes.get(at + 10..),
            Some([0x11, 1, ..] | [0, 0x11, 2, 0xFF, ..])
        )
    };
    let Some(start) = [0, FILE_HEADER].into_iter().find(begins) else {
        return damaged("it is not a PICT picture");
    };
    let mut picture = Reader::new("its picture", &bytes[start..]).at(2);
    let (mut frame, is_wide) = (picture.rect()?, bytes[start + 10] == 0);
    // An extended header gives the size in the picture's own resolution, which its opcodes use.
    if is_wide && picture.at(14).array()? == [0x0C, 0, 0xFF, 0xFE] {
        frame = picture.at(28).rect()?;
    }
    check_size("its picture", frame)?;
    allowance.take(4 * frame.area())?;
    let mut canvas = Canvas {
        frame,
        pixels: vec![WHITE; frame.area()],
        fore: [0; 3],
        last_rect: Rect::default(),
        is_whole: true,
        allowance,
    };
    loop {
        let opcode = match is_wide {
            true => picture
                .take(picture.position() % 2)
                .and_then(|_| picture.u16())?,
            false => picture.u8()?.into(),
        };
        if opcode == 0xFF {
            return Ok((Bitmap::of_colours(frame, canvas.pixels), canvas.is_whole));
        }
        canvas.follow(opcode, is_wide, &mut picture)?;
    }
}

impl Canvas<'_> {
    fn follow(&mut self, opcode: u16, is_wide: bool, picture: &mut Reader) -> Result<()> {
        match opcode {
            0x1A => self.fore = picture.colour()?,
            0x30..=0x32 | 0x38..=0x3A => {
                if opcode < 0x38 {
                    self.last_rect = picture.rect()?;
                }
                self.rectangle(opcode & 7)?;
            }
            0x90 | 0x91 | 0x98..=0x9B => self.bits(opcode, picture)?,
            _ => {
                let draws = matches!(opcode, 0x20..=0x2B | 0x30..=0x8F | 0x8200 | 0x8201);
                self.is_whole &= !draws;
                let length = operand_length(opcode, is_wide, picture)?;
                picture.take(length)?;
            }
        }
        Ok(())
    }

    /// Frames (0), paints (1) or erases (2) the last rectangle.
    fn rectangle(&mut self, verb: u16) -> Result<()> {
        let (rect, colour) = (self.last_rect, if verb == 2 { WHITE } else { self.fore });
        let inside = Rect::at(
            Point::new(rect.left + 1, rect.top + 1),
            rect.width() - 2,
            rect.height() - 2,
        );
        self.paint(rect, |point| {
            (verb != 0 || !inside.contains(point)).then_some(colour)
        })
    }

    /// Each pixel counts against the allowance, since a few bytes can ask for the whole picture again.
    fn paint(&mut self, rect: Rect, colour: impl Fn(Point) -> Option<Rgb>) -> Result<()> {
        let area = rect.intersection(self.frame);
        self.allowance.take(area.area() + area.height() as usize)?;
        for y in area.top..area.bottom {
            for x in area.left..area.right {
                if let Some(colour) = colour(Point::new(x, y)) {
                    let offset = (y - self.frame.top) * self.frame.width() + x - self.frame.left;
                    self.pixels[offset as usize] = colour;
                }
            }
        }
        Ok(())
    }

    /// A bitmap or a pixel map, with where it goes.
    fn bits(&mut self, opcode: u16, picture: &mut Reader) -> Result<()> {
        let is_direct = opcode >= 0x9A;
        picture.take(if is_direct { 4 } else { 0 })?;
        let (row_word, bounds) = (picture.u16()?, picture.rect()?);
        check_size("its picture", bounds)?;
        let mut map = PixelMap {
            pitch: usize::from(row_word & 0x3FFF),
            width: bounds.width() as usize,
            depth: 1,
            packing: 0,
            planes: 1,
            colours: vec![WHITE, [0; 3]],
        };
        if row_word & 0x8000 != 0 {
            let fields = Reader::new("its picture", picture.take(36)?);
            (map.packing, map.depth) = (fields.at(2).u16()?, fields.at(18).u16()?.into());
            map.planes = fields.at(20).u16()?.into();
            if !is_direct {
                map.colours = colour_table(picture)?;
            }
        }
        let (from, onto, _mode) = (picture.rect()?, picture.rect()?, picture.u16()?);
        if opcode & 1 == 1 {
            let region = usize::from(picture.u16()?);
            self.is_whole &= region == 10;
            picture.take(region.saturating_sub(2))?;
        }
        self.allowance
            .take((3 * map.width + map.pitch) * bounds.height() as usize)?;
        let mut pixels = Vec::with_capacity(bounds.area());
        for _ in 0..bounds.height() {
            map.read_row(opcode >= 0x98, picture, &mut pixels)?;
        }
        self.paint(onto, |point| {
            let own = onto.map_point(point, from);
            let offset = || (own.y - bounds.top) * bounds.width() + own.x - bounds.left;
            bounds.contains(own).then(|| pixels[offset() as usize])
        })
    }
}

struct PixelMap {
    pitch: usize,
    width: usize,
    depth: usize,
    packing: u16,
    planes: usize,
    colours: Vec<Rgb>,
}

impl PixelMap {
    fn read_row(
        &self,
        may_be_packed: bool,
        picture: &mut Reader,
        pixels: &mut Vec<Rgb>,
    ) -> Result<()> {
        let Self {
            pitch,
            width,
            depth,
            ..
        } = *self;
        if !matches!(depth, 1 | 2 | 4 | 8 | 16 | 32) || pitch * 8 < width * depth {
            return damaged(format!(
                "rows of {pitch} bytes cannot hold {width} pixels of {depth} bits"
            ));
        }
        let is_packed = may_be_packed && pitch >= 8 && !matches!(self.packing, 1 | 2);
        let planes = self.planes.clamp(3, 4);
        let row = if is_packed {
            let length = if pitch > 250 {
                picture.u16()?
            } else {
                picture.u8()?.into()
            };
            let (whole, unit) = match depth {
                32 => (planes * width, 1),
                16 => (2 * width, 2),
                _ => ((width * depth).div_ceil(8), 1),
            };
            unpack(picture.take(length.into())?, whole, unit)?
        } else {
            picture
                .take(if depth == 32 && self.packing == 2 {
                    3 * width
                } else {
                    pitch
                })?
                .to_vec()
        };
        pixels.extend((0..width).map(|x| match depth {
            32 if is_packed => [3, 2, 1].map(|back| row[(planes - back) * width + x]),
            32 if self.packing == 2 => [0, 1, 2].map(|channel| row[3 * x + channel]),
            32 => [1, 2, 3].map(|channel| row[4 * x + channel]),
            16 => Bitmap::colour_of_word([row[2 * x], row[2 * x + 1]]),
            _ => {
                let index = usize::from(row[x * depth / 8]) >> (8 - depth - x * depth % 8)
                    & ((1 << depth) - 1);
                self.colours.get(index).copied().unwrap_or_default()
            }
        }));
        Ok(())
    }
}

fn colour_table(picture: &mut Reader) -> Result<Vec<Rgb>> {
    let (_seed, flags, last) = (picture.u32()?, picture.u16()?, picture.u16()?);
    let mut colours = vec![[0; 3]; 256];
    for place in 0..=last {
        let (index, colour) = (picture.u16()?, picture.colour()?);
        // A device's table is in order, and its indices mean nothing.
        colours[usize::from(if flags & 0x8000 == 0 { index } else { place } & 255)] = colour;
    }
    Ok(colours)
}

/// The bytes that follow an opcode, as "Imaging With QuickDraw" lists them.
fn operand_length(opcode: u16, is_wide: bool, picture: &Reader) -> Result<usize> {
    let at = |offset: usize| picture.at(picture.position() + offset);
    let text = |before: usize| Ok(before + 1 + usize::from(at(before).u8()?));
    Ok(match opcode {
        0x00 | 0x17..=0x19 | 0x1C | 0x1E | 0xB0..=0xCF | 0x8000..=0x80FF => 0,
        0x38..=0x3F | 0x48..=0x4F | 0x58..=0x5F | 0x78..=0x7F | 0x88..=0x8F => 0,
        0x04 => 1,
        0x11 => 1 + usize::from(is_wide),
        0x03 | 0x05 | 0x08 | 0x0D | 0x15 | 0x16 | 0x23 | 0xA0 => 2,
        0x06 | 0x07 | 0x0B | 0x0C | 0x0E | 0x0F | 0x21 | 0x68..=0x6F => 4,
        0x1A | 0x1B | 0x1D | 0x1F | 0x22 => 6,
        0x02 | 0x09 | 0x0A | 0x10 | 0x20 | 0x30..=0x37 | 0x40..=0x47 | 0x50..=0x57 => 8,
        0x60..=0x67 => 12,
        0x01 | 0x70..=0x77 | 0x80..=0x87 => at(0).u16()?.into(),
        0x28 => text(4)?,
        0x29 | 0x2A => text(1)?,
        0x2B => text(2)?,
        0xA1 => 4 + usize::from(at(2).u16()?),
        0x24..=0x27 | 0x2C..=0x2F | 0x92..=0x97 | 0x9C..=0x9F | 0xA2..=0xAF => {
            2 + usize::from(at(0).u16()?)
        }
        0xD0..=0xFE | 0x8100.. => 4 + at(0).size()?,
        0x0100..=0x7FFF => 2 * usize::from(opcode >> 8),
        _ => {
            return Err(FormatError::Unsupported(format!(
                "PICT opcode {opcode:#04X}"
            )));
        }
    })
}
