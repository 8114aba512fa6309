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
        self.show.show(&lab, &lab.report(lab.find_run(&self.run)?)?)
    }
}
