//! How a playthrough changed, in a line. None of this alters a verdict.

use framelab_model::{Digest, Explanation, ExplanationKind, Extent, Moment, Output, TrackKind};
use framelab_sound::Kind;

use super::pictures::{Shown, Span};

/// So many runs of differing pictures each get a line.
const MAX_TOLD: usize = 3;
/// So many pictures in the same order, at other moments, are a change of timing whatever follows.
const MIN_RETIMED: usize = 4;
/// The most pictures that are looked past, for the rest to be the same.
const MAX_SKIPPED: usize = 8;

fn time(millis: u32) -> String {
    Moment::roughly(millis)
}

fn line(kind: ExplanationKind, group: &str, text: String) -> Explanation {
    Explanation {
        kind,
        text,
        group: group.to_owned(),
    }
}

fn some_pictures(count: usize) -> String {
    match count {
        1 => "one picture".to_owned(),
        count => format!("{count} pictures"),
    }
}

pub(super) fn other_kind(is_playthrough: bool) -> Explanation {
    let text = match is_playthrough {
        true => "it is a playthrough now, and its baseline is not",
        false => "its baseline is a playthrough, and it is not",
    };
    line(ExplanationKind::Redrawn, text, text.to_owned())
}

pub(super) fn ends(new: &Output, end: u32, was: u32) -> Explanation {
    let verb = match new.extent() {
        Extent::Finished => "quits",
        Extent::Died => "crashes",
        Extent::Cut => "hangs",
        _ => "plays until",
    };
    let at = if verb.ends_with('s') { " at" } else { "" };
    let (kind, group) = match end < was {
        true => (ExplanationKind::Dropped, "it ends sooner"),
        false => (ExplanationKind::Inserted, "it ends later"),
    };
    let (is, was) = match time(end) == time(was) {
        true => (Moment::at(end).to_string(), Moment::at(was).to_string()),
        false => (time(end), time(was)),
    };
    line(
        kind,
        group,
        format!("{verb}{at} {is}; it ended at {was} before"),
    )
}

pub(super) fn lost_sound() -> Explanation {
    let text = "a stored sound track is lost or damaged";
    line(ExplanationKind::Redrawn, text, text.to_owned())
}

/// `end` is how far the tracks were compared.
pub(super) fn sound(spans: &[framelab_sound::Span], end: u32) -> Explanation {
    let (first, last) = (&spans[0], &spans[spans.len() - 1]);
    let kind = if spans.iter().all(|span| span.kind == first.kind) {
        first.kind
    } else {
        Kind::Other
    };
    let (kind, group, what) = match kind {
        Kind::Silent => (
            ExplanationKind::Dropped,
            "sound is lost",
            "silent".to_owned(),
        ),
        Kind::Added => (
            ExplanationKind::Inserted,
            "sound is added",
            "sound in place of silence".to_owned(),
        ),
        Kind::Louder(gain @ 1..) => (
            ExplanationKind::Redrawn,
            "the sound is louder",
            format!("{gain} dB louder"),
        ),
        Kind::Louder(gain) => (
            ExplanationKind::Redrawn,
            "the sound is quieter",
            format!("{} dB quieter", gain.unsigned_abs()),
        ),
        Kind::Balance => (
            ExplanationKind::Redrawn,
            "the sound's balance differs",
            "the balance of left and right differs".to_owned(),
        ),
        _ => (
            ExplanationKind::Redrawn,
            "the sound differs",
            "the sound differs".to_owned(),
        ),
    };
    let (from, to) = (time(first.millis.start), time(last.millis.end));
    let when = match spans.len() {
        1 if last.millis.end + 500 >= end => format!("from {from}"),
        1 => format!("from {from} to {to}"),
        count => format!("{count} times between {from} and {to}"),
    };
    line(kind, group, format!("{what} {when}"))
}

