//! `framelab compare`: any run against any other.

use framelab_flows::results;

use super::location::LabDir;
use super::show::ShowArgs;
use crate::exit::{Failure, Finish};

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
        let compared = results::compare(&lab, &self.old, &self.new)?;
        let exit = self.show.show(&lab, &compared.report)?;
        compared
            .shortfall
            .map_or(Ok(exit), |why| Err(Failure::lab(why)))
    }
}
