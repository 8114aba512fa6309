//! A picture stored as its difference from another, its *base*. One picture of a playthrough is
//! mostly the one before, and takes a tenth of a PNG's room this way.
//!
//! The file is a header, a zstd frame, and a CRC-32 of both. The frame holds the rows from the
//! first that differs to the last, and is compressed with the base's same rows as its prefix.
//! Rows of at most 256 colours are a palette and indices, numbered as the base's are, so that a
//! fade changes only the palette.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use framelab_model::{Digest, Rgba, Size};
use zstd::zstd_safe::{CCtx, CParameter, DCtx, compress_bound};

use crate::picture::area;
use crate::{MAX_PIXELS, MAX_SIDE, Picture};

const SIGNATURE: &[u8; 8] = b"\x89FLP\r\n\x1a\n";
const COLOURS: usize = 256;
const PALETTE_BYTES: usize = COLOURS * 4;
const LEVEL: i32 = 3;

/// A packed picture's file that cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("it is not a whole packed picture")]
#[non_exhaustive]
pub struct BadPack;

/// A packed picture's file, whose checksum is right.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Packed<'a> {
    /// The picture that it claims to be.
    pub digest: Digest,
    pub base: Option<Digest>,
    pub size: Size,
    top: u32,
    rows: u32,
    is_indexed: bool,
    frame: &'a [u8],
}

impl<'a> Packed<'a> {
    /// So many of a file's first bytes are enough for [`Packed::base_in`].
    pub const HEAD_BYTES: usize = SIGNATURE.len() + 64;

    /// The base that the start of a file names, unchecked. A file that is not packed names none.
    pub fn base_in(head: &[u8]) -> Option<Digest> {
        let (base, _) = head
            .strip_prefix(SIGNATURE)?
            .get(32..)?
            .split_first_chunk()?;
        (*base != [0; 32]).then(|| Digest::from_bytes(*base))
    }

    /// The size that the start of a file names, unchecked.
    pub fn size_in(head: &[u8]) -> Option<Size> {
        let numbers = head.strip_prefix(SIGNATURE)?.get(64..72)?.as_chunks().0;
        let [width, height] = [0, 1].map(|at| u32::from_be_bytes(numbers[at]));
        Some(Size { width, height })
    }

    pub fn is_packed(file: &[u8]) -> bool {
        file.starts_with(SIGNATURE)
    }

    pub fn open(file: &'a [u8]) -> Result<Self, BadPack> {
        let read = || {
            let (body, checksum) = file.split_last_chunk()?;
            (crc32fast::hash(body) == u32::from_be_bytes(*checksum)).then_some(())?;
            let (digest, _) = body.strip_prefix(SIGNATURE)?.split_first_chunk()?;
            let (numbers, frame) = body.get(Self::HEAD_BYTES..)?.split_first_chunk::<20>()?;
            let [width, height, top, rows, is_indexed] =
                std::array::from_fn(|at| u32::from_be_bytes(numbers.as_chunks().0[at]));
            let packed = Self {
                digest: Digest::from_bytes(*digest),
                base: Self::base_in(body),
                size: Size { width, height },
                top,
                rows,
                is_indexed: is_indexed != 0,
                frame,
            };
            let fits =
                width.max(height) <= MAX_SIDE && (1..=MAX_PIXELS).contains(&area(packed.size));
            let is_covered =
                top.checked_add(rows)? <= height && (packed.base.is_some() || rows == height);
            (fits && is_covered).then_some(packed)
        };
        read().ok_or(BadPack)
    }

    /// Its pixels. Whether they have its digest is for the caller to check.
    pub fn unpack(&self, base: Option<&Picture>) -> Result<Picture, BadPack> {
        if base.map(Picture::size) != self.base.map(|_| self.size) {
            return Err(BadPack);
        }
        let width = self.size.width as usize;
        let band = self.top as usize * width..(self.top + self.rows) as usize * width;
        let old = base.map_or(&[][..], |base| &base.pixels()[band.clone()]);
        let (prefix, length) = match self.is_indexed {
            true => (
                indexed(old, None).unwrap_or_default(),
                PALETTE_BYTES + band.len(),
            ),
            false => (old.as_flattened().to_vec(), band.len() * 4),
        };
        let (mut bytes, mut context) = (Vec::with_capacity(length), DCtx::create());
        let read = context
            .ref_prefix(&prefix)
            .and_then(|_| context.decompress(&mut bytes, self.frame));
        if read != Ok(length) {
            return Err(BadPack);
        }
        let mut pixels =
            base.map_or_else(|| vec![[0; 4]; band.len()], |base| base.pixels().to_vec());
        if self.is_indexed {
            let (palette, indices) = bytes.split_at(PALETTE_BYTES);
            let colour = |&index: &u8| palette.as_chunks().0[usize::from(index)];
            pixels[band]
                .iter_mut()
                .zip(indices)
                .for_each(|(pixel, index)| *pixel = colour(index));
        } else {
            pixels[band].as_flattened_mut().copy_from_slice(&bytes);
        }
        Ok(Picture::new(self.size, pixels))
    }
}

