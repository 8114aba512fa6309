//! `framelab detect lint`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::builder::PossibleValuesParser;
use framelab_detection::formats::Listing;
use framelab_detection::lint::{self, Finding, Rule, Severity};
use framelab_detection::{DIRECTOR, Entry};
use framelab_history::catalogue::EditionSearch;
use framelab_report::{count, printable};
use serde::Serialize;

use super::options::{in_file, listing};
use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::output;

const ALL_ENGINES: &str = "all";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A table, dump or export [default: the catalogue]
    file: Option<PathBuf>,
    /// Report only the defects that this earlier copy did not have
    #[arg(long, value_name = "FILE")]
    base: Option<PathBuf>,
    /// Report only the defects that the file did not have in this git commit
    #[arg(
        long,
        value_name = "COMMIT",
        requires = "file",
        conflicts_with = "base"
    )]
    since: Option<String>,
    /// The engine whose entries are checked, or `all`
    #[arg(long, value_name = "ID", default_value = DIRECTOR)]
    engine_id: String,
    /// Leave out a rule
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = PossibleValuesParser::new(Rule::ALL.map(Rule::code)))]
    allow: Vec<String>,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Linted<'a> {
    entries: usize,
    counts: BTreeMap<&'static str, usize>,
    findings: Vec<Reported<'a>>,
}

#[derive(Serialize)]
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

pub fn run(args: Args) -> Finish {
    let (editions, checked) = match &args.file {
        Some(file) => (Vec::new(), listing(file)?),
        None => {
            let (editions, entries) = args.lab.open()?.catalogue(&EditionSearch::default())?;
            (editions, Listing::from(entries))
        }
    };
    let entries = &checked.entries;
    let is_wanted = |entry: &Entry| [ALL_ENGINES, &entry.engine].contains(&args.engine_id.as_str());
    let wanted = entries.iter().filter(|entry| is_wanted(entry)).count();
    if wanted == 0 {
        let engine = &args.engine_id;
        return Err(Failure::usage(format!(
            "there are no entries for --engine-id {engine:?}"
        )));
    }
    let base = match (&args.base, args.file.as_deref().zip(args.since.as_deref())) {
        (Some(base), _) => Some(listing(base)?),
        (_, Some((file, commit))) => Some(in_commit(file, commit)?),
        _ => None,
    };
    let mut findings = match &base {
        Some(base) => lint::added(&base.entries, entries),
        None => lint::lint(entries),
    };
    findings.retain(|it| {
        is_wanted(&entries[it.entry]) && !args.allow.iter().any(|rule| rule == it.rule.code())
    });

    let mut counts = BTreeMap::new();
    for finding in &findings {
        *counts.entry(finding.rule.code()).or_default() += 1;
    }
    let report = |it: Finding| Reported {
        rule: it.rule.code(),
        severity: it.rule.severity(),
        line: checked.line(it.entry, it.file),
        edition: editions
            .get(it.entry)
            .cloned()
            .unwrap_or_else(|| entries[it.entry].edition()),
        game_id: &entries[it.entry].game_id,
        subject: it.subject,
        message: it.message,
        mend: it.mend,
        other_line: it.other.and_then(|other| checked.line(other, None)),
    };
    let linted = Linted {
        entries: wanted,
        counts,
        findings: findings.into_iter().map(report).collect(),
    };
    if args.json {
        output::json(&linted)?;
    } else {
        let noun = if base.is_some() {
            "new defect"
        } else {
            "defect"
        };
        output::text(&describe(&linted, &args.file.unwrap_or_default(), noun))?;
    }
    Ok(if linted.findings.is_empty() {
        Exit::Quiet
    } else {
        Exit::News
    })
}

fn in_commit(file: &Path, commit: &str) -> Result<Listing, Failure> {
    let file = std::path::absolute(file).map_err(in_file(file))?;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let object = format!("{commit}:./{name}");
    let shown = Command::new("git")
        .args(["cat-file", "blob", "--end-of-options", &object])
        .current_dir(file.parent().unwrap_or(&file))
        .output()
        .map_err(|error| Failure::lab(error).context("cannot start git"))?;
    if !shown.status.success() {
        let reason = String::from_utf8_lossy(&shown.stderr);
        let reason = printable(reason.trim());
        return Err(Failure::usage(format!(
            "git cannot give {object:?}: {reason}"
        )));
    }
    Listing::parse(&shown.stdout).map_err(in_file(Path::new(&object)))
}

/// In the form that editors and CI systems know from compilers.
fn describe(linted: &Linted<'_>, file: &Path, noun: &str) -> String {
    let mut lines = Vec::new();
    for it in &linted.findings {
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
        count(linted.findings.len(), noun),
        super::entries(linted.entries)
    ));
    lines.extend(
        linted
            .counts
            .iter()
            .map(|(rule, count)| format!("{count:>7}  {rule}")),
    );
    lines
        .iter()
        .map(|line| format!("{}\n", printable(line)))
        .collect()
}
