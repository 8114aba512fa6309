//! `framelab import-screenshots`: ImageDiff's tree as runs.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use framelab_flows::imported as words;
use framelab_history::import::{FindingKind, Screenshots};
use framelab_model::Plan;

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
            .import(tree, &self.series, |run| output::note(words::run(run)))?;
        for found in &report.findings {
            output::note(words::finding(found));
        }
        output::result(self.json, &report, words::summary)?;
        let mut kinds = report.findings.iter().map(|found| found.kind);
        Ok(Exit::Incomplete.unless(kinds.all(|kind| kind != FindingKind::Skipped)))
    }
}
