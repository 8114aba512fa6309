//! The HTTP API, the pages and the static HTML report. It shows and records; it decides nothing.

mod detection;
mod diagnose;
pub mod fleet;
mod imagediff;
pub mod offline;
