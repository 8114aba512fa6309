//! `framelab screenshot-diff`: the flags and exit codes of `screenshot_diff.py`, with each frame
//! compared by its pixels with the last one written. It needs no lab and writes nothing.

use std::ffi::OsString;

use framelab_flows::pictures::{ScreenshotRequest, ScreenshotVerdict};
use framelab_report::printable;

use crate::exit::{Exit, Failure, Finish};
use crate::output;

/// The script's meaning for 2, which Buildbot's step takes as success.
const NOTHING_TO_COMPARE: Exit = Exit::BadInput;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit codes: 0 a match, 1 differences, 2 no baseline or nothing to compare, \
                        3 no folder configured, or it cannot be read."
)]
pub struct Args {
    /// The folder of TARGET/BUILD/MOVIE-FRAME.png
    #[arg(long, value_name = "DIR", env = "SCREENSHOTS_DIR")]
    screenshots_dir: Option<OsString>,
    /// The target's folder in it: ScummVM's game id
    #[arg(long)]
    target: String,
    /// The build to check
    #[arg(long, value_name = "NUMBER")]
    build: u32,
    /// The build to compare with [default: the one before]
    #[arg(long, value_name = "NUMBER")]
    baseline: Option<u32>,
    /// Compare only this movie, named as its files are
    #[arg(long, value_name = "MOVIE")]
    movie_prefix: Option<String>,
    /// Has no effect: every movie is always compared
    #[arg(long)]
    all_prefixes: bool,
    /// Print a link to each change, on the lab or the ImageDiff at this address
    #[arg(long, value_name = "URL", env = "IMAGEDIFF_URL")]
    imagediff_url: Option<String>,
}

impl Args {
    pub fn run(self) -> Finish {
        let Some(dir) = self.screenshots_dir.as_ref().filter(|dir| !dir.is_empty()) else {
            return Err(Failure::incomplete(
                "SCREENSHOTS_DIR is not configured: set it, or give --screenshots-dir",
            ));
        };
        let mut request = ScreenshotRequest::default();
        request.dir = dir.into();
        request.target = self.target;
        request.build = self.build;
        request.baseline = self.baseline;
        request.movie_prefix = self.movie_prefix;
        request.imagediff_url = self.imagediff_url;
        let found = request.compare()?;
        for line in &found.lines {
            output::line(printable(line))?;
        }
        Ok(match found.verdict {
            ScreenshotVerdict::Same => Exit::Quiet,
            ScreenshotVerdict::Changed => Exit::News,
            _ => NOTHING_TO_COMPARE,
        })
    }
}
