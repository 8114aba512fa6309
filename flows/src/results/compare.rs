//! Any run against any other.

use framelab_history::Lab;
use framelab_model::{RunReport, Status};

use crate::{Result, Shortfall};

/// One run, judged with another as its baseline.
#[derive(Debug)]
#[non_exhaustive]
pub struct RunComparison {
    /// The verdicts.
    pub report: RunReport,
    /// Why a quiet report says too little: it was asked of a build, whose runs are all filtered.
    pub shortfall: Option<Shortfall>,
}

/// Each run is named by its number, label or commit.
pub fn compare(lab: &Lab, old: &str, new: &str) -> Result<RunComparison> {
    let (old_run, run) = (lab.find_run(old)?, lab.find_run(new)?);
    let report = lab.compare(old_run, run)?;
    let names_a_build = new != run.to_string() && new != "latest";
    let is_narrower = report.summary.counts.filtered && !lab.summary(old_run)?.counts.filtered;
    let mut shortfall = None;
    if report.summary.status == Status::Quiet && names_a_build && is_narrower {
        shortfall = Some(Shortfall::OnlyFiltered {
            new: new.to_owned(),
            run,
        });
    }
    Ok(RunComparison { report, shortfall })
}
