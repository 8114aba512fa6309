//! `framelab detect verify`

use std::path::PathBuf;

use framelab_flows::catalogue::{Verified, verify};

use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The game's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// ScummVM's program, or the folder that holds it
    #[arg(long, value_name = "PATH")]
    engine: PathBuf,
    /// The edition that it should be [default: the newest in the catalogue with these files]
    #[arg(long)]
    edition: Option<String>,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let lab = args.lab.open()?;
    let verified = verify(&lab, &args.folder, &args.engine, args.edition.as_deref())?;
    output::result(args.json, &verified, Verified::text)?;
    Ok(Exit::News.unless(verified.detected))
}
