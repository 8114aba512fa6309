//! When two playthroughs differ, and which moment to show first.

use std::collections::BTreeMap;
use std::ops::Range;

use framelab_model::{Comparison, Digest, Frame, Moment, Output, TrackKind};

/// A shorter difference is a flash.
const LASTING_MILLIS: u32 = 500;
/// A playthrough's comparison lists only so many runs of pictures that differ.
pub(crate) const MAX_LISTED: usize = 20;

fn millis_of(name: &str) -> u32 {
    Moment::of_name(name).map_or(0, |it| it.millis)
}

/// What a playthrough shows at a time.
pub fn shown_at(output: &Output, millis: u32) -> Option<Digest> {
    let end = output.recording().timeline?.millis;
    let passed = output
        .frames
        .partition_point(|it| millis_of(&it.name) <= millis);
    output.frames[..passed]
        .last()
        .filter(|_| millis <= end)
        .map(|it| it.kept)
}

/// The times in which two playthroughs show other pictures, whatever the threshold.
pub fn unequal_times(old: &Output, new: &Output) -> Vec<Range<u32>> {
    let ends = [old, new].map(|it| it.recording().timeline.map_or(0, |it| it.millis));
    let end = ends[0].min(ends[1]);
    let mut moments = BTreeMap::<Moment, [Option<&Frame>; 2]>::new();
    for (side, output) in [old, new].into_iter().enumerate() {
        for frame in &output.frames {
            moments
                .entry(Moment::of_name(&frame.name).unwrap_or_default())
                .or_default()[side] = Some(frame);
        }
    }
    let (mut times, mut shown, mut since) = (Vec::new(), [None; 2], None);
    for (at, frames) in moments.into_iter().take_while(|(at, _)| at.millis <= end) {
        shown = [0, 1].map(|side| frames[side].map(|it| it.kept).or(shown[side]));
        match shown[0] == shown[1] {
            true => times.extend(since.take().map(|since| since..at.millis)),
            false => since = since.or(Some(at.millis)),
        }
    }
    times.extend(since.map(|since| since..end));
    times
}

/// Those of them that the comparison found to differ, from the moment at which it did. Past the
/// runs that it lists, that is taken to be all.
pub fn changed_times(old: &Output, new: &Output, comparison: &Comparison) -> Vec<Range<u32>> {
    let listed: Vec<_> = comparison
        .frame_changes
        .iter()
        .map(|it| millis_of(&it.frame))
        .collect();
    let changed = |time: Range<u32>| {
        let is_unlisted = listed
            .get(MAX_LISTED - 1)
            .is_some_and(|&last| time.start > last);
        let start = listed
            .iter()
            .find(|&at| (time.start..=time.end).contains(at));
        Some(start.copied().or(is_unlisted.then_some(time.start))?..time.end)
    };
    unequal_times(old, new)
        .into_iter()
        .filter_map(changed)
        .collect()
}

/// When a playthrough first differs for more than a flash, or else when it first differs at all.
pub fn first_lasting(old: &Output, new: &Output, comparison: &Comparison) -> Option<u32> {
    let first = comparison.play.as_ref()?.first_difference.as_ref()?;
    let times = changed_times(old, new, comparison);
    let lasting = times.iter().find(|it| it.end - it.start >= LASTING_MILLIS);
    let is_in_pictures = matches!(first.track, TrackKind::Picture | TrackKind::Timing);
    Some(
        lasting
            .filter(|_| is_in_pictures)
            .map_or(first.millis, |it| it.start),
    )
}
