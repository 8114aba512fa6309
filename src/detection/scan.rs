//! `framelab detect scan`

use std::path::{Path, PathBuf};

use framelab_detection::Entry;
use framelab_detection::folder::Folder;
use framelab_detection::scan::{self, FileCheck, FileState, Sighting, Status};
use framelab_history::catalogue::EditionSearch;
use framelab_report::{count, printable};
use indicatif::ProgressBar;
use serde::Serialize;

use super::options::listing;
use super::tell;
use crate::exit::{Exit, Failure, Finish};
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

#[derive(Serialize)]
struct Scanned<'a> {
    folders: Vec<Seen<'a>>,
    problems: &'a [String],
}

#[derive(Serialize)]
struct Seen<'a> {
    folder: String,
    status: Status,
    editions: Vec<Candidate<'a>>,
}

#[derive(Serialize)]
struct Candidate<'a> {
    edition: &'a str,
    entry: &'a Entry,
    files: Vec<FileCheck>,
}

pub fn run(args: Args) -> Finish {
    let (editions, entries) = match &args.table {
        Some(file) => {
            let entries = listing(file)?.entries;
            (entries.iter().map(Entry::edition).collect(), entries)
        }
        None => {
            let advice =
                "scanning needs entries: run `framelab detect import FILE`, or give --table FILE";
            let lab = args.lab.open().map_err(|failure| failure.context(advice))?;
            lab.catalogue(&EditionSearch::default())?
        }
    };
    if entries.is_empty() {
        tell("warning: the catalogue is empty; fill it with `framelab detect import FILE`");
    }
    let (folder, sightings) = walk(&args.folder, &entries)?;
    let seen = |sighting: Sighting| {
        let candidates = sighting.matches.into_iter().map(|it| Candidate {
            edition: &editions[it.entry],
            entry: &entries[it.entry],
            files: it.files,
        });
        let path: PathBuf = args.folder.join(sighting.folder).components().collect();
        Seen {
            folder: path.to_string_lossy().into_owned(),
            status: sighting.status,
            editions: candidates.collect(),
        }
    };
    let scanned = Scanned {
        folders: sightings.into_iter().map(seen).collect(),
        problems: folder.problems(),
    };
    for problem in scanned.problems {
        tell(format!("warning: {problem}"));
    }
    if args.json {
        output::json(&scanned)?;
    } else {
        output::text(&describe(&scanned.folders))?;
    }
    Ok(Exit::Quiet)
}

fn walk(dir: &Path, entries: &[Entry]) -> Result<(Folder, Vec<Sighting>), Failure> {
    let bar = ProgressBar::new_spinner();
    let listed = |files: usize| {
        if files.is_multiple_of(100) {
            bar.set_message(format!("listing: {}", count(files, "file")));
        }
    };
    let hashed = |done, all| bar.set_message(format!("hashing: folder {} of {all}", done + 1));
    let walked = Folder::open_with_progress(dir, listed).and_then(|folder| {
        let sightings = scan::scan(&folder, entries, hashed)?;
        Ok((folder, sightings))
    });
    bar.finish_and_clear();
    walked.map_err(Failure::input)
}

fn describe(folders: &[Seen<'_>]) -> String {
    let mut lines = Vec::new();
    for seen in folders {
        let (status, lead) = match seen.status {
            Status::Known => ("known", ""),
            Status::Nearest => ("no exact match", "nearest: "),
            Status::Unknown => ("unknown", ""),
        };
        lines.push(format!("{}: {status}", seen.folder));
        for Candidate {
            edition,
            entry,
            files,
        } in &seen.editions
        {
            lines.push(format!("  {lead}{}  [{edition}]", entry.describe()));
            let differing = files.iter().filter(|file| file.state != FileState::Same);
            lines.extend(differing.map(|file| format!("    {}", file.message)));
        }
    }
    if folders.len() > 1 {
        let of = |status| folders.iter().filter(|seen| seen.status == status).count();
        let [known, near, unknown] = [Status::Known, Status::Nearest, Status::Unknown].map(of);
        lines.push(format!(
            "{known} known, {near} with no exact match, {unknown} unknown"
        ));
    }
    lines
        .iter()
        .map(|line| format!("{}\n", printable(line)))
        .collect()
}
