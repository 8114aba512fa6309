//! All that is shown of one case of a run, gathered from the lab.

use std::collections::HashSet;
use std::sync::Arc;

use framelab_history::{Error, Lab, Mask, StoredAttempt};
use framelab_model::{
    CaseReport, Digest, Frame, Outcome, Output, Review, RunSummary, Threshold, Verdict,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::excerpt::{self, Line, LogDifference};
use super::sides::Sides;
use super::strip;
use crate::web::Problem;

/// Lines of the log before and after the one that tells of a frame. The cause comes first.
const LINES_BEFORE: usize = 10;
const LINES_AFTER: usize = 3;

/// A case in full.
#[derive(Serialize, ToSchema)]
#[schema(as = CaseDetail)]
pub(super) struct Detail {
    pub report: CaseReport,
    attempts: Vec<Attempt>,
    /// With the masks that reviewers drew; null for a removed case.
    threshold: Option<Threshold>,
    /// The masks that reviewers drew, on the case or on its whole target.
    masks: Vec<Mask>,
    /// Every decision on its change, oldest first.
    reviews: Vec<Review>,
    /// The first run that made its change, on the main branch if any did.
    since: Option<RunSummary>,
    /// The log round its first changed frame, where the engine says when it draws.
    log_at_change: Option<LogAtFrame>,
    /// Against the baseline's log; null if either has none.
    log_difference: Option<LogDifference>,
    /// Why a log that it should have cannot be read.
    log_problem: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CaseAttempt)]
struct Attempt {
    attempt: u32,
    outcome: Outcome,
    /// Whether it is the one that stands for the case.
    shown: bool,
    millis: u64,
    worker: Option<String>,
    frames: usize,
    /// Its last picture.
    picture: Option<Digest>,
    /// The first frame or moment at which the attempts disagree, and what this one shows then.
    telling_frame: Option<String>,
    telling_picture: Option<Digest>,
    has_log: bool,
    has_raw_log: bool,
}

#[derive(Serialize, ToSchema)]
struct LogAtFrame {
    frame: String,
    /// The line at which the engine said that it drew it.
    line: usize,
    lines: Vec<Line>,
}

impl Sides {
    pub(super) fn detail(self, lab: &Lab) -> Result<Detail, Problem> {
        let (key, change) = (self.report.key(), self.report.change);
        let mut masks = lab.masks(&key.target)?;
        masks.retain(|mask| mask.case.as_ref().is_none_or(|case| *case == key.case));
        let is_planned = self.report.verdict != Verdict::Removed;
        let (logs, log_problem) = match self.logs(lab) {
            Ok(logs) => (logs, None),
            Err(error @ (Error::NotFound(_) | Error::Damaged { .. })) => {
                ((None, None), Some(error.to_string()))
            }
            Err(error) => return Err(error.into()),
        };
        Ok(Detail {
            threshold: is_planned
                .then(|| lab.threshold(self.run, &key))
                .transpose()?,
            reviews: change
                .map(|id| lab.reviews(id))
                .transpose()?
                .unwrap_or_default(),
            since: change
                .map(|id| lab.browse().first_run_of(id))
                .transpose()?
                .flatten(),
            attempts: self
                .attempts
                .iter()
                .map(|it| Attempt::of(it, &self.attempts))
                .collect(),
            log_at_change: logs.0,
            log_difference: logs.1,
            log_problem,
            masks,
            report: self.report,
        })
    }

    fn logs(&self, lab: &Lab) -> Result<(Option<LogAtFrame>, Option<LogDifference>), Error> {
        let Some(digest) = self.new.as_ref().and_then(|new| new.log) else {
            return Ok((None, None));
        };
        let log = lab.blobs().text(digest)?;
        let at_change = self.first_changed_frame().and_then(|frame| {
            let line = frame.line? as usize;
            let first = line.saturating_sub(LINES_BEFORE).max(1);
            let lines = excerpt::lines(&log, first, (line + LINES_AFTER + 1).saturating_sub(first));
            Some(LogAtFrame {
                frame: frame.name.clone(),
                line,
                lines,
            })
        });
        let difference = match self.old.as_ref().and_then(|old| old.log) {
            Some(old) if old == digest => Some(LogDifference::default()),
            Some(old) => Some(excerpt::difference(&lab.blobs().text(old)?, &log)),
            None => None,
        };
        Ok((at_change, difference))
    }

    fn first_changed_frame(&self) -> Option<&Frame> {
        let changes = self.comparison()?.frame_changes.iter();
        let changed: HashSet<_> = changes.map(|change| &change.frame).collect();
        frames(&self.new)
            .iter()
            .find(|frame| changed.contains(&frame.name))
    }
}

fn frames(output: &Option<Arc<Output>>) -> &[Frame] {
    output.as_ref().map_or(&[], |output| &output.frames)
}

impl Attempt {
    fn of(stored: &StoredAttempt, all: &[StoredAttempt]) -> Self {
        let output = &stored.output;
        let mut others = all.iter().filter(|it| it.output.frames != output.frames);
        let telling = others.find_map(|other| {
            strip::of(Some(&other.output), Some(output), &[])
                .into_iter()
                .find(|it| it.old != it.new)
        });
        Self {
            telling_picture: telling.as_ref().and_then(|step| step.new),
            telling_frame: telling.and_then(|step| step.frames.into_iter().next()),
            attempt: stored.attempt,
            outcome: output.outcome,
            shown: stored.shown,
            millis: stored.millis,
            worker: stored.worker.clone(),
            frames: output.frames.len(),
            picture: output.frames.last().map(|frame| frame.kept),
            has_log: output.log.is_some(),
            has_raw_log: stored.raw_log.is_some(),
        }
    }
}
