//! `framelab plan`

use std::num::NonZeroU32;

use clap::builder::NonEmptyStringValueParser;
use framelab_flows::fleet::PlanRequest;
use framelab_model::Digest;
use framelab_report::count;

use super::server::{ServerArgs, users_cache};
use super::targets_push::DEFAULT_LIST;
use crate::exit::{Exit, Finish};
use crate::lab::revision::RevisionArgs;
use crate::lab::run::PlanArgs;
use crate::observer::{Cases, context};
use crate::output;
use crate::runtime::block_on;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What `framelab build push` printed
    #[arg(long, value_name = "DIGEST")]
    build: Digest,
    /// The program, where one folder was pushed with several
    #[arg(long, value_name = "PATH")]
    exe: Option<String>,
    /// The targets, as `framelab targets push` named them
    #[arg(long, value_name = "NAME", default_value = DEFAULT_LIST)]
    list: String,
    /// Into how many parts of about equal duration the cases are split
    #[arg(long, value_name = "N", default_value_t = NonZeroU32::MIN)]
    shards: NonZeroU32,
    /// Plans with one key are one run
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    key: Option<String>,
    /// The page of the CI job, for the run's page to link to
    #[arg(long, value_name = "URL")]
    job_url: Option<String>,
    /// Print the run, as `framelab status --json` does, in place of its number
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    revision: RevisionArgs,
    #[command(flatten)]
    server: ServerArgs,
}

impl Args {
    pub fn run(self) -> Finish {
        let lab = self.server.connect()?;
        let mut request = PlanRequest::new(self.build, self.list);
        request.exe = self.exe;
        request.shards = self.shards;
        request.key = self.key;
        request.job_url = self.job_url;
        request.settings = self.plan.into();
        request.revision = self.revision.into();
        let state = block_on(request.send(&lab, &context(users_cache(), Cases::Hidden)))?;
        let summary = &state.progress.summary;
        if self.json {
            output::json(&state)?;
        } else {
            let (cases, shards) = (
                count(summary.counts.planned, "case"),
                count(summary.shards, "shard"),
            );
            output::note(format!("{cases} in {shards}: {}", state.page));
            output::line(summary.run.to_string())?;
        }
        Ok(Exit::Quiet)
    }
}
