//! What to run: target files, discovery and data snapshots. It starts no engine and stores nothing.

mod data;
pub mod samples;

pub use data::{HashCache, SnapshotError, snapshot, snapshot_file};
