//! ScummVM's file names, Mac forks, hashes and detection entries: reading and writing them,
//! matching them with folders, proposing new ones and finding their defects.
//!
//! Entries come in as slices. This crate knows no database, no target and no HTTP.

mod entry;
pub mod folder;
pub mod formats;
mod hash;
pub mod language;
pub mod lint;
mod mac;
pub mod name;
pub mod platform;
mod prefix;
pub mod propose;
pub mod scan;
mod version;

pub use entry::{DIRECTOR, DIRECTOR_BYTES, Entry, EntryFile, InvalidEntry};
pub use hash::Hash;
pub use prefix::{Prefix, UnknownPrefix};
pub use version::parse_version;
