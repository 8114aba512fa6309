//! `framelab backup`: a checked copy of a lab.

use std::path::PathBuf;

use crate::exit::Finish;
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A new or empty folder, which then opens as a lab
    #[arg(value_name = "DIR")]
    to: PathBuf,
    #[command(flatten)]
    lab: LabDir,
    /// Print the check of the copy as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Finish {
        let copy = self.lab.open()?.upkeep().backup(&self.to)?;
        if !self.json {
            output::line(format!("Copied the lab to {}.", self.to.display()))?;
        }
        super::fsck::show(&copy.upkeep().fsck()?, self.json)
    }
}
