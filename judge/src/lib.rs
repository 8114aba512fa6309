//! The lab's decisions, as functions of data: thresholds, log checks, outcomes, the choice of a
//! baseline, and verdicts. Nothing here starts a process, reads a file or knows SQL.

pub mod log;
pub mod outcome;
pub mod threshold;
pub mod trace;
