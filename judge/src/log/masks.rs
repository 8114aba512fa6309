//! The masks that every log gets: what varies between plays of one build, and the places in an
//! engine's source that move with every edit.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::LazyLock;

use framelab_model::Time;
use regex::bytes::{Regex, RegexBuilder};

use super::clock::Clock;

/// Where and when a case was played.
#[derive(Debug, Clone)]
pub struct Surroundings {
    /// The longest first, as one folder may lie in another.
    paths: Vec<(Vec<u8>, &'static str)>,
    clock: Clock,
}

impl Surroundings {
    /// Each path is masked by the text beside it; so is any time from `start` to `end`.
    pub fn new(mut paths: Vec<(Vec<u8>, &'static str)>, start: Time, end: Time) -> Self {
        paths.retain(|(path, _)| path.len() > 1 && path.starts_with(b"/"));
        paths.sort_by_key(|(path, _)| Reverse(path.len()));
        Self {
            paths,
            clock: Clock::new(start, end),
        }
    }
}

/// A pattern of our own: over bytes, with ASCII classes.
pub(super) fn pattern(text: &str) -> Regex {
    let built = RegexBuilder::new(text).unicode(false).build();
    built.expect("the built-in patterns are valid")
}

struct Masks(Vec<(Regex, &'static str)>);

impl Masks {
    fn new(masks: &[(&str, &'static str)]) -> Self {
        Self(
            masks
                .iter()
                .map(|&(text, mask)| (pattern(text), mask))
                .collect(),
        )
    }

    fn apply(&self, line: &mut Cow<'_, [u8]>) {
        for (pattern, mask) in &self.0 {
            if let Cow::Owned(changed) = pattern.replace_all(line, mask.as_bytes()) {
                *line = changed.into();
            }
        }
    }
}

static EVERY_LINE: LazyLock<Masks> = LazyLock::new(|| {
    Masks::new(&[
        // Not checked as a date: the UnitTest XObject puts the day before the month.
        (
            r"\b\d{4}[-/]\d\d?[-/]\d\d?[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?",
            "<time>",
        ),
        (
            r"\b[A-Z][a-z]{2},? ([A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2} \d{4}) \d\d:\d\d:\d\d( [AP]M)?( [A-Z]{3})?( \+?\d{4})?",
            "<time>",
        ),
        (r"^\[\d\d:\d\d:\d\d([.,]\d+)?\]", "[<time>]"),
        // Wider than a colour or a 32-bit sum, and narrower than a 64-bit one.
        (r"\b0x0*[1-9a-fA-F][0-9a-fA-F]{8,11}\b", "<address>"),
        // Lingo prints an object's address, which is short in a program at a fixed address.
        (
            r#"(script: \d+ "[^"]*" \d+ |<Object:[^>]* |<offspring "[^"]*" \d+ )(0x)?[0-9a-f]{6,16}\b"#,
            "${1}<address>",
        ),
    ])
});

/// Lines from a failed assertion, a panic, a sanitizer or a shell's report of a signal.
static CRASH_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"Assertion .*failed|Sanitizer|: runtime error: | panicked at |^==\d+==|^ *#\d+ 0x|^(=>| *)0x[0-9a-f]+[: ]|^(READ|WRITE) of size|failure to allocate|: line \d+: +\d+ [A-Z]",
    )
});

static CRASH_LINES: LazyLock<Masks> = LazyLock::new(|| {
    Masks::new(&[
        (r"^[^:]+: ([^:]+:\d+: .*Assertion )", "${1}"),
        (
            r"([^ (]*/)?([\w.+-]+\.(c|cc|cpp|cxx|h|hh|hpp|inl|m|mm|rs|tcc|y|l)):\d+(:\d+)?",
            "${2}:<line>",
        ),
        (r"\(([^ ()]*/)?([^ /()]+)\+0x[0-9a-f]+\)", "(${2})"),
        (r" \(BuildId: [0-9a-f]+\)", ""),
        (r"\b0x[0-9a-f]{5,}\b", "<address>"),
        (r"^==\d+==", "==<pid>=="),
        (r"\((pid=)?\d+\)( panicked)", "(<pid>)${2}"),
        (r"(: line \d+:) +\d+ ", "${1} <pid> "),
        (r"\d+( byte\(s\) leaked in )\d+", "<size>${1}<count>"),
        (r"(failure to allocate )\d+", "${1}<size>"),
    ])
});

/// Masks a line. A `put` is the movie's own words, and is never taken for a crash report.
pub(super) fn apply<'a>(line: &'a [u8], is_put: bool, around: &Surroundings) -> Cow<'a, [u8]> {
    let mut line = Cow::Borrowed(line);
    if line.contains(&b'/') {
        line = mask_paths(&line, &around.paths).into();
    }
    if line.iter().any(u8::is_ascii_digit) {
        if !is_put && CRASH_LINE.is_match(&line) {
            CRASH_LINES.apply(&mut line);
        }
        EVERY_LINE.apply(&mut line);
        if let Cow::Owned(changed) = around.clock.mask(&line) {
            line = changed.into();
        }
    }
    line
}

fn mask_paths(line: &[u8], paths: &[(Vec<u8>, &str)]) -> Vec<u8> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let mut masked = Vec::with_capacity(line.len());
    let mut rest = line;
    while let Some((&byte, after)) = rest.split_first() {
        let starts_here = |(path, mask): &(Vec<u8>, &str)| {
            let after = rest.strip_prefix(path.as_slice())?;
            (!after.first().is_some_and(is_name)).then(|| (mask.as_bytes().to_vec(), after))
        };
        // The end of a longer path is another place, but an option such as -L may touch one.
        let word = || {
            masked
                .rsplit(|byte| !is_name(byte))
                .next()
                .unwrap_or_default()
        };
        let may_start = byte == b'/' && matches!(word(), [] | [b'-', ..]);
        match may_start
            .then(|| paths.iter().find_map(starts_here))
            .flatten()
        {
            Some((mask, after)) => {
                masked.extend(mask);
                rest = after;
            }
            None => {
                masked.push(byte);
                rest = after;
            }
        }
    }
    masked
}
