//! Whether a flaky case's noise could be masked.

use framelab_model::{ChangeKind, Comparison, Output, Rect, Size};

use crate::{Rules, verdict};

/// A mask over more than one part in so many of a picture would hide too much.
const MAX_MASK_PART: u64 = 4;

/// How one attempt differs from another on the same build.
pub fn between(one: &Output, other: &Output, rules: Rules<'_>) -> Comparison {
    verdict::between(one, other, rules).comparison
}

/// The box round all that differs. None unless pixels are all that differs.
pub fn extent(comparisons: &[Comparison]) -> Option<Rect> {
    let only_pixels = |comparison: &Comparison| {
        let Comparison {
            frame_changes,
            explanations: _,
            new_errors,
            gone_errors,
            replay,
            trace_changes,
            play,
            backtrace: _,
            cost: _,
            cost_changes: _,
            cost_notes: _,
            new_warnings: _,
            returns_to: _,
            engine_changes: _,
            quarantine: _,
        } = comparison;
        frame_changes
            .iter()
            .all(|change| change.kind == ChangeKind::Pixels && !change.regions.is_empty())
            && new_errors.is_empty()
            && gone_errors.is_empty()
            && replay.is_none()
            && trace_changes.is_empty()
            // A playthrough lists only some of the pictures that differ.
            && play.is_none()
    };
    let regions = comparisons
        .iter()
        .flat_map(|it| &it.frame_changes)
        .flat_map(|change| change.regions.iter().copied());
    regions
        .reduce(around)
        .filter(|_| comparisons.iter().all(only_pixels))
}

fn around(one: Rect, other: Rect) -> Rect {
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    Rect {
        x,
        y,
        width: one.right().max(other.right()) - x,
        height: one.bottom().max(other.bottom()) - y,
    }
}

/// Whether a box is small enough to be called one place in a picture.
pub fn is_one_place(mask: Rect, picture: Size) -> bool {
    u64::from(mask.width) * u64::from(mask.height)
        <= u64::from(picture.width) * u64::from(picture.height) / MAX_MASK_PART
}
