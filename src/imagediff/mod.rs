//! Moving in from ImageDiff.

mod import;
mod screenshot_diff;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Read ImageDiff's folder of screenshots into the lab's history
    ImportScreenshots(import::Args),
    /// Compare a build's screenshots with earlier ones, in place of screenshot_diff.py
    ScreenshotDiff(screenshot_diff::Args),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::ImportScreenshots(args) => args.run(),
            Self::ScreenshotDiff(args) => args.run(),
        }
    }
}
