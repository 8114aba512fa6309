//! `framelab log`: the whole log of one case.

use std::io::IsTerminal;

use framelab_flows::results::LogRequest;
use framelab_report::printable;

use super::location::LabDir;
use crate::exit::{Exit, Finish};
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
        let mut request = LogRequest::default();
        request.case = self.case;
        request.target = self.target;
        request.attempt = self.attempt;
        request.raw = self.raw;
        request.around_change = self.around_change;
        let log = request.read(&lab, run)?;
        if std::io::stdout().is_terminal() {
            log.lines()
                .try_for_each(|line| output::line(printable(line)))?;
        } else {
            output::text(&log)?;
        }
        Ok(Exit::Quiet)
    }
}
