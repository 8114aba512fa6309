//! `framelab diff`: two pictures, or two folders of them.

use std::path::PathBuf;

use framelab_flows::pictures::{DiffRequest, Differences};

use super::threshold::ThresholdArgs;
use crate::exit::{Exit, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit codes: 0 all the same, 1 a difference, 2 something could not be compared."
)]
pub struct Args {
    /// The old picture (PNG, BMP, JPEG, WebP, GIF, PNM, TGA or QOI), or a folder of them
    #[arg(value_name = "A")]
    old: PathBuf,
    /// The new picture or folder
    #[arg(value_name = "B")]
    new: PathBuf,
    #[command(flatten)]
    threshold: ThresholdArgs,
    /// Also say where each change is, how visible it is and what accounts for it
    #[arg(long)]
    explain: bool,
    /// Draw each change as a PNG: into this file, or for folders into this folder
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Print every pair as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Finish {
        let mut request = DiffRequest::default();
        request.old = self.old;
        request.new = self.new;
        request.threshold = self.threshold.threshold();
        request.explain = self.explain;
        request.out = self.out;
        let found = request.compare()?;
        found.notes().iter().for_each(output::note);
        output::result(self.json, &found, Differences::text)?;
        Ok(match (found.errors.len(), found.changed()) {
            (0, 0) => Exit::Quiet,
            (0, _) => Exit::News,
            _ => Exit::BadInput,
        })
    }
}
