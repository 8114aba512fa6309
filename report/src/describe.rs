//! One case in words. All that these functions give is printable.

use framelab_model::{
    Backtrace, Call, CaseReport, ChangeKind, Counts, FirstDifference, FrameChange, LineDifference,
    Moment, Outcome, PlayReport, Quarantine, TestTotals, TraceChange, TrackKind, Verdict,
};

use crate::words::{clip, count, number, some_of};

pub use crate::cost::{amount, cost_change, slowdown};

/// The most characters of a name, a title or a log line that a report shows.
pub(crate) const WIDTH: usize = 200;

/// How much of two long lines is shown before their first difference.
const CONTEXT_CHARS: usize = 40;

const LOST_PICTURE: &str = "a stored picture is lost or damaged";

/// The most items of each list in a case's details.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// For a summary.
    Brief = 6,
    /// For a page of its own.
    Full = 100,
}

/// `target / case`, decoded.
pub fn name(case: &CaseReport) -> String {
    format!(
        "{} / {}",
        clip(&case.target, WIDTH),
        clip(&case.name, WIDTH)
    )
}

/// What `gc` has taken from a run, if anything.
pub fn trimmed(counts: &Counts) -> Option<String> {
    (counts.trimmed > 0).then(|| {
        format!(
            "`framelab gc` has dropped the results and logs of {} without news from this run",
            count(counts.trimmed, "case")
        )
    })
}

/// Until when a case is set aside, by whom and why.
pub fn quarantine(quarantine: &Quarantine) -> String {
    let (until, by) = (quarantine.until.to_string(), &quarantine.by);
    clip(
        &format!(
            "in quarantine until {until:.10}, by {by}: {}",
            quarantine.reason
        ),
        WIDTH,
    )
}

/// An outcome in plain words.
pub fn outcome(outcome: Outcome) -> String {
    outcome.as_str().replace('_', " ")
}

/// The main fact about a case, without figures that like cases would not share.
pub fn title(case: &CaseReport) -> String {
    let changes = &case.comparison;
    let with_outcome = |cause: Option<&String>| {
        let cause = cause.map(|cause| format!(": {cause}"));
        outcome(case.outcome) + &cause.unwrap_or_default()
    };
    let title = match case.verdict {
        // A new case can be grouped only by its own failure, which is described below.
        Verdict::Broken | Verdict::Changed if case.group.is_some() => {
            case.group.clone().unwrap_or_default()
        }
        Verdict::Removed => "no longer in its target".to_owned(),
        Verdict::Flaky => "attempts on one build disagree".to_owned(),
        Verdict::Changed if !changes.explanations.is_empty() => {
            let groups: Vec<_> = changes.explanations.iter().map(|it| &*it.group).collect();
            groups.join("; ")
        }
        Verdict::Changed if !changes.frame_changes.is_empty() => "frames differ".to_owned(),
        Verdict::Changed if changes.replay.is_some() => "the replayed output differs".to_owned(),
        Verdict::Changed if !changes.cost_changes.is_empty() => "it costs more".to_owned(),
        Verdict::Changed => "a state trace differs".to_owned(),
        _ if case.detail.is_some() => with_outcome(case.detail.as_ref()),
        _ if !case.mismatches.is_empty() => with_outcome(Some(&"replay mismatches".to_owned())),
        _ if case.tests.is_some_and(|it| it.failed > 0) => {
            with_outcome(Some(&"unit tests".to_owned()))
        }
        _ => with_outcome(changes.new_errors.first().or(case.log_errors.first())),
    };
    clip(&title, WIDTH)
}

