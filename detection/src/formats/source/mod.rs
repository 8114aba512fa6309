//! The tables of every engine in ScummVM's source tree.
//!
//! Each engine has macros of its own, so the user's C++ preprocessor expands them. What comes out
//! has one shape for all engines on the common detector.

mod common;
mod insert;
mod preprocess;
mod scumm;
mod spans;

use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;

use self::preprocess::Expanded;
use self::spans::Span;
use super::FormatError;
use super::table::Table;
use super::table::tokens::tokens;
use crate::{DIRECTOR, Entry};

/// The id of the SCUMM engine, which has a list of checksums in place of the common detector.
pub const SCUMM: &str = "scumm";

/// Where Director's table is in a tree.
pub const DIRECTOR_TABLE: &str = "engines/director/detection_tables.h";

/// Where later releases have texts that the tables of several engines name.
const SHARED_TEXTS: &str = "engines/metaengine.cpp";

/// Why a source tree could not be read or added to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "a variant's message says what its fields are")]
pub enum SourceError {
    #[error("it is not the top of ScummVM's source: it has no engines/advancedDetector.h")]
    NoTree,
    #[error("cannot read {0:?}: {1}")]
    Io(PathBuf, io::Error),
    #[error(
        "cannot start the C++ compiler {0:?}, which expands the tables; install one, or set CXX: {1}"
    )]
    NoCompiler(String, io::Error),
    #[error("the C++ compiler cannot expand {0}: {1}")]
    Compiler(String, String),
    #[error("{0}: {1}")]
    Format(String, FormatError),
    #[error("the engine {0:?} is not in this source, or has a detector of its own")]
    NotCovered(String),
    #[error("{0} already has an entry with these files, hashes and sizes")]
    Listed(String),
    #[error("the compiler does not read the new lines as this entry; paste them in by hand")]
    Layout,
}

/// ScummVM's source, with its tables read.
#[derive(Debug)]
#[non_exhaustive]
pub struct SourceTree {
    root: PathBuf,
    tables: Vec<EngineTable>,
    /// The engines that have a detector of their own, and so no entries here.
    pub not_covered: Vec<String>,
}

#[derive(Debug, Default)]
struct EngineTable {
    /// Its folder's name.
    folder: String,
    entries: Vec<Entry>,
    /// Where each entry is written, if it has lines to itself.
    spans: Vec<Option<Span>>,
    /// Likewise for the last of its titles.
    last_title: Option<Span>,
    /// The engine's files that the compiler read.
    files: Vec<String>,
}

impl SourceTree {
    /// Reads every engine's table. Nothing in the tree is changed, and it need not be configured.
    pub fn read(root: &Path) -> Result<Self, SourceError> {
        if !root.join("engines/advancedDetector.h").is_file() {
            return Err(SourceError::NoTree);
        }
        let engines = root.join("engines");
        let listed = fs::read_dir(&engines).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut folders: Vec<_> = listed
            .map_err(|error| SourceError::Io(engines, error))?
            .into_iter()
            .filter(|it| it.path().join("configure.engine").is_file())
            .map(|it| it.file_name().to_string_lossy().into_owned())
            .collect();
        folders.sort();
        let tables = folders.par_iter().map(|it| read_engine(root, it, &[]));
        let (tables, others): (Vec<_>, Vec<_>) = tables
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .partition(|table| !table.entries.is_empty());
        Ok(Self {
            root: root.to_owned(),
            tables,
            not_covered: others.into_iter().map(|table| table.folder).collect(),
        })
    }

    /// By engine, and then in the table's order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.tables.iter().flat_map(|table| &table.entries)
    }
}

/// `replaced` are paths in the tree with the bytes to take for them.
fn read_engine(
    root: &Path,
    folder: &str,
    replaced: &[(&str, Vec<u8>)],
) -> Result<EngineTable, SourceError> {
    let mut table = EngineTable {
        folder: folder.to_owned(),
        ..EngineTable::default()
    };
    if folder == DIRECTOR {
        let source = read(root, DIRECTOR_TABLE)?;
        let parsed = Table::parse(&source);
        let parsed = parsed.map_err(|it| SourceError::Format(DIRECTOR_TABLE.to_owned(), it))?;
        table.entries = parsed.into_listing().entries;
        return Ok(table);
    }
    let Some(expanded) = Expanded::of(root, folder, replaced)? else {
        return Ok(table);
    };
    let code = expanded.code()?;
    let rows = match folder {
        SCUMM => scumm::rows(&code),
        _ => {
            let shared = read(root, SHARED_TEXTS).unwrap_or_default();
            common::rows(&code, &tokens(&shared).unwrap_or_default(), folder)
        }
    };
    let rows = rows.map_err(|error| expanded.placed(error))?;
    let mut lines: Vec<_> = rows.entries.iter().map(|(_, line)| *line).collect();
    lines.extend(rows.last_title);
    let places: Vec<_> = lines.iter().map(|&line| expanded.origin(line)).collect();
    table.spans = spans::find(root, &places)?;
    if rows.last_title.is_some() {
        table.last_title = table.spans.pop().flatten();
    }
    for ((mut entry, line), span) in rows.entries.into_iter().zip(&table.spans) {
        let has_hashes = |text: &String| {
            let mut hashes = entry.files.iter().filter_map(|file| file.md5.as_deref());
            hashes.all(|md5| text.contains(md5))
        };
        entry.form = span.as_ref().map(|it| it.text.clone()).filter(has_hashes);
        let shape = entry.check_shape();
        shape.map_err(|error| expanded.placed(super::at(line, error.to_string())))?;
        table.entries.push(entry);
    }
    table.files = expanded.files;
    Ok(table)
}

/// What an engine's expanded source holds, each with its line there.
#[derive(Default)]
struct Rows {
    entries: Vec<(Entry, u32)>,
    last_title: Option<u32>,
}

fn read(root: &Path, file: &str) -> Result<Vec<u8>, SourceError> {
    let path = root.join(file);
    fs::read(&path).map_err(|error| SourceError::Io(path, error))
}
