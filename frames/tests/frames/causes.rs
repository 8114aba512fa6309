//! What accounts for a difference between two pictures, and what must not be said to.

use framelab_frames::{Picture, measure};
use framelab_model::{Cause, Threshold};

use crate::{BLACK, DARK_RED, RED, WHITE, holds, noise, picture, rect, stage};

fn cause(old: &Picture, new: &Picture) -> Option<Cause> {
    measure(old, new, &Threshold::default()).cause
}

#[test]
fn other_colours_name_the_main_mapping_and_its_share() {
    let (large, small) = (rect(10, 10, 30, 10), rect(90, 60, 10, 10));
    let old = stage(WHITE, &[(large, RED), (small, BLACK)]);
    assert_eq!(
        cause(&old, &stage(WHITE, &[(large, DARK_RED), (small, RED)])),
        Some(Cause::Recoloured {
            from: RED,
            to: DARK_RED,
            share: 0.75,
            background: false
        })
    );
    assert_eq!(
        cause(&old, &stage(DARK_RED, &[(large, RED), (small, BLACK)])),
        Some(Cause::Recoloured {
            from: WHITE,
            to: DARK_RED,
            share: 1.0,
            background: true
        })
    );
}

#[test]
fn a_sprite_that_vanishes_or_changes_shape_is_neither_recoloured_nor_moved() {
    let other = (rect(90, 60, 10, 10), RED);
    let old = stage(WHITE, &[(rect(10, 10, 30, 10), BLACK), other]);
    assert_eq!(cause(&old, &stage(WHITE, &[other])), None);
    assert_eq!(
        cause(&old, &stage(WHITE, &[(rect(10, 10, 36, 10), BLACK), other])),
        None
    );
    assert_eq!(
        cause(&old, &stage(WHITE, &[(rect(50, 30, 20, 15), BLACK), other])),
        None
    );
}

#[test]
fn a_moved_sprite_is_found_on_a_plain_or_busy_ground() {
    let from = rect(60, 50, 24, 18);
    for (dx, dy) in [(1, 0), (0, -1), (-3, 5), (7, 7), (50, -40), (-45, 0)] {
        for (is_ground_busy, is_sprite_busy) in
            [(false, false), (false, true), (true, false), (true, true)]
        {
            let draw = |dx: i32, dy: i32| {
                picture(160, 120, |x, y| {
                    let (inner_x, inner_y) =
                        (x.wrapping_add_signed(-dx), y.wrapping_add_signed(-dy));
                    match holds(&from, inner_x, inner_y) {
                        true if is_sprite_busy => noise(1, inner_x, inner_y),
                        true => RED,
                        false if is_ground_busy => noise(2, x, y),
                        false => WHITE,
                    }
                })
            };
            assert_eq!(
                cause(&draw(0, 0), &draw(dx, dy)),
                Some(Cause::Moved {
                    region: from,
                    dx,
                    dy
                }),
                "busy ground {is_ground_busy}, busy sprite {is_sprite_busy}"
            );
        }
    }
}

#[test]
fn a_move_beside_another_change_is_not_called_a_move() {
    let old = stage(WHITE, &[(rect(10, 10, 20, 20), RED)]);
    let new = stage(
        WHITE,
        &[(rect(14, 10, 20, 20), RED), (rect(100, 90, 1, 1), BLACK)],
    );
    assert_eq!(cause(&old, &new), None);
}

#[test]
fn blank_and_resized_pictures_are_said_to_be() {
    let (blank, drawn) = (stage(BLACK, &[]), stage(WHITE, &[(rect(1, 1, 1, 1), RED)]));
    assert_eq!(
        cause(&blank, &drawn),
        Some(Cause::Blank { was_blank: true })
    );
    assert_eq!(
        cause(&drawn, &blank),
        Some(Cause::Blank { was_blank: false })
    );
    let cropped = picture(160, 100, |_, _| BLACK);
    assert_eq!(
        cause(&blank, &cropped),
        Some(Cause::Resized {
            old: blank.size(),
            new: cropped.size()
        })
    );
}
