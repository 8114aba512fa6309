//! `framelab detect show`

use framelab_detection::formats::table;
use framelab_detection::{DIRECTOR, EntryFile};
use framelab_history::catalogue::Edition;
use framelab_report::columns;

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
    if json {
        output::json(edition)?;
        return Ok(Exit::Quiet);
    }
    let entry = &edition.entry;
    output::line(format!("{}: {}\n", edition.edition, entry.describe()))?;
    let row = |file: &EntryFile| {
        let hash = format!(
            "{}:{}",
            file.prefix,
            file.md5.as_deref().unwrap_or_default()
        );
        [
            file.name.clone(),
            hash,
            file.size_text(),
            file.sha256.clone().unwrap_or_default(),
        ]
    };
    output::text(&columns(
        ["FILE", "MD5", "SIZE", "SHA-256"],
        entry.files.iter().map(row),
    ))?;
    if entry.engine == DIRECTOR {
        output::text(&format!("\n{}", table::entry_lines(entry)))?;
    }
    Ok(Exit::Quiet)
}
