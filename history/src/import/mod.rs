//! ImageDiff's screenshots as runs, and the way back from its names to them.

mod importer;
mod lookup;
mod pictures;
mod supersede;
mod tree;

pub use importer::{ImportReport, ImportedRun};
pub use lookup::{NumberedBuild, Step, Timeline};
pub use tree::{BuildFolder, Finding, FindingKind, FrameName, Screenshots, TargetFolder};
