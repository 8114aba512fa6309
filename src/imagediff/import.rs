//! `framelab import-screenshots`: ImageDiff's tree as runs.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use framelab_history::import::{FindingKind, ImportReport, ImportedRun, Screenshots};
use framelab_model::Plan;
use framelab_report::count;

use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder of TARGET/BUILD/MOVIE-FRAME.png, which is only read
    #[arg(value_name = "DIR")]
    screenshots: PathBuf,
    #[command(flatten)]
    lab: LabDir,
    /// The series that the runs join
    #[arg(long, value_name = "NAME", default_value = Plan::DEFAULT_SERIES, value_parser = NonEmptyStringValueParser::new())]
    series: String,
    /// Print the runs and what was left out as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Finish {
        let tree = Screenshots::scan(&self.screenshots)?;
        let report = self
            .lab
            .create()?
            .imports()
            .import(tree, &self.series, tell)?;
        for found in &report.findings {
            let kind = word(found.kind);
            output::note(format!("{kind}: {}: {}", found.path, found.reason));
        }
        output::result(self.json, &report, summary)?;
        let mut kinds = report.findings.iter().map(|found| found.kind);
        Ok(Exit::Incomplete.unless(kinds.all(|kind| kind != FindingKind::Skipped)))
    }
}

fn tell(run: &ImportedRun) {
    let cases = count(run.cases, "movie");
    output::note(format!(
        "build {} is run {}: {cases}, {} changed",
        run.build, run.run, run.changed
    ));
}

const fn word(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Stray => "stray",
        FindingKind::Corrupt => "corrupt",
        FindingKind::Skipped => "skipped",
    }
}

fn summary(report: &ImportReport) -> String {
    let total = |of: fn(&ImportedRun) -> u64| report.runs.iter().map(of).sum::<u64>();
    let mut text = match report.runs.len() {
        0 => "Nothing new to import.\n".to_owned(),
        runs => format!(
            "Imported {}: {} read, {} carried forward.\n\
             Every outcome is unknown: the tree cannot tell an unchanged frame from one that was never drawn.\n",
            count(runs as u64, "build"),
            count(total(|run| run.written), "frame"),
            total(|run| run.carried),
        ),
    };
    if report.known > 0 {
        text += &format!(
            "The lab had {} already.\n",
            count(report.known, "build folder")
        );
    }
    let left_out: Vec<String> = [
        FindingKind::Stray,
        FindingKind::Corrupt,
        FindingKind::Skipped,
    ]
    .into_iter()
    .map(|kind| {
        (
            report
                .findings
                .iter()
                .filter(|finding| finding.kind == kind)
                .count(),
            word(kind),
        )
    })
    .filter(|(found, _)| *found > 0)
    .map(|(found, word)| format!("{found} {word}"))
    .collect();
    if !left_out.is_empty() {
        text += &format!("Left out: {}.\n", left_out.join(", "));
    }
    text
}
