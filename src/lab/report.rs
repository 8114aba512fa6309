//! `framelab report`: a run as it is judged now, with the reviews and baselines that came since.

use super::location::LabDir;
use super::show::ShowArgs;
use crate::exit::Finish;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run's number, label or commit
    #[arg(default_value = "latest")]
    run: String,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    show: ShowArgs,
}

impl Args {
    pub fn run(self) -> Finish {
        self.show.check()?;
        let lab = self.lab.open()?;
        let report = lab.report(lab.find_run(&self.run)?)?;
        if let trimmed @ 1.. = report.summary.counts.trimmed {
            tracing::warn!(
                "`framelab gc` has dropped {trimmed} of this run's cases, which had no news; they are counted, and not listed"
            );
        }
        self.show.show(&lab, &report)
    }
}
