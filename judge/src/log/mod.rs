//! Reading a log: its masked form, what the movie itself reports, and the lines that are replayed.

mod clock;
mod detection;
mod lines;
mod masks;
mod reports;
mod stack;
#[cfg(test)]
mod tests;
mod unfinished;
mod warnings;

use std::borrow::Cow;

use framelab_model::{LineDifference, LogRules, Mismatch, TestTotals};
use regex::Regex;

use crate::replay::first_difference;
pub use detection::Detection;
pub(crate) use lines::clip;
pub use masks::Surroundings;
use reports::{Errors, Reports};
pub use stack::sanitizer_backtrace;
pub use unfinished::FEW_FRAMES_STOP;
use unfinished::OpenTests;
pub use warnings::{new_warnings, without_numbers};

/// The line that the lab writes between a set-up command's output and the engine's.
pub const SET_UP_DONE: &str = "framelab: set-up done";

/// After this, UndefinedBehaviorSanitizer shows a line of raw memory.
const BEFORE_MEMORY: &str = ": note: pointer points here";

/// How many lines [`Reading::tail`] gives.
const TAIL_LINES: usize = 20;

/// What kind of program wrote a log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// ScummVM or the built-in engine: `put` lines are replayed, and `ERROR: ` starts an error.
    Director,
    /// Any other: every line is replayed, up to a sanitizer's fatal report.
    Plain,
}

/// A target's pattern that is no regular expression.
#[derive(Debug, thiserror::Error)]
#[error("a log pattern is not valid: {0}")]
pub struct BadPattern(#[from] regex::Error);

/// A target's rules, ready for use.
#[derive(Debug, Clone)]
pub struct Checks {
    dialect: Dialect,
    errors: Vec<Regex>,
    ignore: Vec<Regex>,
    replay: Option<Vec<Regex>>,
    masks: Vec<Regex>,
}

/// A log as the engine left it.
#[derive(Debug, Clone, Copy)]
pub struct RawLog<'a> {
    pub bytes: &'a [u8],
    /// The lab stopped the engine, so an unfinished last line means nothing.
    pub is_cut: bool,
    /// It starts with a set-up command's output, which is kept but not checked.
    pub has_set_up: bool,
}

/// All that a log says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    /// A line for each line of the log.
    pub masked: String,
    /// The lines that are replayed.
    pub replay: String,
    pub errors: Vec<String>,
    pub mismatches: Vec<Mismatch>,
    pub tests: Option<TestTotals>,
    /// The first summary of a sanitizer that does not let a program go on.
    pub sanitizer: Option<String>,
    /// The last failed assertion or panic.
    pub assertion: Option<String>,
}

impl Reading {
    /// The last lines of the masked log.
    pub fn tail(&self) -> Vec<String> {
        let last = self.masked.lines().rev().take(TAIL_LINES);
        let mut tail: Vec<String> = last.map(lines::clip).collect();
        tail.reverse();
        tail
    }
}

/// One line, before and after masking. A target's patterns may match any of its forms.
#[derive(Default)]
struct Line {
    /// As it reads on screen.
    plain: String,
    /// As it reads on screen, masked.
    masked: String,
    /// Only where it holds terminal escapes.
    escaped: Option<Escaped>,
}

/// A line with its terminal escapes.
struct Escaped {
    plain: String,
    stored: String,
}

impl Line {
    /// The form that is stored and compared with a baseline's.
    fn stored(&self) -> &str {
        self.escaped.as_ref().map_or(&self.masked, |it| &it.stored)
    }

    fn matches(&self, patterns: &[Regex]) -> bool {
        let escaped = self.escaped.iter().flat_map(|it| [&it.plain, &it.stored]);
        let mut forms = [&self.masked, &self.plain].into_iter().chain(escaped);
        forms.any(|form| patterns.iter().any(|pattern| pattern.is_match(form)))
    }
}

impl Checks {
    /// Compiles a target's rules.
    pub fn new(rules: &LogRules, dialect: Dialect) -> Result<Self, BadPattern> {
        let compile = |patterns: &[String]| -> Result<Vec<Regex>, regex::Error> {
            patterns.iter().map(|pattern| Regex::new(pattern)).collect()
        };
        Ok(Self {
            dialect,
            errors: compile(&rules.errors)?,
            ignore: compile(&rules.ignore)?,
            replay: rules.replay.as_deref().map(compile).transpose()?,
            masks: compile(&rules.masks)?,
        })
    }

