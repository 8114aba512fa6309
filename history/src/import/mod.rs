//! ImageDiff's screenshots as runs, and the way back from its names to them.

mod importer;
mod late;
mod lookup;
mod pictures;
mod supersede;
mod tree;

pub use importer::{ImportReport, ImportedRun};
pub use lookup::{NumberedBuild, Step, Timeline};
pub use tree::{BuildFolder, Finding, FindingKind, FrameName, Screenshots, TargetFolder};

/// ImageDiff's history. [`Lab::imports`](crate::Lab::imports) gives it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Imports<'a> {
    pub(crate) lab: &'a crate::Lab,
}
