//! `framelab log`: the whole log of one case.

use std::io::IsTerminal;

use framelab_report::printable;

use super::choice::choose;
use super::location::LabDir;
use crate::exit::{Exit, Failure, Finish};
use crate::output;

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
    #[command(flatten)]
    lab: LabDir,
}

impl Args {
    pub fn run(self) -> Finish {
        let lab = self.lab.open()?;
        let run = lab.find_run(&self.run)?;
        let report = lab.report(run)?;
        let key = match choose(
            &report,
            self.target.as_slice(),
            std::slice::from_ref(&self.case),
        )?[..]
        {
            [case] => case.key(),
            ref many => {
                return Err(Failure::usage(format!(
                    "{:?} names {} cases of run {run}: give the whole name, and its --target",
                    self.case,
                    many.len()
                )));
            }
        };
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
                    framelab_report::count(attempts.len() as u64, "attempt")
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
        let log = lab.blobs().text(digest)?;
        if std::io::stdout().is_terminal() {
            log.lines()
                .try_for_each(|line| output::line(printable(line)))?;
        } else {
            output::text(&log)?;
        }
        Ok(Exit::Quiet)
    }
}
