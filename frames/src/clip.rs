//! A few seconds of two plays side by side, as an animated PNG.

use framelab_model::Size;

use crate::{Picture, thumbnail};

/// Of each side.
const MAX_WIDTH: u32 = 400;
const MAX_HEIGHT: u32 = 600;
const GAP: u32 = 8;
const GREY: [u8; 3] = [128; 3];

/// Takes each pair of pictures with its time on the screen in milliseconds. The first pair is also
/// what a viewer shows that does not animate. None if there is no picture.
pub fn clip(steps: impl Iterator<Item = ([Option<Picture>; 2], u16)>) -> Option<Vec<u8>> {
    let reduced = |picture: Option<Picture>| picture.map(|it| thumbnail(&it, MAX_WIDTH));
    let steps: Vec<_> = steps
        .map(|(pair, millis)| (pair.map(reduced), millis))
        .collect();
    let sizes = steps
        .iter()
        .flat_map(|(pair, _)| pair)
        .flatten()
        .map(Picture::size);
    let Size { width, height } = sizes.reduce(|one, other| Size {
        width: one.width.max(other.width),
        height: one.height.max(other.height),
    })?;
    let height = height.min(MAX_HEIGHT);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2 * width + GAP, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(steps.len() as u32, 0).ok()?;
    let mut writer = encoder.write_header().ok()?;
    for ([old, new], millis) in &steps {
        let pixel = |x: u32, y| {
            let (side, x) = x.checked_sub(width + GAP).map_or((old, x), |x| (new, x));
            side.as_ref()
                .and_then(|it| it.get(x, y))
                .map_or(GREY, |[red, green, blue, _]| [red, green, blue])
        };
        let rows = (0..height).flat_map(|y| (0..2 * width + GAP).map(move |x| (x, y)));
        let pixels: Vec<_> = rows.map(|(x, y)| pixel(x, y)).collect();
        writer.set_frame_delay(*millis, 1000).ok()?;
        writer.write_image_data(pixels.as_flattened()).ok()?;
    }
    writer.finish().ok()?;
    Some(file)
}
