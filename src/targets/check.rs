//! `framelab targets check`

use std::collections::HashMap;

use framelab_report::count;
use framelab_targets::{Mistake, MistakeKind, Registered};
use miette::Diagnostic;
use serde::Serialize;

use super::editions::{self, Warning};
use super::selection::FileArgs;
use super::{references, sources};
use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::output;

/// Of one kind in one target: a wrong folder lacks every movie.
const MAX_ALIKE: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: FileArgs,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON, with every problem
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Findings {
    ok: bool,
    targets: usize,
    cases: usize,
    problems: Vec<Mistake>,
    warnings: Vec<Warning>,
}

pub fn run(args: Args) -> Finish {
    let mut findings = Findings::default();
    match args.file.read(false) {
        Ok(mut file) => {
            file.select(&args.file.target)
                .map_err(Failure::diagnostic)?;
            let resolved = file.resolve();
            findings.targets = resolved.targets.len();
            findings.cases = resolved
                .targets
                .iter()
                .map(|it| it.target.cases.len())
                .sum();
            let checks = editions::check(&args.lab, &resolved.targets)?;
            findings.warnings = editions::warnings(&resolved.targets, &checks);
            findings.problems = resolved.mistakes;
            findings
                .problems
                .extend(resolved.targets.iter().flat_map(look_inside));
        }
        Err(mistake) if args.json => findings.problems.push(mistake),
        Err(mistake) => return Err(Failure::diagnostic(mistake)),
    }
    findings.ok = findings.problems.is_empty();
    if args.json {
        output::json(&findings)?;
    } else {
        output::text(&describe(&findings))?;
    }
    Ok(if findings.ok {
        Exit::Quiet
    } else {
        Exit::BadInput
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

fn describe(findings: &Findings) -> String {
    let kind_of = |mistake: &Mistake| -> (Option<String>, MistakeKind) {
        (mistake.target().map(str::to_owned), mistake.kind())
    };
    let mut totals = HashMap::new();
    for mistake in &findings.problems {
        *totals.entry(kind_of(mistake)).or_insert(0) += 1;
    }
    let mut lines = Vec::new();
    let mut seen = HashMap::new();
    for mistake in &findings.problems {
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
    lines.extend(findings.warnings.iter().map(|it| format!("warning: {it}")));
    let problems = match findings.problems.len() {
        0 => "no problems".to_owned(),
        some => count(some, "problem"),
    };
    lines.push(format!(
        "{}, {}: {problems}",
        count(findings.targets, "target"),
        count(findings.cases, "case")
    ));
    lines.join("\n") + "\n"
}
