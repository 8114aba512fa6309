//! Comparing picture files, with no lab: two files, two folders, or two builds in ImageDiff's tree.

mod compare;
mod diff;
mod differences;
mod file;
mod listing;
mod pairing;
mod screenshots;

pub use diff::DiffRequest;
pub use differences::Differences;
pub use screenshots::{ScreenshotDiff, ScreenshotRequest, ScreenshotVerdict};
