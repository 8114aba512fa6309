//! The log of one case.

use framelab_history::Lab;
use framelab_model::{CaseReport, Frame, RunId};

use super::choose_one;
use crate::{Refusal, Result};

/// Lines shown on either side of a changed frame.
const AROUND: usize = 10;

/// Which log of a run, and how much of it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LogRequest {
    /// The case, by stored or decoded name.
    pub case: String,
    /// Its target, where several have such a case.
    pub target: Option<String>,
    /// The attempt, from 1, if not the one that the verdict shows.
    pub attempt: Option<u32>,
    /// As the engine wrote it, and not masked.
    pub raw: bool,
    /// Only the lines around the first changed frame, with their numbers.
    pub around_change: bool,
}

impl LogRequest {
    /// The text, which may hold control characters.
    pub fn read(&self, lab: &Lab, run: RunId) -> Result<String> {
        let report = lab.report(run)?;
        let case = choose_one(&report, self.target.as_ref(), &self.case)?;
        let key = case.key();
        let attempts = lab.attempts(run, &key)?;
        let attempt = attempts.iter().find(|attempt| {
            self.attempt
                .map_or(attempt.shown, |number| attempt.attempt == number)
        });
        let digest = attempt.and_then(|attempt| {
            if self.raw {
                attempt.raw_log
            } else {
                attempt.output.log
            }
        });
        let Some(digest) = digest else {
            let why = match attempt {
                None => format!(
                    "it has {}",
                    framelab_report::count(attempts.len(), "attempt")
                ),
                Some(attempt) if attempt.output.log.is_some() => {
                    "the raw log is kept only where there is news; leave out --raw".to_owned()
                }
                Some(attempt) => format!("its outcome is {}", attempt.output.outcome),
            };
            return Err(Refusal::NoSuchLog { run, key, why }.into());
        };
        let mut log = lab.blobs().text(digest)?;
        if let Some(attempt) = attempt.filter(|_| self.around_change) {
            log = around_change(&log, case, &attempt.output.frames)?;
        }
        Ok(log)
    }
}

fn around_change(log: &str, case: &CaseReport, frames: &[Frame]) -> Result<String> {
    let changes = &case.comparison.frame_changes;
    let changed = frames
        .iter()
        .find(|frame| changes.iter().any(|change| change.frame == frame.name));
    let Some((frame, line)) = changed.and_then(|frame| Some((&frame.name, frame.line? as usize)))
    else {
        return Err(Refusal::NoChangedFrame { key: case.key() }.into());
    };
    let shown = log
        .lines()
        .zip(1_usize..)
        .filter(|(_, number)| number.abs_diff(line) <= AROUND);
    let numbered = shown.map(|(text, number)| {
        format!(
            "{} {number:5}  {text}\n",
            if number == line { '>' } else { ' ' }
        )
    });
    Ok(format!("Frame {frame} was drawn at line {line}.\n") + &numbered.collect::<String>())
}
