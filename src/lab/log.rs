//! `framelab log`: the whole log of one case.

use std::io::IsTerminal;

use framelab_model::{CaseReport, Frame};
use framelab_report::printable;

use super::choice::choose_one;
use super::location::LabDir;
use crate::exit::{Exit, Failure, Finish};
use crate::output;

/// Lines shown on either side of a changed frame.
const AROUND: usize = 10;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run's number, label or commit
    run: String,
    /// The case, by stored or decoded name
    case: String,
    /// Its target, where several have such a case
    #[arg(long)]
    target: Option<String>,
    /// The attempt, from 1 [default: the one that the verdict shows]
    #[arg(long, value_name = "N")]
    attempt: Option<u32>,
    /// As the engine wrote it, with paths, times and addresses; kept only where there is news
    #[arg(long)]
    raw: bool,
    /// Only the lines that were printed around the first changed frame
    #[arg(long, conflicts_with_all = ["raw", "attempt"])]
    around_change: bool,
    #[command(flatten)]
    lab: LabDir,
}

impl Args {
    pub fn run(self) -> Finish {
        let lab = self.lab.open()?;
        let run = lab.find_run(&self.run)?;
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
            return Err(Failure::usage(format!(
                "run {run} has no such log of {key}: {why}"
            )));
        };
        let mut log = lab.blobs().text(digest)?;
        if let Some(attempt) = attempt.filter(|_| self.around_change) {
            log = around_change(&log, case, &attempt.output.frames)?;
        }
        if std::io::stdout().is_terminal() {
            log.lines()
                .try_for_each(|line| output::line(printable(line)))?;
        } else {
            output::text(&log)?;
        }
        Ok(Exit::Quiet)
    }
}

fn around_change(log: &str, case: &CaseReport, frames: &[Frame]) -> Result<String, Failure> {
    let changes = &case.comparison.frame_changes;
    let changed = frames
        .iter()
        .find(|frame| changes.iter().any(|change| change.frame == frame.name));
    let Some((frame, line)) = changed.and_then(|frame| Some((&frame.name, frame.line? as usize)))
    else {
        return Err(Failure::usage(format!(
            "{} drew no changed frame whose place in the log is known; leave out --around-change",
            case.key()
        )));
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
