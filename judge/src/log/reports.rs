//! What a movie or an engine says about itself: errors, replay mismatches and unit tests.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use framelab_model::{Digest, Mismatch, TestTotals};
use regex::bytes::Regex;

use super::lines::clip;
use super::masks::pattern;
use super::{Line, Reading};

/// A result lists this many error lines, and as many more that are not repeats.
pub(super) const MAX_ERRORS: usize = 1000;
const MAX_MISMATCHES: usize = 1000;

static NOTABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"BUILDBOT:|\[PASS\]|\[FAIL\]|LINGO: syntax error|#####  ?LINGO: ",
        r"|Assertion .*failed|^thread '.* panicked at |SUMMARY: \w+Sanitizer|:\d+: runtime error: ",
    ))
});

/// Old replay casts have the misspelling.
static MISMATCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"BUILDBOT: [Ii]ncorr?ect check(?: for line:? *(\d+))?"));

/// Whether a line is the first of a report after which a sanitizer ends the program.
pub(super) fn starts_sanitizer_report(line: &[u8]) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"^==\d+== ?ERROR: \w+Sanitizer"));
    START.is_match(line)
}

#[derive(Default)]
pub(super) struct Reports {
    mismatches: Vec<Mismatch>,
    /// Whether `Got` and `Expected` lines still belong to the last mismatch.
    is_in_mismatch: bool,
    tests: Option<TestTotals>,
    sanitizer: Option<String>,
    assertion: Option<String>,
}

impl Reports {
    /// Takes in a line, and says whether it is an error.
    pub fn note(&mut self, line: &Line, is_put: bool) -> bool {
        if self.is_in_mismatch {
            self.complete_mismatch(&line.masked, is_put);
        }
        // A stray escape may hide the rest of its line on screen.
        let written = line.escaped.as_ref().map(|it| &it.plain);
        let mut forms = [&line.plain].into_iter().chain(written);
        let Some(text) = forms.find(|form| NOTABLE.is_match(form.as_bytes())) else {
            return false;
        };
        self.start_mismatch(text);
        let (passes, fails) = (text.contains("[PASS]"), text.contains("[FAIL]"));
        if passes || fails {
            let none = TestTotals {
                passed: 0,
                failed: 0,
            };
            let totals = self.tests.get_or_insert(none);
            totals.failed += u64::from(fails);
            totals.passed += u64::from(!fails);
            return fails || text.contains("BUILDBOT:");
        }
        if is_put {
            return true;
        }
        if text.contains("SUMMARY: ") && !text.contains("UndefinedBehaviorSanitizer: undefined") {
            self.sanitizer.get_or_insert_with(|| clip(line.stored()));
        } else if text.contains("Assertion ") || text.contains(" panicked at ") {
            self.assertion = Some(clip(line.stored()));
        }
        true
    }

    fn start_mismatch(&mut self, text: &str) {
        let Some(found) = MISMATCH.captures(text.as_bytes()) else {
            return;
        };
        self.is_in_mismatch = self.mismatches.len() < MAX_MISMATCHES;
        if self.is_in_mismatch {
            let digits = found
                .get(1)
                .and_then(|line| str::from_utf8(line.as_bytes()).ok());
            self.mismatches.push(Mismatch {
                line: digits.and_then(|digits| digits.parse().ok()),
                got: None,
                expected: None,
            });
        }
    }

    fn complete_mismatch(&mut self, line: &str, is_put: bool) {
        let Some(mismatch) = self.mismatches.last_mut() else {
            return;
        };
        let said = match line.strip_prefix("-- \"") {
            Some(quoted) => quoted.strip_suffix('"').unwrap_or(quoted),
            None => line.strip_prefix("-- ").unwrap_or(line),
        };
        let value = |label| {
            let value: &str = said.strip_prefix(label)?;
            Some(clip(value.strip_prefix(' ').unwrap_or(value)))
        };
        if let Some(got) = value("Got:") {
            mismatch.got.get_or_insert(got);
        } else if let Some(expected) = value("Expected:") {
            mismatch.expected.get_or_insert(expected);
        } else if is_put && line.starts_with("-- ") {
            // The engine's warnings may come between them, but nothing else of the movie's.
            self.is_in_mismatch = false;
        }
    }

    pub fn write_to(self, reading: &mut Reading) {
        reading.mismatches = self.mismatches;
        reading.tests = self.tests;
        reading.sanitizer = self.sanitizer;
        reading.assertion = self.assertion;
    }
}

/// A bounded list of error lines, in which a new error shows however many came before it.
#[derive(Default)]
pub(super) struct Errors {
    listed: Vec<String>,
    distinct: BTreeSet<String>,
}

impl Errors {
    pub fn add(&mut self, line: &str) {
        let line = clip(line);
        let is_new = self.distinct.insert(line.clone());
        let room = if is_new { 2 * MAX_ERRORS } else { MAX_ERRORS };
        if self.listed.len() < room {
            self.listed.push(line);
        }
    }

    pub fn finish(mut self, is_cut: bool) -> Vec<String> {
        for line in &self.listed {
            self.distinct.remove(line);
        }
        if !self.distinct.is_empty() {
            let mut more = String::from("framelab: more error lines than can be listed");
            // Where a cut log ends is chance, and must not make a known failure look new.
            if !is_cut {
                more += &format!(" ({})", Digest::of_json(&self.distinct).short());
            }
            self.listed.push(more);
        }
        self.listed
    }
}
