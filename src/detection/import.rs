//! `framelab detect import`

use std::path::PathBuf;

use framelab_flows::catalogue::count_entries;

use super::options::{Author, listing};
use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder of ScummVM's source, Director's detection_tables.h, the output of
    /// `scummvm --dump-all-detection-entries`, or an export; plain or gzipped; - for standard input
    file: PathBuf,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    author: Author,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Finish {
    let entries = listing(&args.file)?.entries;
    let source = args.file.file_name().unwrap_or_default().to_string_lossy();
    let done =
        args.lab
            .create()?
            .editions()
            .import_entries(&entries, &source, &args.author.name())?;
    if args.json {
        output::json(&done)?;
    } else {
        output::line(format!(
            "Read {}: {} added, {} completed, {} unchanged.",
            count_entries(done.entries),
            done.added,
            done.completed,
            done.unchanged
        ))?;
    }
    Ok(Exit::Quiet)
}
