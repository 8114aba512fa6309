//! The defects of a table, a dump or the catalogue, each with its place.

use std::collections::BTreeMap;
use std::path::Path;

use framelab_detection::Entry;
use framelab_detection::formats::Listing;
use framelab_detection::lint::{self, Finding, Severity};
use framelab_report::{count, printable};
use serde::Serialize;

use super::{Entries, count_entries};
use crate::{Refusal, Result};

const ALL_ENGINES: &str = "all";

/// One engine's entries, ready to be checked.
#[non_exhaustive]
pub struct Lint<'a> {
    checked: &'a Entries,
    engine: &'a str,
}

/// The defects that were found.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Linted<'a> {
    entries: usize,
    counts: BTreeMap<&'static str, usize>,
    findings: Vec<Reported<'a>>,
    #[serde(skip)]
    has_base: bool,
}

#[derive(Debug, Serialize)]
struct Reported<'a> {
    rule: &'static str,
    severity: Severity,
    line: Option<u32>,
    edition: String,
    game_id: &'a str,
    subject: String,
    message: String,
    mend: String,
    other_line: Option<u32>,
}

impl<'a> Lint<'a> {
    /// `engine` is an engine's id, or `all`. It must have entries.
    pub fn new(checked: &'a Entries, engine: &'a str) -> Result<Self> {
        let lint = Self { checked, engine };
        if !checked.listing.entries.iter().any(|it| lint.is_wanted(it)) {
            return Err(Refusal::NoEntries {
                engine: engine.to_owned(),
            }
            .into());
        }
        Ok(lint)
    }

    fn is_wanted(&self, entry: &Entry) -> bool {
        [ALL_ENGINES, &entry.engine].contains(&self.engine)
    }

    /// Finds the defects that `base` does not have, but for the rules whose codes are in `allow`.
    pub fn run(&self, base: Option<&Listing>, allow: &[String]) -> Linted<'a> {
        let listing = &self.checked.listing;
        let entries = &listing.entries;
        let mut findings = match base {
            Some(base) => lint::added(&base.entries, entries),
            None => lint::lint(entries),
        };
        findings.retain(|it| {
            self.is_wanted(&entries[it.entry]) && !allow.iter().any(|rule| rule == it.rule.code())
        });

        let mut counts = BTreeMap::new();
        for finding in &findings {
            *counts.entry(finding.rule.code()).or_default() += 1;
        }
        let report = |it: Finding| Reported {
            rule: it.rule.code(),
            severity: it.rule.severity(),
            line: listing.line(it.entry, it.file),
            edition: self.checked.edition(it.entry),
            game_id: &entries[it.entry].game_id,
            subject: it.subject,
            message: it.message,
            mend: it.mend,
            other_line: it.other.and_then(|other| listing.line(other, None)),
        };
        Linted {
            entries: entries.iter().filter(|it| self.is_wanted(it)).count(),
            counts,
            findings: findings.into_iter().map(report).collect(),
            has_base: base.is_some(),
        }
    }
}

impl Linted<'_> {
    /// Whether there is no defect.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    /// In the form that editors and CI systems know from compilers. `file` is the one that was checked.
    pub fn text(&self, file: &Path) -> String {
        let noun = if self.has_base {
            "new defect"
        } else {
            "defect"
        };
        let mut lines = Vec::new();
        for it in &self.findings {
            let place = it.line.map_or(it.edition.clone(), |line| {
                format!("{}:{line}", file.display())
            });
            let severity = match it.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
            };
            let other = it
                .other_line
                .map(|line| format!(" on line {line}"))
                .unwrap_or_default();
            lines.push(format!(
                "{place}: {severity}: {}: {}{other} [{}]",
                it.game_id, it.message, it.rule
            ));
            lines.push(format!("    mend: {}", it.mend));
        }
        lines.push(format!(
            "{} in {}",
            count(self.findings.len(), noun),
            count_entries(self.entries)
        ));
        lines.extend(
            self.counts
                .iter()
                .map(|(rule, count)| format!("{count:>7}  {rule}")),
        );
        lines
            .iter()
            .map(|line| format!("{}\n", printable(line)))
            .collect()
    }
}
