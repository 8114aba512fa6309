//! `framelab compare`: any run against any other.

use super::location::LabDir;
use super::show::ShowArgs;
use crate::exit::{Exit, Failure, Finish};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The run that stands as the baseline: its number, label or commit
    old: String,
    /// The run that is judged
    new: String,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    show: ShowArgs,
}

impl Args {
    pub fn run(self) -> Finish {
        self.show.check()?;
        let lab = self.lab.open()?;
        let (old, new) = (lab.find_run(&self.old)?, lab.find_run(&self.new)?);
        let report = lab.compare(old, new)?;
        let exit = self.show.show(&lab, &report)?;
        let names_a_build = self.new != new.to_string() && self.new != "latest";
        let is_narrower = report.summary.counts.filtered && !lab.summary(old)?.counts.filtered;
        if exit == Exit::Quiet && names_a_build && is_narrower {
            return Err(Failure::incomplete(format!(
                "{:?} has only filtered runs, which cannot speak for it: run it in full, or compare run {new} by its number",
                self.new
            )));
        }
        Ok(exit)
    }
}
