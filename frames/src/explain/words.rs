//! The wording of explanations. A group's title holds only what like changes have in common.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Range;

use framelab_model::{
    Cause, Digest, Explanation, ExplanationKind as Kind, Frame, FrameChange, Rect, Rgba, Size,
};
use serde::Serialize;

use crate::regions::union;

/// A cause in words, without the figures in which like changes differ.
pub fn title(cause: &Cause) -> String {
    match *cause {
        Cause::Resized { old, new } => format!("Resized from {} to {}", size(old), size(new)),
        Cause::Blank { was_blank: true } => "Drawn where it was blank".to_owned(),
        Cause::Blank { was_blank: false } => "Blank where it was drawn".to_owned(),
        Cause::Recoloured {
            from,
            to,
            background,
            ..
        } => {
            let what = if background {
                "Background changed colour"
            } else {
                "Same shapes in other colours"
            };
            format!("{what}: {} → {}", colour(from), colour(to))
        }
        Cause::Moved { dx, dy, .. } => {
            let ways = [(dx, "right", "left"), (dy, "down", "up")]
                .into_iter()
                .filter(|way| way.0 != 0);
            let ways: Vec<String> = ways
                .map(|(by, more, less)| {
                    format!(
                        "{} {}",
                        amount(by.unsigned_abs().into(), "pixel"),
                        if by > 0 { more } else { less }
                    )
                })
                .collect();
            format!("A region moved {}", ways.join(" and "))
        }
    }
}

/// The line for frames, at least one, that changed in place for one cause or for none.
pub(super) fn changed(changes: &[&FrameChange]) -> Explanation {
    let typical = typical(changes);
    let when = frames(&changes[0].frame, changes.len());
    let Some(cause) = &typical.cause else {
        return redrawn(typical, changes, &when);
    };
    let (kind, detail) = match *cause {
        Cause::Resized { .. } => (Kind::Resized, String::new()),
        Cause::Blank { .. } => (Kind::Blank, String::new()),
        Cause::Recoloured { share, .. } => {
            let percent = (share * 100.0).floor();
            (
                Kind::Recoloured,
                format!(
                    " ({percent}% of {})",
                    amount(typical.pixels, "differing pixel")
                ),
            )
        }
        Cause::Moved { region, .. } => (Kind::Moved, format!(" ({})", place(region))),
    };
    let group = title(cause);
    Explanation {
        kind,
        text: format!("{group}{detail} in {when}"),
        group,
    }
}

/// The line for frames that could not be measured. Nothing says that two such changes are alike
/// but their pictures' digests.
pub(super) fn lost(changes: &[&FrameChange]) -> Option<Explanation> {
    let when = frames(&changes.first()?.frame, changes.len());
    let pictures: BTreeSet<_> = changes.iter().map(|it| (it.old, it.new)).collect();
    let what = "A stored picture is lost or damaged";
    Some(Explanation {
        kind: Kind::Redrawn,
        text: format!("{what}, so {when} could not be compared"),
        group: format!("{what} {}", tag(&pictures)),
    })
}

/// The change that is shown longest, and of those the largest.
pub(super) fn typical<'a>(changes: &[&'a FrameChange]) -> &'a FrameChange {
    let held = changes
        .chunk_by(|a, b| (a.old, a.new) == (b.old, b.new))
        .rev();
    held.max_by_key(|held| (held.len(), held[0].pixels))
        .expect("a cause has a frame")[0]
}

fn bounds(change: &FrameChange) -> Option<Rect> {
    change.regions.iter().copied().reduce(union)
}

/// A change that has no cause.
pub(super) fn patch(change: &FrameChange) -> String {
    let within = bounds(change).map(|bounds| format!(" within {}", place(bounds)));
    format!(
        "{} redrawn{}",
        amount(change.pixels, "pixel"),
        within.unwrap_or_default()
    )
}

fn redrawn(typical: &FrameChange, changes: &[&FrameChange], when: &str) -> Explanation {
    let what = patch(typical);
    // An irregular patch is known by its count and box, whatever is round it. A full box could
    // hold anything, so its pictures stand for it.
    let patches: BTreeSet<_> = changes
        .iter()
        .map(|change| {
            let is_ragged = bounds(change).is_some_and(|bounds| {
                change.pixels < u64::from(bounds.width) * u64::from(bounds.height)
            });
            (
                change.pixels,
                bounds(change),
                (!is_ragged).then_some((change.old, change.new)),
            )
        })
        .collect();
    let (group, others) = match patches.first() {
        Some((.., None)) if patches.len() == 1 => (what.clone(), ""),
        _ if patches.len() == 1 => (format!("{what} {}", tag(&patches)), ""),
        _ => (format!("{what} {}", tag(&patches)), ", and other patches,"),
    };
    Explanation {
        kind: Kind::Redrawn,
        text: format!("{what}{others} in {when}"),
        group,
    }
}