/// How it ran, with its main figures, in a few words.
pub fn gist(case: &CaseReport) -> String {
    if case.verdict == Verdict::Removed {
        return "removed".to_owned();
    }
    let mut parts = vec![match case.baseline_outcome {
        Some(was) if was != case.outcome && was != Outcome::Unknown => {
            format!("{}, was {}", outcome(case.outcome), outcome(was))
        }
        _ => outcome(case.outcome),
    }];
    let changed = case.comparison.frame_changes.len();
    match &case.comparison.play {
        Some(play) => parts.push(played(play)),
        None => parts.extend((changed > 0).then(|| count(changed, "frame change"))),
    }
    parts.extend(
        (!case.mismatches.is_empty()).then(|| count(case.mismatches.len(), "replay mismatch")),
    );
    parts.extend(case.tests.map(totals));
    parts.join("; ")
}

/// How far a playthrough got.
pub fn played(play: &PlayReport) -> String {
    let verb = if play.quit { "quit at" } else { "played" };
    format!(
        "{verb} {}, {}",
        Moment::roughly(play.millis),
        count(play.pictures, "picture")
    )
}

/// Where a playthrough first differs, and the input just before.
pub fn first_difference(first: &FirstDifference) -> String {
    let track = match first.track {
        TrackKind::Picture => "the picture",
        TrackKind::Timing => "timing",
        TrackKind::Sound => "the sound",
        TrackKind::Log => "the log",
        _ => "the state",
    };
    let input = first.input.last().map(|line| format!(", after {line}"));
    let text = format!(
        "first difference: {track} at {}{}",
        Moment::at(first.millis),
        input.unwrap_or_default()
    );
    clip(&text, WIDTH)
}

pub(crate) fn totals(tests: TestTotals) -> String {
    format!(
        "{} passed, {} failed",
        count(tests.passed, "test"),
        number(tests.failed)
    )
}

/// All that is worth knowing about a case, a line at a time. Lines that start with spaces belong
/// to the one above.
pub fn details(case: &CaseReport, depth: Depth) -> Vec<String> {
    let mut lines = Lines {
        lines: Vec::new(),
        most: depth as usize,
    };
    let changes = &case.comparison;
    lines.plain(case.detail.iter());
    // Some error lines say nothing that has not been said above.
    let is_told = |line: &str| {
        (!case.mismatches.is_empty() && line.contains("rect check for line"))
            || case.detail.as_ref().is_some_and(|it| it.ends_with(line))
    };
    let has_new_errors = case.baseline.is_some() && case.verdict != Verdict::Same;
    if has_new_errors {
        lines.errors(
            "new error",
            changes.new_errors.iter().filter(|line| !is_told(line)),
        );
    }
    lines.plain(changes.explanations.iter().map(|it| &it.text));
    lines.plain(changes.engine_changes.iter());
    match &changes.play {
        Some(play) => lines.plain(play.first_difference.iter().map(first_difference)),
        None => lines.plain(frame_changes(&changes.frame_changes).iter()),
    }
    if let Some(difference) = &changes.replay {
        lines.difference("the replayed output differs", difference, ["before", "now"]);
    }
    if let Some(difference) = &case.unexpected {
        lines.difference(
            "the output leaves the expected file",
            difference,
            ["Expected", "Got"],
        );
    }
    lines.list(
        "state trace change",
        changes.trace_changes.iter().map(trace_change),
    );
    let failed: Vec<_> = case.references.iter().filter(|it| !it.passed).collect();
    lines.plain(failed.iter().map(|check| match &check.frame {
        Some(frame) if check.pixels == 0 => {
            format!(
                "frame {frame} could not be compared with {}",
                check.reference
            )
        }
        Some(frame) => format!(
            "frame {frame} differs from {} in {}",
            check.reference,
            count(check.pixels, "pixel")
        ),
        None => format!("no frame was drawn to match {}", check.reference),
    }));
    lines.mismatches(case);
    if !has_new_errors {
        lines.errors(
            "error",
            case.log_errors.iter().filter(|line| !is_told(line)),
        );
    }
    match changes.gone_errors.len() {
        gone @ 1.. if depth == Depth::Brief => lines
            .lines
            .push(format!("{} gone", count(gone, "former error"))),
        _ => lines.errors("former error", changes.gone_errors.iter()),
    }
    lines.plain(changes.cost_changes.iter().map(cost_change));
    // A summary lists them once for the run.
    if depth == Depth::Full {
        lines.errors("new warning", changes.new_warnings.iter());
    }
    lines.plain(
        changes
            .returns_to
            .iter()
            .map(|run| format!("it is again as in run {run}")),
    );
    lines.backtrace(changes.backtrace.as_ref());
    lines.tail(&case.log_tail);
    lines.plain(suspects(case).iter());
    lines.plain(
        case.notes
            .iter()
            .map(|note| format!("note: {}", note.text())),
    );
    lines.plain(
        changes
            .cost_notes
            .iter()
            .map(|it| format!("note: {}", cost_change(it))),
    );
    lines.plain(changes.quarantine.iter().map(quarantine));
    lines.plain(case.review.iter().map(|review| {
        let colon = if review.note.is_empty() { "" } else { ": " };
        format!(
            "{} by {}{colon}{}",
            review.decision.as_str(),
            review.by,
            review.note
        )
    }));
    lines.lines
}

