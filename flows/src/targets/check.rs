//! Finding a target file's problems before a run does.

use std::collections::HashMap;
use std::path::Path;

use framelab_report::count;
use framelab_targets::{Mistake, MistakeKind, Registered, TargetFile};
use miette::Diagnostic;
use serde::Serialize;

use super::editions::{self, EditionWarning};
use super::{references, sources};
use crate::Result;

/// Of one kind in one target: a wrong folder lacks every movie.
const MAX_ALIKE: usize = 5;

/// What a check found.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// Whether there is no problem. Warnings do not count.
    pub ok: bool,
    targets: usize,
    cases: usize,
    problems: Vec<Mistake>,
    warnings: Vec<EditionWarning>,
}

/// Checks a file's targets, or those that `targets` names. Editions are looked up in `lab`.
pub fn check(mut file: TargetFile, targets: &[String], lab: &Path) -> Result<Findings> {
    file.select(targets)?;
    let resolved = file.resolve();
    let targets = resolved.targets;
    let checks = editions::check(lab, &targets)?;
    let mut problems = resolved.mistakes;
    problems.extend(targets.iter().flat_map(look_inside));
    Ok(Findings {
        ok: problems.is_empty(),
        targets: targets.len(),
        cases: targets.iter().map(|it| it.target.cases.len()).sum(),
        problems,
        warnings: editions::warnings(&file, &targets, &checks),
    })
}

/// What a run finds only when it opens the files.
fn look_inside(registered: &Registered) -> Vec<Mistake> {
    let mut mistakes = references::check(registered);
    mistakes.extend(
        sources::compile(registered)
            .err()
            .map(|error| error.into_mistake(registered)),
    );
    mistakes
}

impl Findings {
    /// For a file that cannot be read at all.
    pub fn unreadable(mistake: Mistake) -> Self {
        Self {
            problems: vec![mistake],
            ..Self::default()
        }
    }

    /// Lines for people, with only the first few of problems that are alike.
    pub fn text(&self) -> String {
        let kind_of = |mistake: &Mistake| -> (Option<String>, MistakeKind) {
            (mistake.target().map(str::to_owned), mistake.kind())
        };
        let mut totals = HashMap::new();
        for mistake in &self.problems {
            *totals.entry(kind_of(mistake)).or_insert(0) += 1;
        }
        let mut lines = Vec::new();
        let mut seen = HashMap::new();
        for mistake in &self.problems {
            let number = seen
                .entry(kind_of(mistake))
                .and_modify(|n| *n += 1)
                .or_insert(1);
            if *number <= MAX_ALIKE {
                lines.push(mistake.to_string());
                lines.extend(mistake.help().map(|mend| format!("  help: {mend}")));
            } else if *number == MAX_ALIKE + 1 {
                let more = totals[&kind_of(mistake)] - MAX_ALIKE;
                lines.push(format!("  … and {more} more like it, which --json lists"));
            }
        }
        lines.extend(self.warnings.iter().map(|it| format!("warning: {it}")));
        let problems = match self.problems.len() {
            0 => "no problems".to_owned(),
            some => count(some, "problem"),
        };
        lines.push(format!(
            "{}, {}: {problems}",
            count(self.targets, "target"),
            count(self.cases, "case")
        ));
        lines.join("\n") + "\n"
    }
}
