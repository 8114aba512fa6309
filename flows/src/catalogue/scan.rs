//! Which editions a game's folder, or a whole collection, holds.

use std::path::{Path, PathBuf};

use framelab_detection::Entry;
use framelab_detection::folder::Folder;
use framelab_detection::scan::{self, FileCheck, FileState, Sighting, Status};
use framelab_report::printable;
use serde::Serialize;

use super::Entries;
use crate::{Error, Result};

/// How far a scan is.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum ScanProgress {
    /// This many files have been listed.
    Listing(usize),
    /// The folders that hold candidates are being hashed.
    Hashing {
        /// How many are done.
        done: usize,
        /// How many there are.
        all: usize,
    },
}

/// What a scan found.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Scanned<'a> {
    folders: Vec<Seen<'a>>,
    /// What could not be read.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Seen<'a> {
    folder: String,
    status: Status,
    editions: Vec<Candidate<'a>>,
}

#[derive(Debug, Serialize)]
struct Candidate<'a> {
    edition: String,
    entry: &'a Entry,
    files: Vec<FileCheck>,
}

/// Matches `dir`, and the folders below it, with the entries.
pub fn scan<'a>(
    dir: &Path,
    known: &'a Entries,
    progress: impl Fn(ScanProgress) + Sync,
) -> Result<Scanned<'a>> {
    let entries = &known.listing.entries;
    let listed = |files| progress(ScanProgress::Listing(files));
    let hashed = |done, all| progress(ScanProgress::Hashing { done, all });
    let folder = Folder::open_with_progress(dir, listed).map_err(Error::input)?;
    let sightings = scan::scan(&folder, entries, hashed).map_err(Error::input)?;
    let seen = |sighting: Sighting| {
        let candidates = sighting.matches.into_iter().map(|it| Candidate {
            edition: known.edition(it.entry),
            entry: &entries[it.entry],
            files: it.files,
        });
        let path: PathBuf = dir.join(sighting.folder).components().collect();
        Seen {
            folder: path.to_string_lossy().into_owned(),
            status: sighting.status,
            editions: candidates.collect(),
        }
    };
    Ok(Scanned {
        folders: sightings.into_iter().map(seen).collect(),
        problems: folder.problems().to_vec(),
    })
}

impl Scanned<'_> {
    /// Lines for people.
    pub fn text(&self) -> String {
        let folders = &self.folders;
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
}
