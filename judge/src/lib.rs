//! The lab's decisions, as functions of data: thresholds, log checks, outcomes, the choice of a
//! baseline, and verdicts. Nothing here starts a process, reads a file or knows SQL.

pub mod attempts;
pub mod baseline;
pub mod bisect;
mod content;
pub mod cost;
mod errors;
pub mod log;
pub mod moments;
pub mod noise;
pub mod outcome;
pub mod rank;
mod reach;
pub mod replay;
pub mod shards;
pub mod sprites;
mod table;
#[cfg(test)]
mod testing;
pub mod threshold;
pub mod trace;
pub mod transition;
pub mod verdict;

pub use content::{Evidence, Exactness, Rules};
