//! `framelab detect remove`

use super::options::Author;
use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its name, as `detect search` lists it
    edition: String,
    /// Put a removed edition back
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    author: Author,
}

pub fn run(args: Args) -> Finish {
    let (lab, by) = (args.lab.open()?, args.author.name());
    let (done, it) = match args.undo {
        true => (
            "Restored",
            lab.editions().restore_edition(&args.edition, &by)?,
        ),
        false => (
            "Removed",
            lab.editions().remove_edition(&args.edition, &by)?,
        ),
    };
    output::line(format!("{done} {}: {}", it.edition, it.entry.describe()))?;
    Ok(Exit::Quiet)
}
