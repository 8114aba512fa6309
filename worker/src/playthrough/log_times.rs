//! The times that the library writes into a log.

use std::fmt::Write;

use framelab_model::Timeline;
use framelab_preload::protocol::{MOMENT_END, MOMENT_MILLIS, MOMENT_START};
use memchr::memmem;

const MAX_DIGITS: usize = 10;

/// The most bytes that they add to the log of a play of this length.
pub(crate) fn room_for_marks(millis: u32) -> u64 {
    u64::from(millis / MOMENT_MILLIS) * (MOMENT_START.len() + MAX_DIGITS + MOMENT_END.len()) as u64
}

/// Gives the log as the engine printed it, and lines of `LINE MILLIS` for where the time changes.
pub(crate) fn strip_marks(mut marked: &[u8]) -> (Vec<u8>, String) {
    let (mut log, mut times) = (Vec::new(), String::new());
    let (finder, mut line, mut millis, mut dated) = (memmem::Finder::new(MOMENT_START), 1, 0, 0);
    while !marked.is_empty() {
        let at = finder.find(marked).unwrap_or(marked.len());
        let mark = marked.get(at + MOMENT_START.len()..).and_then(|rest| {
            let digits = rest.iter().take_while(|it| it.is_ascii_digit()).count();
            let time: u32 = str::from_utf8(&rest[..digits]).ok()?.parse().ok()?;
            Some((time, rest[digits..].strip_prefix(MOMENT_END.as_bytes())?))
        });
        let (text, rest) = marked.split_at(if mark.is_some() {
            at
        } else {
            marked.len().min(at + 1)
        });
        let ends = memchr::memchr_iter(b'\n', text).count();
        if ends > 0 && millis != dated {
            dated = millis;
            let _ = writeln!(times, "{line} {millis}");
        }
        line += ends;
        log.extend(text);
        (millis, marked) = mark.unwrap_or((millis, rest));
    }
    (log, times)
}

/// Each line of a log with the time by which it was printed, given what [`strip_marks`] said of those.
pub(crate) fn dated_lines(log: &str, times: &str) -> Vec<(u32, String)> {
    let (mut times, mut millis) = (Timeline::read_log_times(times).peekable(), 0);
    let date = |(line, number): (&str, u32)| {
        if let Some((_, time)) = times.next_if(|&(from, _)| from <= number) {
            millis = time;
        }
        (millis.saturating_add(MOMENT_MILLIS), line.to_owned())
    };
    log.lines().zip(1..).map(date).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_the_time_at_which_it_was_finished() {
        let marked = "one\n<50><100>two\nth<150>ree\n<200><not a mark>\n";
        let marked = marked.replace('<', MOMENT_START).replace('>', MOMENT_END);
        let (log, times) = strip_marks(marked.as_bytes());
        let kept = format!("one\ntwo\nthree\n{MOMENT_START}not a mark{MOMENT_END}\n");
        assert_eq!(String::from_utf8(log).unwrap(), kept);
        assert_eq!(times, "2 100\n3 150\n4 200\n");
    }
}
