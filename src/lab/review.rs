//! `framelab approve`, `reject` and `undo`: decisions on a run's changes.

use framelab_flows::results::ReviewRequest;
use framelab_model::Decision;
use framelab_report::review_text;

use super::location::LabDir;
use crate::exit::{Exit, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run's number, label or commit
    run: String,
    /// Only this target, by name or pattern; may be repeated
    #[arg(long, value_name = "TARGET")]
    target: Vec<String>,
    /// Only this case, by stored name, decoded name or pattern; may be repeated.
    /// Only a case named here can go from rejected to approved
    #[arg(long, value_name = "CASE")]
    case: Vec<String>,
    /// Why
    #[arg(long, short = 'm', value_name = "TEXT", default_value = "")]
    note: String,
    /// Who decides [default: the login name]
    #[arg(long, value_name = "NAME", env = "FRAMELAB_REVIEWER")]
    by: Option<String>,
    #[command(flatten)]
    lab: LabDir,
}

impl Args {
    pub fn run(self, decision: Decision) -> Finish {
        let lab = self.lab.open()?;
        let run = lab.find_run(&self.run)?;
        let login = || {
            ["USER", "LOGNAME", "USERNAME"]
                .into_iter()
                .find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()))
        };
        let mut request = ReviewRequest::default();
        request.targets = self.target;
        request.cases = self.case;
        request.by = self.by.or_else(login).unwrap_or("command line".to_owned());
        request.note = self.note;
        let done = request.decide(&lab, run, decision)?;
        output::text(&review_text(
            run,
            decision,
            &done.decided,
            done.left_rejected,
        ))?;
        Ok(Exit::Quiet)
    }
}
