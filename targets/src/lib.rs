//! What to run: target files, discovery and data snapshots. It starts no engine and stores nothing.

pub mod samples;
