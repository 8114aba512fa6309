//! `framelab approve`, `reject` and `undo`: decisions on a run's changes.

use framelab_model::Decision;
use framelab_report::{count, printable};

use super::choice::choose;
use super::location::LabDir;
use crate::exit::{Exit, Failure, Finish};
use crate::output;

/// More cases than this are only counted.
const MAX_LISTED: usize = 20;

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
        let report = lab.report(run)?;
        let mut news = choose(&report, &self.target, &self.case)?;
        news.retain(|case| case.news);
        if news.is_empty() && !self.case.is_empty() {
            return Err(Failure::usage(format!(
                "in run {run} none of those cases has a change to review"
            )));
        }
        // Approving a whole run must not overturn, unseen, someone's rejection of a case in it.
        let may_overturn = !self.case.is_empty() || decision != Decision::Approved;
        let (chosen, kept): (Vec<_>, Vec<_>) = news
            .into_iter()
            .filter(|case| case.decision() != decision)
            .partition(|case| may_overturn || case.decision() == Decision::Undecided);
        let changes: Vec<_> = chosen.iter().filter_map(|case| case.change).collect();
        let login = || {
            ["USER", "LOGNAME", "USERNAME"]
                .into_iter()
                .find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()))
        };
        let by = self
            .by
            .or_else(login)
            .unwrap_or_else(|| "command line".to_owned());
        lab.review(&changes, decision, &by, &self.note)?;

        output::line(format!(
            "Run {run}: {} now {}.",
            count(chosen.len(), "change"),
            decision.as_str()
        ))?;
        for case in chosen.iter().take(MAX_LISTED) {
            output::line(format!(
                "  {:8} {} in {}",
                case.verdict,
                printable(&case.name),
                printable(&case.target)
            ))?;
        }
        if chosen.len() > MAX_LISTED {
            output::line(format!("  and {} more", chosen.len() - MAX_LISTED))?;
        }
        if !kept.is_empty() {
            output::line(format!(
                "Left rejected: {}. Name one with --case to approve it.",
                count(kept.len(), "change")
            ))?;
        }
        Ok(Exit::Quiet)
    }
}
