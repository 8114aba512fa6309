//! `framelab compare`: any run against any other.

use super::location::LabDir;
use super::show::ShowArgs;
use crate::exit::Finish;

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
        self.show.show(
            &lab,
            &lab.compare(lab.find_run(&self.old)?, lab.find_run(&self.new)?)?,
        )
    }
}
