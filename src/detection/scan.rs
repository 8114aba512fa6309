//! `framelab detect scan`

use std::path::PathBuf;

use framelab_flows::catalogue::{Entries, ScanProgress, Scanned, scan};
use framelab_report::{count, printable};
use indicatif::ProgressBar;

use super::options::listing;
use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A game's folder, or a collection of them
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Use the entries of this table, dump or export, and not the catalogue
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let advice = "scanning needs entries: run `framelab detect import FILE`, or give --table FILE";
    let entries = match &args.table {
        Some(file) => listing(file)?.into(),
        None => Entries::of_lab(&args.lab.open().map_err(|it| it.context(advice))?)?,
    };
    if entries.listing.entries.is_empty() {
        output::warning("the catalogue is empty; fill it with `framelab detect import FILE`");
    }
    let bar = ProgressBar::new_spinner();
    let scanned = scan(&args.folder, &entries, |progress| match progress {
        ScanProgress::Listing(files) if files.is_multiple_of(100) => {
            bar.set_message(format!("listing: {}", count(files, "file")));
        }
        ScanProgress::Hashing { done, all } => {
            bar.set_message(format!("hashing: folder {} of {all}", done + 1));
        }
        _ => {}
    });
    bar.finish_and_clear();
    let scanned = scanned?;
    for problem in &scanned.problems {
        output::warning(printable(problem));
    }
    output::result(args.json, &scanned, Scanned::text)?;
    Ok(Exit::Quiet)
}
