//! Detection entries where they meet a lab's catalogue, ScummVM's table file and git.

mod draft;
mod entries;
mod lint;
mod scan;
mod table_file;
mod verify;
mod words;

pub use draft::{TableEdit, draft, relabel};
pub use entries::{Entries, count_entries, listing_in_commit, listing_in_tree};
pub use lint::{Lint, Linted};
pub use scan::{ScanProgress, Scanned, scan};
pub use verify::{Verified, verify};
pub use words::{changes_text, cpp_warnings, edition_text, proposal_text, search_text};

use std::path::Path;

use crate::Error;

/// For `map_err`: bad input, with the file's name.
fn in_file<E>(file: &Path) -> impl FnOnce(E) -> Error
where
    E: std::error::Error + Send + Sync + 'static,
{
    move |error| Error::input(error).context(format!("cannot read {file:?}"))
}