/// The commits that may have made a case's change.
fn suspects(case: &CaseReport) -> Option<String> {
    let suspects = case.suspects.as_ref()?;
    let line = match &suspects.bisected[..] {
        [] => format!("suspects: {:.10}..{:.10}", suspects.good, suspects.bad),
        [commit] => format!("bisected to {:.10} {}", commit.id, commit.subject),
        all @ [oldest, .., newest] => format!(
            "bisected to one of {} commits, from {:.10} to {:.10}",
            all.len(),
            oldest.id,
            newest.id
        ),
    };
    Some(clip(&line, WIDTH))
}

/// What happened to one frame.
pub fn frame_change(change: &FrameChange) -> String {
    let what = match change.kind {
        ChangeKind::Pixels if change.lacks_picture() => LOST_PICTURE.to_owned(),
        ChangeKind::Pixels => count(change.pixels, "pixel"),
        ChangeKind::Resized => "another size".to_owned(),
        ChangeKind::Added => "added".to_owned(),
        ChangeKind::Missing => "missing".to_owned(),
    };
    format!("frame {}: {what}", clip(&change.frame, WIDTH))
}

/// A line for each kind of change.
fn frame_changes(changes: &[FrameChange]) -> Vec<String> {
    let kinds = [
        (ChangeKind::Pixels, "changed"),
        (ChangeKind::Resized, "resized"),
        (ChangeKind::Missing, "missing"),
        (ChangeKind::Added, "added"),
    ];
    let (lost, measured): (Vec<_>, Vec<_>) = changes.iter().partition(|it| it.lacks_picture());
    let line = |(kind, word)| {
        let alike: Vec<_> = measured.iter().filter(|it| it.kind == kind).collect();
        let names = some_of(alike.iter().map(|it| it.frame.clone()), 5);
        let most = alike.iter().map(|it| it.pixels).max()?;
        let (noun, up_to) = if alike.len() == 1 {
            ("frame", "")
        } else {
            ("frames", "up to ")
        };
        Some(match kind {
            ChangeKind::Pixels => {
                format!("{word} {noun}: {names} ({up_to}{})", count(most, "pixel"))
            }
            _ => format!("{word} {noun}: {names}"),
        })
    };
    let lost = (!lost.is_empty()).then(|| {
        let names = some_of(lost.iter().map(|it| it.frame.clone()), 5);
        let noun = if lost.len() == 1 { "frame" } else { "frames" };
        format!("{noun} not compared: {names} ({LOST_PICTURE})")
    });
    kinds.into_iter().filter_map(line).chain(lost).collect()
}

fn trace_change(change: &TraceChange) -> String {
    let side = |value: &Option<String>| {
        value
            .as_deref()
            .map_or("absent".to_owned(), |it| clip(it, 60))
    };
    let key = if change.key.is_empty() {
        "the record"
    } else {
        &change.key
    };
    format!(
        "{}, frame {}: {key} was {}, is {}",
        change.trace,
        change.frame,
        side(&change.old),
        side(&change.new)
    )
}

