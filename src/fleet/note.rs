//! `framelab note`

use framelab_model::{CommitNote, CommitState, Plan};

use super::server::ServerArgs;
use crate::exit::{Exit, Finish};
use crate::runtime::block_on;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The commit's full id
    commit: String,
    /// Its status on GitHub is then pending, success or failure
    #[arg(long, value_parser = ["waiting", "filtered", "failed"])]
    state: String,
    /// The status's line
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Its branch, or refs/pull/N/head
    #[arg(long)]
    branch: Option<String>,
    /// The series that its run would be in
    #[arg(long, value_name = "NAME", default_value = Plan::DEFAULT_SERIES)]
    series: String,
    /// The page of the CI job, for the status to link to
    #[arg(long, value_name = "URL")]
    job_url: Option<String>,
    #[command(flatten)]
    server: ServerArgs,
}

impl Args {
    pub fn run(self) -> Finish {
        let mut note = CommitNote::default();
        note.state = match self.state.as_str() {
            "filtered" => CommitState::Filtered,
            "failed" => CommitState::Failed,
            _ => CommitState::Waiting,
        };
        (note.commit, note.reason, note.series) = (self.commit, self.reason, self.series);
        (note.branch, note.url) = (self.branch, self.job_url);
        block_on(self.server.connect()?.client().note_commit(&note))?;
        Ok(Exit::Quiet)
    }
}