/// The file for a picture, which has this digest. A base of another size is not used.
pub fn pack(picture: &Picture, digest: Digest, base: Option<(&Picture, Digest)>) -> Vec<u8> {
    let (size, base) = (
        picture.size(),
        base.filter(|(base, _)| base.size() == picture.size()),
    );
    let differs = |y: &u32| base.is_none_or(|(base, _)| base.row(*y) != picture.row(*y));
    let top = (0..size.height).find(differs).unwrap_or(0);
    let bottom = (0..size.height).rfind(differs).map_or(0, |y| y + 1);
    let band = top as usize * size.width as usize..bottom as usize * size.width as usize;
    let old = base.map_or(&[][..], |(base, _)| &base.pixels()[band.clone()]);
    let new = &picture.pixels()[band];
    let old_indexed = indexed(old, None);
    let (is_indexed, prefix, bytes) = match indexed(new, old_indexed.as_deref()) {
        // Colours alone still find what stayed in a base that has too many.
        Some(bytes) if old_indexed.is_some() => (true, old_indexed.unwrap_or_default(), bytes),
        _ => (
            false,
            old.as_flattened().to_vec(),
            new.as_flattened().to_vec(),
        ),
    };
    let (mut frame, mut context) = (
        Vec::with_capacity(compress_bound(bytes.len())),
        CCtx::create(),
    );
    let reach = (prefix.len() + bytes.len())
        .next_power_of_two()
        .ilog2()
        .clamp(10, 27);
    let made = [
        CParameter::CompressionLevel(LEVEL),
        CParameter::WindowLog(reach),
    ]
    .into_iter()
    .try_for_each(|parameter| context.set_parameter(parameter).map(drop))
    .and_then(|()| context.ref_prefix(&prefix))
    .and_then(|_| context.compress2(&mut frame, &bytes));
    made.expect("the settings are in range, and the buffer has room");
    let mut file = SIGNATURE.to_vec();
    file.extend(digest.as_bytes());
    file.extend(base.map_or([0; 32], |(_, digest)| *digest.as_bytes()));
    let numbers = [
        size.width,
        size.height,
        top,
        bottom - top,
        is_indexed.into(),
    ];
    file.extend(numbers.into_iter().flat_map(u32::to_be_bytes));
    file.extend(frame);
    file.extend(crc32fast::hash(&file).to_be_bytes());
    file
}

/// The standard hasher would be most of the time that packing takes.
#[derive(Default)]
struct ColourHasher(u64);

impl Hasher for ColourHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes
            .iter()
            .for_each(|&byte| self.write_u32(self.0 as u32 ^ u32::from(byte)));
    }

    fn write_u32(&mut self, colour: u32) {
        self.0 = u64::from(colour)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A palette and then an index for each pixel; none if there are too many colours. Alone, colours
/// are numbered as they first appear. `like` is such a result for the base, whose numbers a colour
/// takes where it can: that of the same colour, or else that of the pixel which it replaces.
fn indexed(pixels: &[Rgba], like: Option<&[u8]>) -> Option<Vec<u8>> {
    let mut numbers = HashMap::<u32, u8, BuildHasherDefault<ColourHasher>>::default();
    // Each colour, with the first place that has it.
    let mut colours: Vec<(Rgba, usize)> = Vec::new();
    let mut bytes = vec![0; PALETTE_BYTES];
    bytes.reserve(pixels.len());
    for run in pixels.chunk_by(|one, next| one == next) {
        let number = match numbers.get(&u32::from_le_bytes(run[0])) {
            Some(&number) => number,
            None => {
                let number = u8::try_from(colours.len()).ok()?;
                numbers.insert(u32::from_le_bytes(run[0]), number);
                colours.push((run[0], bytes.len()));
                number
            }
        };
        bytes.extend(std::iter::repeat_n(number, run.len()));
    }
    let mut slots: Vec<u8> = (0..=u8::MAX).take(colours.len()).collect();
    if let Some(like) = like.filter(|like| like.len() == bytes.len()) {
        slots = slots_like(&colours, like);
        bytes[..PALETTE_BYTES].copy_from_slice(&like[..PALETTE_BYTES]);
        bytes[PALETTE_BYTES..]
            .iter_mut()
            .for_each(|number| *number = slots[usize::from(*number)]);
    }
    for ((colour, _), slot) in colours.iter().zip(slots) {
        bytes[usize::from(slot) * 4..][..4].copy_from_slice(colour);
    }
    Some(bytes)
}

fn slots_like(colours: &[(Rgba, usize)], like: &[u8]) -> Vec<u8> {
    let palette: &[Rgba] = like[..PALETTE_BYTES].as_chunks().0;
    let same_colour = |colour: &Rgba| palette.iter().position(|it| it == colour);
    // In a fade, a few colours are by chance what others were.
    let kept = colours
        .iter()
        .filter(|(colour, _)| same_colour(colour).is_some())
        .count();
    let is_fade = kept * 10 < colours.len() * 9;
    let (mut slots, mut is_taken) = (vec![None; colours.len()], [false; COLOURS]);
    for round in 0..3 {
        for ((colour, first), slot) in colours
            .iter()
            .zip(&mut slots)
            .filter(|(_, slot)| slot.is_none())
        {
            let wanted = match (round, is_fade) {
                (0, false) | (1, true) => same_colour(colour),
                (0 | 1, _) => Some(usize::from(like[*first])),
                _ => is_taken.iter().rposition(|is_taken| !is_taken),
            };
            *slot = wanted.filter(|&it| !std::mem::replace(&mut is_taken[it], true));
        }
    }
    slots.into_iter().flatten().map(|slot| slot as u8).collect()
}
