//! `framelab fsck`: whether a lab is sound.

use framelab_history::upkeep::Checked;
use framelab_report::{count, printable};

use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Finish {
        show(&self.lab.open()?.upkeep().fsck()?, self.json)
    }
}

pub(super) fn show(checked: &Checked, json: bool) -> Finish {
    if json {
        output::json(checked)?;
    } else {
        checked
            .problems
            .iter()
            .try_for_each(|problem| output::line(printable(problem)))?;
        let finding = match checked.problems.len() {
            0 => "all is sound".to_owned(),
            problems => count(problems, "problem"),
        };
        output::line(format!(
            "Checked {} and {}: {finding}.",
            count(checked.runs, "run"),
            count(checked.blobs, "file")
        ))?;
    }
    Ok(Exit::Incomplete.unless(checked.problems.is_empty()))
}
