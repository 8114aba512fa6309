//! Reading a log: its masked form, what the movie itself reports, and the lines that are replayed.

mod clock;
mod lines;
mod masks;
mod reports;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use framelab_model::{LineDifference, LogRules, Mismatch, TestTotals};
use regex::Regex;

use crate::replay::first_difference;
pub use masks::Surroundings;
use reports::{Errors, Reports};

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

/// One line, before and after masking. A target's patterns may match either form.
#[derive(Default)]
struct Line {
    plain: String,
    masked: String,
}

impl Line {
    fn matches(&self, patterns: &[Regex]) -> bool {
        let matches =
            |pattern: &Regex| pattern.is_match(&self.masked) || pattern.is_match(&self.plain);
        patterns.iter().any(matches)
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
        let mut puts = lines::Puts::default();
        let mut rest = lines::split(log.bytes, log.is_cut);
        let (mut previous, mut line) = (None, Line::default());
        while let Some(bytes) = rest.next() {
            let is_put = puts.includes(bytes, rest.clone());
            // A flood is mostly one line over and over.
            if previous.replace((bytes, is_put)) != Some((bytes, is_put)) {
                let is_memory = line.plain.ends_with(BEFORE_MEMORY);
                line = self.mask(bytes, is_put, surroundings);
                if is_memory {
                    line.masked = "<memory>".into();
                }
                is_dying |= reports::starts_sanitizer_report(bytes);
            }
            lines::push(&mut reading.masked, &line.masked);
            if in_set_up {
                in_set_up = line.plain != SET_UP_DONE;
                continue;
            }
            if line.matches(&self.ignore) {
                continue;
            }
            let is_fatal = self.dialect == Dialect::Director && line.plain.starts_with("ERROR: ");
            if reports.note(&line, is_put) || is_fatal || line.matches(&self.errors) {
                errors.add(&line.masked);
            }
            let is_replayed = match &self.replay {
                Some(patterns) => line.matches(patterns),
                // A sanitizer's report describes the stack, which differs with every edit.
                None => is_put || (self.dialect == Dialect::Plain && !is_dying),
            };
            if is_replayed {
                lines::push(&mut reading.replay, &line.masked);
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
            let line = self.mask(bytes, puts.includes(bytes, rest.clone()), surroundings);
            if !line.matches(&self.ignore) {
                lines::push(&mut wanted, &line.masked);
            }
        }
        let (wanted, replay) = (lines::trim_ends(&wanted), lines::trim_ends(replay));
        let found = first_difference(&wanted, &replay, !may_go_on, true)?;
        Some(LineDifference {
            line: found.line,
            old: found.old.as_deref().map(lines::clip),
            new: found.new.as_deref().map(lines::clip),
        })
    }

    fn mask(&self, bytes: &[u8], is_put: bool, surroundings: &Surroundings) -> Line {
        let mut masked = lines::text(&masks::apply(bytes, is_put, surroundings));
        for mask in &self.masks {
            // A pattern that can match nothing would otherwise stand between all characters.
            let hide =
                |found: &regex::Captures<'_>| if found[0].is_empty() { "" } else { "<masked>" };
            if let Cow::Owned(changed) = mask.replace_all(&masked, hide) {
                masked = changed;
            }
        }
        Line {
            plain: lines::text(bytes),
            masked,
        }
    }
}
