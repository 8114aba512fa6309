//! `framelab detect show`

use framelab_flows::catalogue::edition_text;
use framelab_history::catalogue::Edition;

use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its name, as `detect search` lists it
    edition: String,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    print(
        &args.lab.open()?.editions().edition(&args.edition)?,
        args.json,
    )
}

pub fn print(edition: &Edition, json: bool) -> Finish {
    output::result(json, edition, edition_text)?;
    Ok(Exit::Quiet)
}
