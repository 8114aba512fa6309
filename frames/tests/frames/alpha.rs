//! Pictures whose alpha is 0 throughout.

use framelab_frames::{
    Picture, count, count_files, draw_difference, identify, measure, visible_png,
};
use framelab_model::{Digest, Rgba, Threshold};

use crate::{BLACK, RED, picture};

const CLEAR: Rgba = [0; 4];
const CLEAR_RED: Rgba = [238, 0, 0, 0];
const CLEAR_BLUE: Rgba = [0, 0, 238, 0];

/// 2×2, with the last pixel in a colour of its own.
fn corner(ground: Rgba, last: Rgba) -> Picture {
    picture(2, 2, |x, y| if x + y == 2 { last } else { ground })
}

#[test]
fn only_a_picture_without_any_alpha_counts_by_its_colours() {
    let threshold = Threshold::default();
    for (one, other, pixels) in [
        (
            corner(CLEAR_RED, CLEAR_RED),
            corner(CLEAR_BLUE, CLEAR_BLUE),
            4,
        ),
        (corner(CLEAR_RED, CLEAR_RED), corner(RED, RED), 0),
        (corner(CLEAR, CLEAR), corner(CLEAR, CLEAR_RED), 1),
        (corner(CLEAR, CLEAR), corner(BLACK, BLACK), 0),
        (corner(CLEAR_RED, RED), corner(CLEAR_BLUE, RED), 0),
        (corner(CLEAR, CLEAR), corner(CLEAR_BLUE, RED), 1),
        (corner(CLEAR_RED, CLEAR_RED), corner(CLEAR_BLUE, RED), 3),
    ] {
        for (old, new) in [(&one, &other), (&other, &one)] {
            let drawn = draw_difference(old, new, &threshold);
            let counts = [
                count(old, new, &threshold),
                measure(old, new, &threshold).pixels,
                count_files(&old.to_png(), &new.to_png(), &threshold)
                    .unwrap()
                    .pixels,
                drawn.pixels().iter().filter(|it| it[0] != it[1]).count() as u64,
            ];
            assert_eq!(counts, [pixels; 4], "{:?} {:?}", old.pixels(), new.pixels());
        }
    }
}

#[test]
fn it_is_shown_opaque_and_keeps_its_digest() {
    let file = corner(CLEAR_RED, CLEAR_RED).to_png();
    let stored = [
        [0, 0, 0, 2],
        [0, 0, 0, 2],
        CLEAR_RED,
        CLEAR_RED,
        CLEAR_RED,
        CLEAR_RED,
    ];
    let digest = Digest::of(stored.as_flattened());
    assert_eq!(identify(&file), Ok(digest));
    assert_eq!(Picture::decode(&file).unwrap().digest(), digest);
    assert_eq!(Picture::decode(&visible_png(file)), Ok(corner(RED, RED)));
    let partly = corner(CLEAR_RED, RED).to_png();
    assert_eq!(visible_png(partly.clone()), partly);
}
