//! The lab's own replay: a script's output, line by line against what it was.

use framelab_model::LineDifference;

/// The line with which a worker ends the replayed lines or a trace of a play that it stopped as
/// planned, if the engine then added nothing. Such a track is whole, so a line that it lacks is lost.
pub const SILENT_AT_STOP: &str = "framelab: nothing more was printed";

/// The first line at which two texts differ. A side that is not whole was cut short, so lines
/// that only the other side has are no difference. A long line is quoted in part, with its digest.
pub fn first_difference(
    old: &str,
    new: &str,
    old_is_whole: bool,
    new_is_whole: bool,
) -> Option<LineDifference> {
    let (mut old_lines, mut new_lines) = (old.lines(), new.lines());
    let mut line = 0;
    loop {
        line += 1;
        match (old_lines.next(), new_lines.next()) {
            (None, None) => return None,
            (None, _) if !old_is_whole => return None,
            (_, None) if !new_is_whole => return None,
            (old, new) if old == new => {}
            (old, new) => {
                return Some(LineDifference {
                    line,
                    old: old.map(crate::log::clip),
                    new: new.map(crate::log::clip),
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u64, old: Option<&str>, new: Option<&str>) -> Option<LineDifference> {
        Some(LineDifference {
            line,
            old: old.map(String::from),
            new: new.map(String::from),
        })
    }

    #[test]
    fn a_long_line_is_quoted_in_part_and_still_differs() {
        let [old, new] = ["a", "b"].map(|end| "x".repeat(5 << 20) + end);
        let found = first_difference(&old, &new, true, true).unwrap();
        assert!(found.old != found.new && found.new.unwrap().len() < 1100);
    }

    #[test]
    fn the_first_differing_line_is_named() {
        assert_eq!(
            first_difference("a\nb\nc\n", "a\nB\nC\n", true, true),
            at(2, Some("b"), Some("B"))
        );
        assert_eq!(first_difference("a\r\nb", "a\nb\n", true, true), None);
    }

    #[test]
    fn length_counts_only_against_a_whole_side() {
        assert_eq!(
            first_difference("a\n", "a\nb\n", true, false),
            at(2, None, Some("b"))
        );
        assert_eq!(
            first_difference("a\nb\n", "a\n", false, true),
            at(2, Some("b"), None)
        );
        assert_eq!(first_difference("a\n", "a\nb\n", false, true), None);
        assert_eq!(first_difference("a\nb\n", "a\n", true, false), None);
        assert_eq!(
            first_difference("a\nb\n", "x\n", false, false),
            at(1, Some("a"), Some("x"))
        );
    }
}
