//! What to run: target files, discovery and data snapshots. It starts no engine and stores nothing.
//!
//! A [`TargetFile`] is what was written, in either format. Resolving it against the folders of
//! this machine gives [`Registered`] targets, and the [`Mistake`]s that were found on the way.

mod add;
mod cases;
mod data;
mod declared;
mod discover;
mod file;
mod filter;
mod from_build;
mod init;
mod list;
mod mistake;
mod native;
mod resolve;
pub mod samples;
mod source;
mod upstream;

pub use add::{Added, Edit, NewTarget, add};
pub use data::{HashCache, SnapshotError, snapshot, snapshot_file};
pub use declared::Declared;
pub use discover::{Discovery, discover};
pub use file::{DEFAULT_FILE, Options, TargetFile, load};
pub use filter::{NoMatch, select_cases};
pub use from_build::{NotInBuild, fill_from_build};
pub use init::{Initialised, init};
pub use mistake::{Mistake, MistakeKind, Place};
pub use native::parse_bytes;
pub use resolve::{
    Registered, Resolved, SCRIPT_TAIL_MILLIS, is_from_scripts, scripts_folder, scripts_in,
};
