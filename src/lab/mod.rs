//! Running cases, and what is done with a run afterwards.

mod compare;
pub mod engine;
pub mod location;
mod log;
pub mod machine;
mod quarantine;
mod record;
mod report;
mod review;
pub mod revision;
pub mod run;
mod runs;
pub mod show;

use framelab_model::Decision;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run a build over the targets, and say what changed
    Run(Box<run::Args>),
    /// Play a case yourself in a window, and get its input script
    Record(Box<record::Args>),
    /// List the lab's runs
    Runs(runs::Args),
    /// Show a run again, as it is judged now
    Report(report::Args),
    /// Compare one run with another
    Compare(compare::Args),
    /// Print a case's log
    Log(log::Args),
    /// Accept a run's changes, or some of them
    Approve(review::Args),
    /// Mark a run's changes, or some of them, as regressions
    Reject(review::Args),
    /// Take back the decision on a run's changes, or some of them
    Undo(review::Args),
    /// Set aside a case that differs on every play
    #[command(subcommand)]
    Quarantine(quarantine::Command),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Run(args) => args.run(),
            Self::Record(args) => args.run(),
            Self::Quarantine(command) => command.run(),
            Self::Runs(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Log(args) => args.run(),
            Self::Approve(args) => args.run(Decision::Approved),
            Self::Reject(args) => args.run(Decision::Rejected),
            Self::Undo(args) => args.run(Decision::Undecided),
        }
    }
}
