//! `framelab detect edit`

use std::path::PathBuf;

use framelab_detection::Entry;
use framelab_flows::catalogue::relabel;

use super::options::{Author, Labels, listing};
use crate::exit::{Failure, Finish};
use crate::lab::location::LabDir;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its name, as `detect search` lists it
    edition: String,
    #[command(flatten)]
    labels: Labels,
    /// Whether it is a demo
    #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true")]
    demo: Option<bool>,
    /// Take the files and hashes of the one entry in this file (C++, JSON or DAT); - for standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    author: Author,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let lab = args.lab.open()?;
    let old = lab.editions().edition(&args.edition)?;
    let mut entry = relabel(old.entry, args.labels.details())?;
    entry.demo = args.demo.unwrap_or(entry.demo);
    if let Some(file) = &args.files_from {
        let [only] = <[Entry; 1]>::try_from(listing(file)?.entries).map_err(|many| {
            Failure::usage(format!("{file:?} holds {} entries, not one", many.len()))
        })?;
        entry.files = only.files;
    }
    match lab
        .editions()
        .edit_edition(&args.edition, old.revision, entry, &args.author.name())?
    {
        Some(edition) => super::show::print(&edition, args.json),
        None => Err(Failure::incomplete(
            "someone else changed the edition just now; try again",
        )),
    }
}
