//! Which files belong to a folder.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// The most files and folders in one game or build. Links can make a small folder endless.
pub const MAX_ENTRIES: usize = 1_000_000;

/// Folders that change whether or not the game does.
const NEVER_DATA: [&str; 4] = [".git", ".hg", ".svn", ".framelab"];

/// A lab under any other name is known by its database.
const LAB_DATABASE: &str = "framelab.db";

/// Why a folder's content could not be listed or read.
#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("cannot read {path:?}")]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{0:?} is not a folder")]
    NotAFolder(PathBuf),
    #[error("{0:?} holds more than {MAX_ENTRIES} files; does a link in it lead somewhere large?")]
    TooLarge(PathBuf),
    #[error("{0:?} changed while it was being read; try again when nothing writes to it")]
    Changing(PathBuf),
}

impl SnapshotError {
    /// The error and its causes in one line.
    pub(crate) fn with_cause(&self) -> String {
        match self {
            Self::Unreadable { source, .. } => format!("{self}: {source}"),
            _ => self.to_string(),
        }
    }

    pub(crate) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Unreadable {
            path: path.to_owned(),
            source,
        }
    }
}

/// A folder's content, by paths relative to it.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub files: Vec<(PathBuf, Metadata)>,
    pub empty_folders: Vec<PathBuf>,
    /// Links that lead nowhere, or back to a folder above them.
    pub bad_links: Vec<PathBuf>,
}

/// Lists a folder as an engine would find it, with links followed. Pipes, sockets and devices
/// have no content to know them by, and are left out.
pub(crate) fn list(folder: &Path) -> Result<Listing, SnapshotError> {
    let root = fs::metadata(folder).map_err(SnapshotError::unreadable(folder))?;
    if !root.is_dir() {
        return Err(SnapshotError::NotAFolder(folder.to_owned()));
    }
    let relative = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
    let mut listing = Listing::default();
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
    for (count, entry) in walk.into_iter().filter_entry(is_data).enumerate() {
        if count == MAX_ENTRIES {
            return Err(SnapshotError::TooLarge(folder.to_owned()));
        }
        let (entry, metadata) = match entry.and_then(|e| e.metadata().map(|m| (e, m))) {
            Ok(found) => found,
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                match error.into_io_error() {
                    Some(source) if !leads_nowhere(&path) => {
                        return Err(SnapshotError::Unreadable { path, source });
                    }
                    _ => listing.bad_links.push(relative(&path)),
                }
                continue;
            }
        };
        if !metadata.is_dir() && !metadata.is_file() {
            continue;
        }
        // The walk is depth first, so a folder's first entry comes straight after it.
        let path = relative(entry.path());
        let parent = path.parent();
        listing.empty_folders.pop_if(|last| Some(&**last) == parent);
        if metadata.is_dir() {
            listing.empty_folders.push(path);
        } else {
            listing.files.push((path, metadata));
        }
    }
    Ok(listing)
}

fn is_data(entry: &DirEntry) -> bool {
    let is_lab = || entry.file_type().is_dir() && entry.path().join(LAB_DATABASE).is_file();
    !NEVER_DATA.iter().any(|name| entry.file_name() == *name) && !is_lab()
}

/// A link to something that may not be looked at does lead somewhere, and is an error.
fn leads_nowhere(path: &Path) -> bool {
    path.is_symlink()
        && fs::metadata(path).is_err_and(|error| error.kind() != io::ErrorKind::PermissionDenied)
}
