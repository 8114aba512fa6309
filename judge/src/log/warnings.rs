//! Warnings that a log has and an earlier one had not. They are listed, and are no news.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::lines;

const MAX_LISTED: usize = 20;

/// What lines share that differ only in a count or a position.
pub fn without_numbers(line: &str) -> String {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"0x[0-9a-fA-F]+|-?\d+").expect("the pattern is valid"));
    let start = &line[..line.floor_char_boundary(300)];
    NUMBER.replace_all(start, "N").into_owned()
}

/// The first few `WARNING:` and `STUB` lines of a masked log that are unlike all of the old one's,
/// and are not among its `errors`.
pub fn new_warnings(old: &str, new: &str, errors: &[String]) -> Vec<String> {
    fn warnings(log: &str) -> impl Iterator<Item = &str> {
        let mut last = "";
        let fresh = log
            .lines()
            .filter(move |&line| std::mem::replace(&mut last, line) != line);
        fresh.filter(|line| line.contains("WARNING:") || line.contains("STUB"))
    }
    let told = warnings(old).chain(errors.iter().map(String::as_str));
    let mut known: HashSet<String> = told.map(without_numbers).collect();
    let found = warnings(new).filter(|line| known.insert(without_numbers(line)));
    found.take(MAX_LISTED).map(lines::clip).collect()
}