struct Lines {
    lines: Vec<String>,
    most: usize,
}

impl Lines {
    fn plain(&mut self, lines: impl ExactSizeIterator<Item = impl AsRef<str>>) {
        self.some("", lines);
    }

    fn some(&mut self, indent: &str, lines: impl ExactSizeIterator<Item = impl AsRef<str>>) {
        let more = lines.len().saturating_sub(self.most);
        let shown = lines
            .take(self.most)
            .map(|line| format!("{indent}{}", clip(line.as_ref(), WIDTH)));
        self.lines.extend(shown);
        self.lines
            .extend((more > 0).then(|| format!("{indent}… and {} more", number(more))));
    }

    fn list(&mut self, noun: &str, items: impl ExactSizeIterator<Item = String>) {
        if items.len() > 0 {
            self.lines.push(count(items.len(), noun) + ":");
            self.some("  ", items);
        }
    }

    /// Each once, since a loop can print one error thousands of times.
    fn errors<'a>(&mut self, noun: &str, errors: impl Iterator<Item = &'a String>) {
        let mut seen = std::collections::HashSet::new();
        let distinct: Vec<_> = errors.filter(|line| seen.insert(*line)).collect();
        self.list(noun, distinct.into_iter().map(|line| format!("| {line}")));
    }

    fn backtrace(&mut self, backtrace: Option<&Backtrace>) {
        if let Some(backtrace) = backtrace {
            self.lines.push("backtrace:".to_owned());
            self.some("  ", backtrace.own_calls().iter().map(Call::to_string));
        }
    }

    fn tail(&mut self, tail: &[String]) {
        if !tail.is_empty() {
            self.lines.push("the log ends:".to_owned());
            let last = &tail[tail.len().saturating_sub(self.most)..];
            self.some("  | ", last.iter());
        }
    }

    fn difference(&mut self, what: &str, difference: &LineDifference, [first, second]: [&str; 2]) {
        let [old, new] = pair(&difference.old, &difference.new, "(it has ended)");
        let width = first.len().max(second.len()) + 1;
        self.lines.extend([
            format!("{what} at line {}:", number(difference.line)),
            format!("  {:width$} {old}", format!("{first}:")),
            format!("  {:width$} {new}", format!("{second}:")),
        ]);
    }

    fn mismatches(&mut self, case: &CaseReport) {
        let lines = case.mismatches.iter().map(|mismatch| {
            let [got, expected] = pair(&mismatch.got, &mismatch.expected, "(not printed)");
            let line = mismatch.line.map(|line| format!("line {line}: "));
            format!(
                "{}Got: {}  Expected: {}",
                line.unwrap_or_default(),
                clip(&got, 80),
                clip(&expected, 80)
            )
        });
        self.list("replay mismatch", lines);
    }
}

/// Two lines, shown so that their difference can be seen: from just before it,
/// and in quotes if it is a matter of blanks.
fn pair(old: &Option<String>, new: &Option<String>, absent: &str) -> [String; 2] {
    let (mut skip, mut quote) = (0, "");
    if let (Some(old), Some(new)) = (old, new) {
        let shared = old
            .chars()
            .zip(new.chars())
            .take_while(|(a, b)| a == b)
            .count();
        skip = if shared > CONTEXT_CHARS * 3 / 2 {
            shared - CONTEXT_CHARS
        } else {
            0
        };
        if old.trim() == new.trim() || old.is_empty() || new.is_empty() {
            quote = "\"";
        }
    }
    [old, new].map(|side| match side {
        Some(line) => {
            let rest: String = line.chars().skip(skip).take(WIDTH + 1).collect();
            format!(
                "{}{quote}{}{quote}",
                if skip > 0 { "…" } else { "" },
                clip(&rest, WIDTH)
            )
        }
        None => absent.to_owned(),
    })
}
