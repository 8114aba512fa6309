//! Whether a count of differing pixels is a change.

use framelab_model::{Allowance, Size, Threshold};

/// Whether a frame is changed, given both sizes and the pixels that differ outside the masks.
pub fn is_changed(threshold: &Threshold, old: Size, new: Size, pixels: u64) -> bool {
    let area = u64::from(new.width) * u64::from(new.height);
    old != new
        || match threshold.allowance {
            Allowance::Pixels(allowed) => pixels > allowed,
            Allowance::Percent(allowed) => pixels as f64 * 100.0 > allowed * area as f64,
        }
}

/// Whether all that passed under `before` is sure to pass under `now`.
pub fn is_no_stricter(now: &Threshold, before: &Threshold) -> bool {
    let allows_as_many = match (now.allowance, before.allowance) {
        (_, Allowance::Pixels(0)) => true,
        (Allowance::Pixels(now), Allowance::Pixels(before)) => now >= before,
        (Allowance::Percent(now), Allowance::Percent(before)) => now >= before,
        _ => false,
    };
    let still_masked = |old| now.masks.iter().any(|mask| mask.contains(old));
    let is_kept = |mask| now.time_masks.contains(mask);
    now.tolerance >= before.tolerance
        && allows_as_many
        && before.masks.iter().all(still_masked)
        && before.time_masks.iter().all(is_kept)
}

/// Whether pictures that pass under it are equal outside its masks.
pub fn is_exact(threshold: &Threshold) -> bool {
    threshold.tolerance == 0 && threshold.allowance == Allowance::Pixels(0)
}

#[cfg(test)]
mod tests {
    use framelab_model::Rect;

    use super::*;

    const SIZE: Size = Size {
        width: 20,
        height: 10,
    };

    fn allowing(allowance: Allowance) -> Threshold {
        Threshold {
            allowance,
            ..Threshold::default()
        }
    }

    #[test]
    fn a_frame_changes_only_past_the_allowance() {
        for (allowance, most) in [
            (Allowance::Pixels(0), 0),
            (Allowance::Pixels(8), 8),
            (Allowance::Percent(1.5), 3),
        ] {
            assert!(!is_changed(&allowing(allowance), SIZE, SIZE, most));
            assert!(is_changed(&allowing(allowance), SIZE, SIZE, most + 1));
        }
    }

    #[test]
    fn another_size_is_a_change_under_any_allowance() {
        let turned = Size {
            width: 10,
            height: 20,
        };
        assert!(is_changed(
            &allowing(Allowance::Percent(100.0)),
            SIZE,
            turned,
            0
        ));
    }

    #[test]
    fn a_smaller_mask_a_lower_tolerance_or_fewer_pixels_is_stricter() {
        let masked = |width| Threshold {
            time_masks: Vec::new(),
            masks: vec![Rect {
                x: 1,
                y: 1,
                width,
                height: 4,
            }],
            ..Threshold::default()
        };
        assert!(is_no_stricter(&masked(5), &masked(4)));
        assert!(!is_no_stricter(&masked(3), &masked(4)));
        let exact = Threshold {
            tolerance: 0,
            ..Threshold::default()
        };
        assert!(!is_no_stricter(&exact, &Threshold::default()));
        assert!(!is_no_stricter(
            &allowing(Allowance::Pixels(1)),
            &allowing(Allowance::Pixels(2))
        ));
        assert!(!is_no_stricter(
            &allowing(Allowance::Percent(9.0)),
            &allowing(Allowance::Pixels(2))
        ));
    }
}
