//! The wording of explanations. A group's title holds only what like changes have in common.

use std::ops::Range;

use framelab_model::{
    Cause, Digest, Explanation, ExplanationKind as Kind, Frame, FrameChange, Rect, Rgba, Size,
};

use crate::regions::union;

/// The title that changes with this cause share.
pub(super) fn title(cause: &Cause) -> String {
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
    let worst = changes
        .iter()
        .rev()
        .max_by_key(|change| change.pixels)
        .expect("a cause has a frame");
    let when = frames(&changes[0].frame, changes.len());
    let Some(cause) = &worst.cause else {
        return redrawn(worst, &when);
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
                    amount(worst.pixels, "differing pixel")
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

fn redrawn(worst: &FrameChange, when: &str) -> Explanation {
    let bounds = worst.regions.iter().copied().reduce(union);
    let within = bounds
        .map(|bounds| format!(" within {}", place(bounds)))
        .unwrap_or_default();
    let what = format!("{} redrawn{within}", amount(worst.pixels, "pixel"));
    // A ragged patch is known by its count and box. A full box could hold anything.
    let is_ragged = bounds
        .is_some_and(|bounds| worst.pixels < u64::from(bounds.width) * u64::from(bounds.height));
    let group = if is_ragged {
        what.clone()
    } else {
        format!("{what} {}", tag(worst.old.into_iter().chain(worst.new)))
    };
    Explanation {
        kind: Kind::Redrawn,
        text: format!("{what} in {when}"),
        group,
    }
}

/// Pictures that stand in the place of others which no frame of the same name shows.
pub(super) fn replaced(was: &[Frame], is: &[Frame]) -> Explanation {
    let shown = if is.is_empty() { was } else { is };
    Explanation {
        kind: Kind::Redrawn,
        text: format!("Other pictures in {}", frames(&shown[0].name, shown.len())),
        group: format!(
            "Other pictures {}",
            tag(was.iter().chain(is).map(|frame| frame.kept))
        ),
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
    let mut pictures: Vec<Digest> = shown.clone().map(|frame| frame.kept).collect();
    pictures.dedup();
    let what = format!("{} {verb}", amount(pictures.len() as u64, "picture"));
    Some(Explanation {
        kind,
        text: format!("{what}: {}", frames(first, shown.count())),
        group: format!("{what} {}", tag(pictures)),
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
    let group = match (is_last, is.len() > was.len()) {
        (true, true) => format!("The last picture is held {by} longer"),
        (true, false) => format!("The last picture is held {by} less"),
        (false, true) => format!("The same pictures, {by} later"),
        (false, false) => format!("The same pictures, {by} earlier"),
    };
    let held = amount(is.len() as u64, "frame");
    let text = format!(
        "{group}: that of frame {} stays for {held}, not {}",
        new[is.start].name,
        was.len()
    );
    Some(Explanation {
        kind: Kind::Timing,
        text,
        group,
    })
}

pub(super) fn renamed(changes: &[&FrameChange]) -> Explanation {
    let group = "The same pictures under other numbers or names".to_owned();
    let text = format!("{group}: {}", frames(&changes[0].frame, changes.len()));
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
    Explanation {
        kind: Kind::BlankFirstFrame,
        text: text.to_owned(),
        group: text.to_owned(),
    }
}

/// Tells apart changes that nothing but their pictures can.
fn tag(pictures: impl IntoIterator<Item = Digest>) -> String {
    let mut pictures: Vec<Digest> = pictures.into_iter().collect();
    pictures.dedup();
    format!("[{}]", &Digest::of_json(&pictures).short()[..8])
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
