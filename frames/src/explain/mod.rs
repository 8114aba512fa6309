//! A line for each way in which a case's frames changed.

mod align;
mod words;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use framelab_model::{Cause, Comparison, Digest, Explanation, Frame, FrameChange};

pub use self::words::title as describe;

/// Explains `changes`, the frames that are past the threshold between `old` and `new`.
///
/// There is at least one explanation whenever there is a change. Those of changed pixels come
/// first, the one that covers most frames leading; then those of order and timing; then what
/// concerns the first frame alone, which therefore leads only where it is all that changed.
pub fn explain(old: &[Frame], new: &[Frame], changes: &[FrameChange]) -> Vec<Explanation> {
    let mut by_name: ByName = changes
        .iter()
        .map(|change| (&*change.frame, change))
        .collect();
    let start = start(old, new, &by_name);
    let skipped = usize::from(start.is_some());
    if start.is_some() {
        by_name.remove(&*old[0].name);
    }
    let mut lines = Vec::new();
    if let Some(first) = changes
        .iter()
        .find(|change| by_name.contains_key(&*change.frame))
    {
        lines = sequence(&old[skipped..], &new[skipped..], &by_name);
        if lines.is_empty() {
            lines.push(words::renamed(&first.frame, by_name.len()));
        }
    }
    lines.extend(start);
    lines
}

/// The change that the first explanation describes, if it has two pictures. Otherwise the first
/// of those that differ most and longest: a movie's first frame often differs most, and says least.
pub fn telling_change(comparison: &Comparison) -> Option<&FrameChange> {
    let changes = &comparison.frame_changes;
    let pairs = changes
        .iter()
        .filter(|it| it.old.is_some() && it.new.is_some());
    let described = comparison
        .explanations
        .first()
        .and_then(|first| described_change(first, changes));
    let mut weights: HashMap<_, u64> = HashMap::new();
    for change in pairs.clone() {
        *weights.entry((change.old, change.new)).or_default() += change.pixels;
    }
    match comparison.play {
        // The rest follows from the first.
        Some(_) => pairs.clone().next(),
        None => described.or_else(|| pairs.rev().max_by_key(|it| weights[&(it.old, it.new)])),
    }
}

/// The change whose figures or cause an explanation gives, if it gives any one's.
fn described_change<'a>(
    explanation: &Explanation,
    changes: &'a [FrameChange],
) -> Option<&'a FrameChange> {
    let is_told = |change: &&FrameChange| match &change.cause {
        Some(cause) => words::title(cause) == explanation.group,
        None => change.pixels > 0 && explanation.text.starts_with(&words::patch(change)),
    };
    let told: Vec<_> = changes
        .iter()
        .filter(|it| it.old.is_some() && it.new.is_some())
        .filter(is_told)
        .collect();
    (!told.is_empty()).then(|| words::typical(&told))
}

/// The changed frames.
type ByName<'a> = HashMap<&'a str, &'a FrameChange>;

/// The line for a first frame that one side took before the stage was drawn, or fully drawn.
fn start(old: &[Frame], new: &[Frame], changes: &ByName) -> Option<Explanation> {
    let ([old_1, old_2, ..], [new_1, new_2, ..]) = (old, new) else {
        return None;
    };
    let first = changes
        .get(&*old_1.name)
        .filter(|_| old_1.name == new_1.name)?;
    if first.lacks_picture() {
        return None;
    }
    let (old_moves, new_moves) = (old_1.kept != old_2.kept, new_1.kept != new_2.kept);
    if let Some(Cause::Blank { was_blank }) = first.cause {
        let is_single = if was_blank { old_moves } else { new_moves };
        return is_single.then(|| words::blank_start(was_blank));
    }
    let title = |change: &FrameChange| change.cause.as_ref().map(describe);
    let second = changes.get(&*new_2.name);
    let shares_cause =
        second.is_some_and(|second| first.cause.is_some() && title(second) == title(first));
    // If the rest has shifted, the first frame is only the start of that.
    let has_shifted = second
        .is_some_and(|second| second.new == first.old || second.old == first.new)
        || old.get(2).zip(new.get(2)).is_some_and(|(old_3, new_3)| {
            old_3.kept != new_3.kept && (old_3.kept == new_2.kept || new_3.kept == old_2.kept)
        });
    (old_moves != new_moves && !shares_cause && !has_shifted).then(|| words::early_start(old_moves))
}

fn sequence(old: &[Frame], new: &[Frame], changes: &ByName) -> Vec<Explanation> {
    let found = align::align(old, new, changes);
    let (mut in_place, mut unpaired) = (Vec::new(), Vec::new());
    let mut length = None;
    for (was, is) in &found.replaced {
        let ends_both = was.end == old.len() && is.end == new.len();
        let (was, is) = (&old[was.clone()], &new[is.clone()]);
        let paired = paired(was, is, changes);
        if paired.is_empty() {
            unpaired.push((was, is));
        } else if ends_both {
            length = words::length(old.len(), new.len());
        }
        in_place.extend(paired);
    }
    let (lost, measured): (Vec<_>, Vec<_>) =
        in_place.into_iter().partition(|it| it.lacks_picture());
    let mut lines = by_cause(&measured);
    lines.extend(words::lost(&lost));
    lines.extend(words::replaced(&unpaired));
    lines.extend(words::dropped(old, &found.dropped));
    lines.extend(words::inserted(new, &found.inserted));
    lines.extend(words::retimed(old, new, &found.retimed));
    lines.extend(length);
    lines
}

/// The measured changes that compare a picture of `was` with one of `is`.
fn paired<'a>(was: &[Frame], is: &[Frame], by_name: &ByName<'a>) -> Vec<&'a FrameChange> {
    let gone: HashSet<Digest> = was.iter().map(|frame| frame.kept).collect();
    let frames = if is.is_empty() { was } else { is };
    let changes = frames
        .iter()
        .filter_map(|frame| by_name.get(&*frame.name).copied());
    changes
        .filter(|change| {
            change.new.is_some()
                && change
                    .old
                    .is_some_and(|old| gone.is_empty() || gone.contains(&old))
        })
        .collect()
}

/// A line for each cause, and one for all the frames that have none.
fn by_cause(changes: &[&FrameChange]) -> Vec<Explanation> {
    let mut alike: HashMap<Option<String>, Vec<&FrameChange>> = HashMap::new();
    for &change in changes {
        alike
            .entry(change.cause.as_ref().map(words::title))
            .or_default()
            .push(change);
    }
    let mut lines: Vec<_> = alike
        .values()
        .map(|changes| (Reverse(changes.len()), words::changed(changes)))
        .collect();
    lines.sort_by(|(a, first), (b, second)| {
        (a, first.kind, &first.group).cmp(&(b, second.kind, &second.group))
    });
    lines.into_iter().map(|(_, line)| line).collect()
}
