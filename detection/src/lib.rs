//! ScummVM's file names, Mac forks, hashes and detection entries.

pub mod name;
