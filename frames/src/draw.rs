//! Pictures made for people: the difference, and thumbnails.

use std::ops::Range;

use framelab_model::{Rgba, Size, Threshold};

use crate::alpha::visible_pair;
use crate::decode::MAX_PIXELS;
use crate::marks::Marks;
use crate::picture::{Picture, over_grey};

const DIFFERENT: Rgba = [255, 0, 96, 255];
const ONE_SIDED: Rgba = [255, 160, 0, 255];
const MASK_STRIPE: Rgba = [120, 160, 230, 255];

/// The new picture in pale grey, with differing pixels in red, those that only one picture has
/// in orange, and masks striped in blue. It is large enough for both, up to the limit on pixels.
pub fn draw_difference(old: &Picture, new: &Picture, threshold: &Threshold) -> Picture {
    let [old, new] = visible_pair(old, new);
    let marks = Marks::between(&old, &new, threshold);
    let mut size = marks.size();
    size.height = size.height.min((MAX_PIXELS / u64::from(size.width)) as u32);
    let width = size.width as usize;
    let mut pixels = vec![[0; 4]; width * size.height as usize];
    for (y, row) in (0..).zip(pixels.chunks_exact_mut(width)) {
        for (pixel, &source) in row.iter_mut().zip(new.row(y)) {
            *pixel = pale(source);
        }
        for mask in threshold
            .masks
            .iter()
            .filter(|mask| (mask.y..mask.bottom()).contains(&y))
        {
            for x in (mask.x..mask.right().min(size.width)).filter(|x| (x + y) % 8 < 2) {
                row[x as usize] = MASK_STRIPE;
            }
        }
    }
    for (y, columns) in marks.spans().take_while(|(y, _)| *y < size.height) {
        let common = old.row(y).len().min(new.row(y).len());
        for x in columns.map(|x| x as usize) {
            pixels[y as usize * width + x] = if x < common { DIFFERENT } else { ONE_SIDED };
        }
    }
    Picture::new(size, pixels)
}

fn pale(pixel: Rgba) -> Rgba {
    let [r, g, b] = over_grey(pixel, 255).map(u32::from);
    let grey = 192 + ((77 * r + 150 * g + 29 * b) >> 10) as u8;
    [grey, grey, grey, 255]
}

/// The picture at most `width` wide, each pixel the mean of those that it stands for.
pub fn thumbnail(picture: &Picture, width: u32) -> Picture {
    let picture = picture.visible();
    let full = picture.size();
    let width = width.clamp(1, full.width);
    let height = ((full.height * width + full.width / 2) / full.width).max(1);
    let part = |index: u32, parts: u32, whole: u32| -> Range<u32> {
        index * whole / parts..(index + 1) * whole / parts
    };
    Picture::from_fn(Size { width, height }, |x, y| {
        let (columns, rows) = (part(x, width, full.width), part(y, height, full.height));
        let covered = (columns.len() * rows.len()) as u64;
        let (mut colour, mut alpha) = ([0_u64; 3], 0_u64);
        for y in rows {
            for pixel in &picture.row(y)[columns.start as usize..columns.end as usize] {
                // By alpha, so that the colour of a transparent pixel does not bleed.
                for (sum, &channel) in colour.iter_mut().zip(pixel) {
                    *sum += u64::from(channel) * u64::from(pixel[3]);
                }
                alpha += u64::from(pixel[3]);
            }
        }
        let [r, g, b] = colour.map(|sum| ((sum + alpha / 2) / alpha.max(1)) as u8);
        [r, g, b, ((alpha + covered / 2) / covered) as u8]
    })
}
