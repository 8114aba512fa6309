//! The difference picture and thumbnails.

use framelab_frames::{draw_difference, thumbnail};
use framelab_model::Threshold;

use crate::{BLACK, RED, WHITE, picture, rect};

#[test]
fn the_difference_tells_changed_one_sided_masked_and_quiet_pixels_apart() {
    let old = picture(3, 1, |_, _| WHITE);
    let new = picture(4, 1, |x, _| [BLACK, BLACK, WHITE, WHITE][x as usize]);
    let threshold = Threshold {
        masks: vec![rect(0, 0, 1, 9)],
        ..Threshold::default()
    };
    assert_eq!(
        draw_difference(&old, &new, &threshold).pixels(),
        [
            [120, 160, 230, 255],
            [255, 0, 96, 255],
            WHITE,
            [255, 160, 0, 255]
        ]
    );
}

#[test]
fn a_thumbnail_averages_keeps_its_shape_and_never_grows() {
    let stripes = picture(8, 4, |x, _| [BLACK, WHITE][x as usize % 2]);
    assert_eq!(
        thumbnail(&stripes, 4),
        picture(4, 2, |_, _| [128, 128, 128, 255])
    );
    assert_eq!(thumbnail(&stripes, 100), stripes);
    let half_clear = picture(100, 1, |x, _| [RED, [0, 255, 0, 0]][x as usize % 2]);
    assert_eq!(thumbnail(&half_clear, 0).pixels(), [[238, 0, 0, 128]]);
}