/// The pictures that a play presents from a moment on, each with its time.
fn from(side: &[Shown<'_>], start: Moment) -> Vec<(Digest, u32)> {
    let before = side.partition_point(|it| it.at < start);
    let mut last = before.checked_sub(1).map(|it| side[it].frame.kept);
    let changes = side[before..]
        .iter()
        .filter(|it| last.replace(it.frame.kept) != Some(it.frame.kept));
    changes.map(|it| (it.frame.kept, it.at.millis)).collect()
}

fn shared_start(old: &[(Digest, u32)], new: &[(Digest, u32)]) -> usize {
    old.iter()
        .zip(new)
        .take_while(|(was, is)| was.0 == is.0)
        .count()
}

/// There is at least one span.
pub(super) fn pictures(
    sides: &[Vec<Shown<'_>>; 2],
    spans: &[Span],
) -> Vec<(TrackKind, Explanation)> {
    let start = spans[0].from;
    let [old, new] = sides.each_ref().map(|side| from(side, start));
    let shared = shared_start(&old, &new);
    let is_all = shared == old.len().min(new.len());
    let is_shifted = old
        .iter()
        .zip(&new)
        .take(shared)
        .any(|(was, is)| was.1 != is.1);
    if is_shifted && (is_all || shared >= MIN_RETIMED) {
        let mut lines = vec![(TrackKind::Timing, retimed(&old[..shared], &new[..shared]))];
        if !is_all {
            let text = format!("other pictures from {}", time(new[shared].1));
            lines.push((
                TrackKind::Picture,
                line(ExplanationKind::Redrawn, "the pictures diverge", text),
            ));
        }
        return lines;
    }
    let lines = if let Some(shifted) =
        skipped(&old, &new, start).filter(|_| spans.len() > 1 || spans[0].to.is_none())
    {
        vec![shifted]
    } else if spans.len() <= MAX_TOLD {
        spans.iter().map(span).collect()
    } else {
        let (count, last) = (spans.len(), &spans[spans.len() - 1]);
        let text = format!(
            "pictures differ {count} times from {} to {}",
            time(start.millis),
            time(last.from.millis)
        );
        let lasting = last.to.is_none().then(|| span(last));
        [line(ExplanationKind::Redrawn, "pictures differ", text)]
            .into_iter()
            .chain(lasting)
            .collect()
    };
    lines
        .into_iter()
        .map(|line| (TrackKind::Picture, line))
        .collect()
}

/// For a few pictures more or fewer, after which the same ones come at other moments.
fn skipped(old: &[(Digest, u32)], new: &[(Digest, u32)], at: Moment) -> Option<Explanation> {
    let rest_is_same = |longer: &[(Digest, u32)], other: &[(Digest, u32)], count: usize| {
        let rest = longer.get(count..).unwrap_or_default();
        let shared = shared_start(rest, other);
        shared >= MIN_RETIMED && shared == rest.len().min(other.len())
    };
    (1..=MAX_SKIPPED).find_map(|count| {
        let (kind, what, rest) =
            match (rest_is_same(new, old, count), rest_is_same(old, new, count)) {
                (true, _) => (
                    ExplanationKind::Inserted,
                    "inserted",
                    retimed(old, &new[count..]),
                ),
                (_, true) => (
                    ExplanationKind::Dropped,
                    "dropped",
                    retimed(&old[count..], new),
                ),
                _ => return None,
            };
        let text = format!(
            "{} {what} at {}, and {}",
            some_pictures(count),
            time(at.millis),
            rest.text
        );
        Some(line(kind, &format!("pictures are {what}"), text))
    })
}

/// For the same pictures, of which at least one comes at another moment.
fn retimed(old: &[(Digest, u32)], new: &[(Digest, u32)]) -> Explanation {
    let pairs: Vec<(u32, u32)> = old.iter().zip(new).map(|(was, is)| (was.1, is.1)).collect();
    let (first, last) = (pairs[0], pairs[pairs.len() - 1]);
    let from = time(first.0.min(first.1));
    let speed =
        f64::from(last.0.saturating_sub(first.0)) / f64::from(last.1.saturating_sub(first.1));
    let factor = speed.max(1.0 / speed);
    if pairs.len() > 2 && factor.is_finite() && factor >= 1.05 {
        let times = match format!("{factor:.1}").trim_end_matches(".0") {
            "2" => "twice".to_owned(),
            number => format!("{number} times"),
        };
        let (group, how) = if speed > 1.0 {
            ("it runs faster", "fast")
        } else {
            ("it runs slower", "slowly")
        };
        return line(
            ExplanationKind::Timing,
            group,
            format!("runs {times} as {how} from {from}"),
        );
    }
    let shifts = pairs
        .iter()
        .map(|&(was, is)| i64::from(is) - i64::from(was));
    let most = shifts.clone().max_by_key(|shift| shift.abs()).unwrap_or(0);
    let up_to = if shifts.clone().all(|shift| shift == most) {
        ""
    } else {
        "up to "
    };
    let (amount, way) = (most.abs(), if most < 0 { "sooner" } else { "later" });
    let text = match shifts.filter(|&shift| shift != 0).count() {
        0 => "the rest is the same".to_owned(),
        1 => format!("one picture comes {amount} ms {way} at {from}"),
        _ => format!("the same pictures come {up_to}{amount} ms {way} from {from}"),
    };
    line(
        ExplanationKind::Timing,
        "the same pictures at other moments",
        text,
    )
}

fn span(span: &Span) -> Explanation {
    let from = time(span.from.millis);
    let (kind, group, text) = match (span.presented[0], span.presented[1], span.to) {
        _ if span.change.lacks_picture() && span.to.is_some() => (
            ExplanationKind::Redrawn,
            "a stored picture is lost or damaged",
            format!("a stored picture at {from} is lost or damaged"),
        ),
        (2.., 0, None) => (
            ExplanationKind::Dropped,
            "the picture stands still",
            format!("the picture stands still from {from}"),
        ),
        (0, 2.., None) => (
            ExplanationKind::Inserted,
            "a still picture moves",
            format!("the picture stood still from {from}, and now moves"),
        ),
        (0 | 1, 0 | 1, None) => (
            ExplanationKind::Redrawn,
            "the last picture differs",
            format!("the picture differs from {from} to the end"),
        ),
        (_, _, None) => (
            ExplanationKind::Redrawn,
            "the pictures diverge",
            format!("diverges for good at {from}"),
        ),
        (0, count @ 1.., _) => (
            ExplanationKind::Inserted,
            "pictures are inserted",
            format!("{} inserted at {from}", some_pictures(count)),
        ),
        (count @ 1.., 0, _) => (
            ExplanationKind::Dropped,
            "pictures are dropped",
            format!("{} dropped at {from}", some_pictures(count)),
        ),
        (_, 0 | 1, _) => (
            ExplanationKind::Redrawn,
            "one picture differs",
            format!("one picture differs at {from}"),
        ),
        (_, count, Some(to)) => (
            ExplanationKind::Redrawn,
            "pictures differ",
            format!("{count} pictures differ from {from} to {}", time(to.millis)),
        ),
    };
    line(kind, group, text)
}
