//! Times as people write them.

use jiff::SignedDuration;

/// A day. No play is longer.
pub const MAX_MILLIS: u32 = 24 * 3600 * 1000;

/// Reads `500ms`, `2.5s`, `1m30s` or `1:36.7`, as milliseconds. None past [`MAX_MILLIS`].
pub fn parse_time(text: &str) -> Option<u32> {
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let with_units = match text.split(':').collect::<Vec<_>>()[..] {
        [minutes, seconds] => format!("{minutes}m {seconds}s"),
        [hours, minutes, seconds] => format!("{hours}h {minutes}m {seconds}s"),
        _ => text.to_owned(),
    };
    let millis = with_units.parse::<SignedDuration>().ok()?.as_millis();
    u32::try_from(millis).ok().filter(|&it| it <= MAX_MILLIS)
}
