//! Entries to work on, from a file, a commit or a lab.

use std::path::Path;
use std::process::Command;

use framelab_detection::formats::Listing;
use framelab_detection::formats::source::SourceTree;
use framelab_history::Lab;
use framelab_history::catalogue::EditionSearch;
use framelab_report::printable;

use super::in_file;
use crate::{Error, Refusal, Result};

/// Entries with the names of their editions.
#[non_exhaustive]
pub struct Entries {
    /// The entries, with their lines if they came from a file.
    pub listing: Listing,
    /// The catalogue's names for them, if they came from there.
    editions: Vec<String>,
}

impl Entries {
    /// A lab's whole catalogue.
    pub fn of_lab(lab: &Lab) -> Result<Self> {
        let (editions, entries) = lab.editions().catalogue(&EditionSearch::default())?;
        Ok(Self {
            listing: Listing::from(entries),
            editions,
        })
    }

    pub(super) fn edition(&self, index: usize) -> String {
        let stored = self.editions.get(index).cloned();
        stored.unwrap_or_else(|| self.listing.entries[index].edition())
    }
}

impl From<Listing> for Entries {
    fn from(listing: Listing) -> Self {
        Self {
            listing,
            editions: Vec::new(),
        }
    }
}

/// The entries of ScummVM's source, and the engines in it that have a detector of their own.
pub fn listing_in_tree(root: &Path) -> Result<(Listing, Vec<String>)> {
    let tree = SourceTree::read(root).map_err(in_file(root))?;
    let entries: Vec<_> = tree.entries().cloned().collect();
    Ok((entries.into(), tree.not_covered))
}

/// A table, dump or export as it was in a commit of the repository that holds it.
pub fn listing_in_commit(file: &Path, commit: &str) -> Result<Listing> {
    let file = std::path::absolute(file).map_err(in_file(file))?;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let object = format!("{commit}:./{name}");
    let shown = Command::new("git")
        .args(["cat-file", "blob", "--end-of-options", &object])
        .current_dir(file.parent().unwrap_or(&file))
        .output()
        .map_err(|error| Error::system(error).context("cannot start git"))?;
    if !shown.status.success() {
        let reason = String::from_utf8_lossy(&shown.stderr);
        let reason = printable(reason.trim());
        return Err(Refusal::NotInCommit { object, reason }.into());
    }
    Listing::parse(&shown.stdout).map_err(in_file(Path::new(&object)))
}

/// `1 entry`, `3,346 entries`.
pub fn count_entries(amount: usize) -> String {
    framelab_report::count(amount, "entry").replace("entrys", "entries")
}
