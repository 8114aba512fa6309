//! A line for each way in which a case's frames changed.

mod align;
mod words;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use framelab_model::{Cause, Digest, Explanation, Frame, FrameChange};

/// Explains `changes`, the frames that are past the threshold between `old` and `new`.
///
/// There is at least one explanation whenever there is a change. Those of changed pixels come
/// first, the one that covers most frames leading; then those of order and timing; then a blank
/// first frame, which therefore leads only where it is all that changed.
pub fn explain(old: &[Frame], new: &[Frame], changes: &[FrameChange]) -> Vec<Explanation> {
    if changes.is_empty() {
        return Vec::new();
    }
    let blank_start = blank_start(old, new, changes);
    let skipped = usize::from(blank_start.is_some());
    let rest: Vec<&FrameChange> = changes
        .iter()
        .filter(|change| skipped == 0 || change.frame != old[0].name)
        .collect();
    let mut lines = Vec::new();
    if !rest.is_empty() {
        let (old, new) = (&old[skipped..], &new[skipped..]);
        let found = align::align(old, new, changes);
        let by_name: HashMap<&str, &FrameChange> = rest
            .iter()
            .map(|&change| (&*change.frame, change))
            .collect();
        let mut in_place = Vec::new();
        let mut unpaired = Vec::new();
        for (was, is) in &found.replaced {
            let (was, is) = (&old[was.clone()], &new[is.clone()]);
            let paired = paired(was, is, &by_name);
            if paired.is_empty() {
                unpaired.push(words::replaced(was, is));
            }
            in_place.extend(paired);
        }
        lines.extend(by_cause(&in_place));
        lines.extend(unpaired.into_iter().next());
        lines.extend(words::dropped(old, &found.dropped));
        lines.extend(words::inserted(new, &found.inserted));
        lines.extend(words::retimed(old, new, &found.retimed));
        if lines.is_empty() {
            lines.push(words::renamed(&rest));
        }
    }
    lines.extend(blank_start.map(words::blank_start));
    lines
}

/// Whether the old side is the blank one, where one side starts with a single blank frame.
fn blank_start(old: &[Frame], new: &[Frame], changes: &[FrameChange]) -> Option<bool> {
    let first = old
        .first()
        .filter(|first| new.first().is_some_and(|other| other.name == first.name))?;
    let change = changes.iter().find(|change| change.frame == first.name)?;
    let Some(Cause::Blank { was_blank }) = change.cause else {
        return None;
    };
    let blank = if was_blank { old } else { new };
    (blank.get(1)?.kept != blank[0].kept).then_some(was_blank)
}

/// The measured changes that compare a picture of `was` with one of `is`.
fn paired<'a>(
    was: &[Frame],
    is: &[Frame],
    by_name: &HashMap<&str, &'a FrameChange>,
) -> Vec<&'a FrameChange> {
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