    /// Masks a log and finds what it reports.
    pub fn read(&self, log: RawLog<'_>, surroundings: &Surroundings) -> Reading {
        let mut reading = Reading::default();
        let (mut errors, mut reports) = (Errors::default(), Reports::default());
        let (mut in_set_up, mut is_dying) = (log.has_set_up, false);
        let (mut puts, mut open_tests) = (lines::Puts::default(), OpenTests::default());
        let mut rest = lines::split(log.bytes, log.is_cut);
        let (mut previous, mut line) = (None, Line::default());
        while let Some(bytes) = rest.next() {
            let is_put = puts.includes(bytes, rest.clone());
            // A flood is mostly one line over and over.
            if previous.replace((bytes, is_put)) != Some((bytes, is_put)) {
                let is_memory = line.plain.ends_with(BEFORE_MEMORY);
                line = self.line(bytes, is_put, surroundings);
                if is_memory {
                    (line.masked, line.escaped) = ("<memory>".into(), None);
                }
                is_dying |= reports::starts_sanitizer_report(line.plain.as_bytes());
            }
            lines::push(&mut reading.masked, line.stored());
            if in_set_up {
                in_set_up = line.plain != SET_UP_DONE;
                continue;
            }
            if line.matches(&self.ignore) {
                continue;
            }
            let is_fatal = self.dialect == Dialect::Director && line.plain.starts_with("ERROR: ");
            if reports.note(&line, is_put) || is_fatal || line.matches(&self.errors) {
                errors.add(line.stored());
            }
            if let Some(error) = open_tests.note(&line.plain) {
                errors.add(error);
            }
            let is_replayed = match &self.replay {
                Some(patterns) => line.matches(patterns),
                // A sanitizer's report describes the stack, which differs with every edit.
                None => is_put || (self.dialect == Dialect::Plain && !is_dying),
            };
            if is_replayed {
                lines::push(&mut reading.replay, line.stored());
            }
        }
        reading.errors = errors.finish(log.is_cut);
        reports.write_to(&mut reading);
        reading
    }

    /// Where replayed lines first leave an expected file, which is masked as a log is. Blanks at
    /// the end of a line or of the file do not count, since editors add and drop them. With
    /// `may_go_on`, nor do lines past the file's end.
    pub fn unexpected(
        &self,
        expected: &[u8],
        replay: &str,
        may_go_on: bool,
        surroundings: &Surroundings,
    ) -> Option<LineDifference> {
        let expected = lines::as_logged(expected);
        let (mut wanted, mut puts) = (String::new(), lines::Puts::default());
        let mut rest = lines::split(&expected, false);
        while let Some(bytes) = rest.next() {
            let line = self.line(bytes, puts.includes(bytes, rest.clone()), surroundings);
            if !line.matches(&self.ignore) {
                lines::push(&mut wanted, &lines::on_screen(line.stored()));
            }
        }
        let replay: Vec<_> = replay.split('\n').map(lines::on_screen).collect();
        let replay = replay.join("\n");
        let (wanted, replay) = (lines::trim_ends(&wanted), lines::trim_ends(&replay));
        first_difference(&wanted, &replay, !may_go_on, true)
    }

    fn line(&self, bytes: &[u8], is_put: bool, surroundings: &Surroundings) -> Line {
        let shown = lines::bytes_on_screen(bytes);
        let masked = self.mask(&shown, is_put, surroundings);
        let escaped = lines::has_escapes(bytes).then(|| {
            // Baselines and approvals hold lines with their escapes, so those are kept, unless
            // they stand in the way of a mask.
            let kept = self.mask(bytes, is_put, surroundings);
            let is_masked =
                !lines::has_escapes(kept.as_bytes()) || lines::on_screen(&kept) == masked;
            Escaped {
                plain: lines::text(bytes),
                stored: if is_masked { kept } else { masked.clone() },
            }
        });
        Line {
            plain: lines::text(&shown),
            masked,
            escaped,
        }
    }

    fn mask(&self, bytes: &[u8], is_put: bool, surroundings: &Surroundings) -> String {
        let mut masked = lines::text(&masks::apply(bytes, is_put, surroundings));
        for mask in &self.masks {
            // A pattern that can match nothing would otherwise stand between all characters.
            let hide =
                |found: &regex::Captures<'_>| if found[0].is_empty() { "" } else { "<masked>" };
            if let Cow::Owned(changed) = mask.replace_all(&masked, hide) {
                masked = changed;
            }
        }
        masked
    }
}
