//! How much a difference shows, for ranking.
//!
//! `image-compare` gives means over a whole frame, in which a damaged sprite hardly counts, and a whole
//! frame is slow to score. So it is shown a strip of tiles taken evenly from the pixels that
//! differ, and its answer is weighted by how many those are.

use image::RgbImage;
use image_compare::{Algorithm, rgb_similarity_structure};

use crate::marks::Marks;
use crate::picture::{Picture, area, over_grey};
use crate::regions::{TILE, Tiles};

const SAMPLES: u64 = 16;
const BACKGROUND_GREY: u8 = 128;

pub(crate) fn score(old: &Picture, new: &Picture, marks: &Marks, tiles: &Tiles) -> f32 {
    if old.size() != new.size() {
        return 1.0;
    }
    let pixels = marks.count();
    if pixels == 0 {
        return 0.0;
    }
    let corners = sample(tiles, pixels);
    let strip = |marked_side: &Picture| {
        RgbImage::from_fn(TILE * corners.len() as u32, TILE, |x, y| {
            let (left, top) = corners[(x / TILE) as usize];
            let x = (left + x % TILE).min(old.size().width - 1);
            let y = (top + y).min(old.size().height - 1);
            // What is masked or within the tolerance must not count.
            let side = if marks.has(x, y) { marked_side } else { old };
            over_grey(side.row(y)[x as usize], BACKGROUND_GREY).into()
        })
    };
    let (before, after) = (strip(old), strip(new));
    // Structure alone can miss a change of colour, and the error alone a fine detail.
    let [structure, error] =
        [Algorithm::MSSIMSimple, Algorithm::RootMeanSquared].map(|algorithm| {
            rgb_similarity_structure(&algorithm, &before, &after)
                .map_or(1.0, |similarity| (1.0 - similarity.score).clamp(0.0, 1.0))
        });
    let contrast = ((structure + error) / 2.0).sqrt();
    let extent = (pixels as f64).ln_1p() / (area(old.size()) as f64).ln_1p();
    (contrast * extent) as f32
}

/// The tiles that hold every so-many-th differing pixel.
fn sample(tiles: &Tiles, pixels: u64) -> Vec<(u32, u32)> {
    let mut corners = Vec::new();
    let mut passed = 0;
    for (corner, marked) in tiles.marked() {
        passed += u64::from(marked);
        while (2 * corners.len() as u64 + 1) * pixels < 2 * SAMPLES * passed {
            corners.push(corner);
        }
    }
    corners
}