/// Old and new pictures in each other's place, which no frame of one name compares.
pub(super) fn replaced(places: &[(&[Frame], &[Frame])]) -> Option<Explanation> {
    let mut shown = places
        .iter()
        .flat_map(|&(was, is)| if is.is_empty() { was } else { is })
        .peekable();
    let first = &shown.peek()?.name;
    let pictures = folded(places.iter().flat_map(|&(was, is)| was.iter().chain(is)));
    Some(Explanation {
        kind: Kind::Redrawn,
        text: format!("Other pictures in {}", frames(first, shown.count())),
        group: format!("Other pictures {}", tag(&pictures)),
    })
}

/// For a case that ends on other pictures, and at another frame.
pub(super) fn length(old: usize, new: usize) -> Option<Explanation> {
    let by = amount(old.abs_diff(new) as u64, "frame");
    match new.cmp(&old) {
        Ordering::Greater => Some(plain(Kind::Inserted, format!("It plays {by} longer"))),
        Ordering::Less => Some(plain(Kind::Dropped, format!("It ends {by} earlier"))),
        Ordering::Equal => None,
    }
}

pub(super) fn inserted(new: &[Frame], places: &[Range<usize>]) -> Option<Explanation> {
    one_sided(Kind::Inserted, "inserted", new, places)
}

pub(super) fn dropped(old: &[Frame], places: &[Range<usize>]) -> Option<Explanation> {
    one_sided(Kind::Dropped, "dropped", old, places)
}

fn one_sided(
    kind: Kind,
    verb: &str,
    side: &[Frame],
    places: &[Range<usize>],
) -> Option<Explanation> {
    let first = &side[places.first()?.start].name;
    let shown = places.iter().flat_map(|place| &side[place.clone()]);
    let pictures = folded(shown.clone());
    let what = format!("{} {verb}", amount(pictures.len() as u64, "picture"));
    Some(Explanation {
        kind,
        text: format!("{what}: {}", frames(first, shown.count())),
        group: format!("{what} {}", tag(&pictures)),
    })
}

pub(super) fn retimed(
    old: &[Frame],
    new: &[Frame],
    holds: &[(Range<usize>, Range<usize>)],
) -> Option<Explanation> {
    let (was, is) = holds.first()?;
    let by = amount(was.len().abs_diff(is.len()) as u64, "frame");
    let is_last = was.end == old.len() && is.end == new.len();
    let mut group = match (is_last, is.len() > was.len()) {
        (true, true) => format!("The last picture is held {by} longer"),
        (true, false) => format!("The last picture is held {by} less"),
        (false, true) => format!("The same pictures, {by} later"),
        (false, false) => format!("The same pictures, {by} earlier"),
    };
    let held = amount(is.len() as u64, "frame");
    let mut text = format!(
        "{group}: that of frame {} stays for {held}, not {}",
        new[is.start].name,
        was.len()
    );
    if let [_, others @ ..] = holds
        && !others.is_empty()
    {
        let shifts: Vec<_> = holds
            .iter()
            .map(|(was, is)| is.len() as i64 - was.len() as i64)
            .collect();
        text += &format!(", and the time changes for {} more", others.len());
        group += &format!(", and further shifts {}", tag(&shifts));
    }
    Some(Explanation {
        kind: Kind::Timing,
        text,
        group,
    })
}

pub(super) fn renamed(first: &str, count: usize) -> Explanation {
    let group = "The same pictures under other numbers or names".to_owned();
    let text = format!("{group}: {}", frames(first, count));
    Explanation {
        kind: Kind::Timing,
        text,
        group,
    }
}

pub(super) fn blank_start(was_blank: bool) -> Explanation {
    let text = if was_blank {
        "The blank first frame is now drawn"
    } else {
        "The first frame is now blank"
    };
    plain(Kind::BlankFirstFrame, text)
}

pub(super) fn early_start(was_different: bool) -> Explanation {
    if was_different {
        plain(
            Kind::Dropped,
            "The first frame now shows the picture of the second",
        )
    } else {
        plain(
            Kind::Inserted,
            "The first frame no longer shows the picture of the second",
        )
    }
}

fn plain(kind: Kind, text: impl Into<String>) -> Explanation {
    let text = text.into();
    Explanation {
        kind,
        group: text.clone(),
        text,
    }
}

fn folded<'a>(frames: impl Iterator<Item = &'a Frame>) -> Vec<Digest> {
    let mut pictures: Vec<Digest> = frames.map(|frame| frame.kept).collect();
    pictures.dedup();
    pictures
}

/// Tells apart changes that a short title cannot.
fn tag(particulars: &impl Serialize) -> String {
    format!("[{}]", &Digest::of_json(particulars).short()[..8])
}

fn frames(first: &str, count: usize) -> String {
    match count {
        1 => format!("frame {first}"),
        _ => format!("{count} frames from frame {first}"),
    }
}

fn amount(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn size(Size { width, height }: Size) -> String {
    format!("{width}×{height}")
}

fn place(
    Rect {
        x,
        y,
        width,
        height,
    }: Rect,
) -> String {
    format!("{width}×{height} at {x},{y}")
}

fn colour([r, g, b, a]: Rgba) -> String {
    let alpha = if a == 255 {
        String::new()
    } else {
        format!("{a:02x}")
    };
    format!("#{r:02x}{g:02x}{b:02x}{alpha}")
}
