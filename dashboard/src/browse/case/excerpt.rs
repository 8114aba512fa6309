//! Parts of logs that are small enough for a page.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use utoipa::ToSchema;

/// Characters of a line that are shown.
const LINE_CHARS: usize = 2000;
/// Unchanged lines on each side of a difference.
const CONTEXT: usize = 2;
/// Lines of each log that are compared, from the first that differs.
const COMPARED_LINES: usize = 2000;
const DIFFERENCE_LINES: usize = 200;
/// After this the difference is still right, but may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_millis(20);

/// A line of a log.
#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub(crate) struct Line {
    /// From 1.
    pub number: usize,
    /// Ends in `…` where it was cut.
    pub text: String,
}

impl Line {
    pub fn new(number: usize, text: &str) -> Self {
        let text = match text.char_indices().nth(LINE_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.to_owned(),
        };
        Self { number, text }
    }
}

/// At most `count` lines, from the one numbered `first`.
pub(crate) fn lines(log: &str, first: usize, count: usize) -> Vec<Line> {
    let numbered = (1..).zip(log.lines());
    let wanted = numbered.skip(first.saturating_sub(1)).take(count);
    wanted
        .map(|(number, text)| Line::new(number, text))
        .collect()
}

/// Which log a line of a difference is in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    Old,
    New,
    /// It has its number in the new log.
    Both,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub(crate) struct DifferenceLine {
    pub side: Side,
    #[serde(flatten)]
    pub line: Line,
}

/// How two logs differ.
#[derive(Debug, Default, Serialize, ToSchema)]
pub(crate) struct LogDifference {
    /// None if they are equal.
    pub hunks: Vec<Vec<DifferenceLine>>,
    /// Whether there may be further differences.
    pub cut: bool,
}

pub(crate) fn difference(old: &str, new: &str) -> LogDifference {
    if old.lines().eq(new.lines()) {
        return LogDifference::default();
    }
    let equal = old.lines().zip(new.lines()).take_while(|(a, b)| a == b);
    let skipped = equal.count().saturating_sub(CONTEXT);
    let [old, new] = [old, new].map(|log| {
        let window = log.lines().skip(skipped).take(COMPARED_LINES);
        window.collect::<Vec<_>>()
    });
    let is_window = old.len().max(new.len()) == COMPARED_LINES;
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_slices(&old, &new);

    let mut found = LogDifference {
        hunks: Vec::new(),
        cut: is_window,
    };
    let mut room = DIFFERENCE_LINES;
    for mut group in diff.grouped_ops(CONTEXT) {
        // Lines at a window's end only seem to be on one side: their match is just past it.
        let reaches_end = |op: &similar::DiffOp| {
            op.old_range().end == COMPARED_LINES || op.new_range().end == COMPARED_LINES
        };
        if !found.hunks.is_empty() {
            group.retain(|op| !reaches_end(op));
        }
        let changes = group.iter().flat_map(|op| diff.iter_changes(op));
        let mut lines = changes.map(|change| {
            let side = match change.tag() {
                ChangeTag::Delete => Side::Old,
                ChangeTag::Insert => Side::New,
                ChangeTag::Equal => Side::Both,
            };
            let index = change.new_index().or(change.old_index()).unwrap_or(0);
            let line = Line::new(skipped + index + 1, change.value());
            DifferenceLine { side, line }
        });
        let hunk: Vec<_> = lines.by_ref().take(room).collect();
        found.cut |= lines.next().is_some();
        room -= hunk.len();
        if hunk.iter().any(|line| line.side != Side::Both) {
            found.hunks.push(hunk);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(count: usize) -> String {
        (1..=count).map(|n| format!("{n}\n")).collect()
    }

    fn changed(found: &LogDifference) -> Vec<(Side, usize, &str)> {
        let lines = found.hunks.iter().flatten();
        lines
            .filter(|line| line.side != Side::Both)
            .map(|line| (line.side, line.line.number, line.line.text.as_str()))
            .collect()
    }

    #[test]
    fn a_change_deep_in_a_log_keeps_its_line_number() {
        let old = numbers(5000);
        let found = difference(&old, &old.replace("\n4900\n", "\nother\n"));
        assert_eq!(
            changed(&found),
            [(Side::Old, 4900, "4900"), (Side::New, 4900, "other")]
        );
        assert!(!found.cut);
    }

    #[test]
    fn the_end_of_the_window_invents_no_difference() {
        let old = numbers(5000);
        let found = difference(&old, &old.replace("\n7\n", "\n7\nextra\n"));
        assert_eq!(changed(&found), [(Side::New, 8, "extra")]);
        assert!(found.cut);
    }

    #[test]
    fn a_long_difference_says_that_it_is_cut() {
        let found = difference("", &numbers(500));
        assert_eq!(changed(&found).len(), DIFFERENCE_LINES);
        assert!(found.cut);
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        let line = Line::new(1, &"語".repeat(3000));
        assert_eq!(line.text.chars().count(), LINE_CHARS + 1);
    }
}
