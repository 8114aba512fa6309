//! The crate's behaviour, through its public functions.

mod alpha;
mod causes;
mod comparing;
mod drawing;
mod explanations;
mod formats;
mod other_formats;
mod packing;

use framelab_frames::Picture;
use framelab_model::{Rect, Rgba, Size};

const WHITE: Rgba = [255; 4];
const BLACK: Rgba = [0, 0, 0, 255];
const RED: Rgba = [238, 0, 0, 255];
const DARK_RED: Rgba = [144, 0, 0, 255];

fn picture(width: u32, height: u32, pixel: impl FnMut(u32, u32) -> Rgba) -> Picture {
    Picture::from_fn(Size { width, height }, pixel)
}

const fn rect(x: u32, y: u32, width: u32, height: u32) -> Rect {
    Rect {
        x,
        y,
        width,
        height,
    }
}

fn holds(area: &Rect, x: u32, y: u32) -> bool {
    area.contains(&rect(x, y, 1, 1))
}

/// Boxes on a ground of 160×120, the first on top.
fn stage(ground: Rgba, boxes: &[(Rect, Rgba)]) -> Picture {
    picture(160, 120, |x, y| {
        boxes
            .iter()
            .find(|(area, _)| holds(area, x, y))
            .map_or(ground, |(_, colour)| *colour)
    })
}

/// An opaque colour that looks random and depends only on its arguments.
fn noise(seed: u32, x: u32, y: u32) -> Rgba {
    let mut random =
        fastrand::Rng::with_seed(u64::from(seed) << 40 | u64::from(x) << 20 | u64::from(y));
    [random.u8(..), random.u8(..), random.u8(..), 255]
}
