//! `framelab plan`

use std::num::NonZeroU32;

use clap::builder::NonEmptyStringValueParser;
use framelab_model::{
    DataHome, Digest, Origin, Plan, PlannedTarget, PushedBuild, RunState, TargetList,
};
use framelab_report::count;
use framelab_targets::fill_from_build;
use framelab_worker::remote::{Cache, RemoteLab};

use super::say;
use super::server::{ServerArgs, unique_key};
use super::targets_push::DEFAULT_LIST;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::execute::runtime;
use crate::lab::revision::RevisionArgs;
use crate::lab::run::PlanArgs;
use crate::lab::stale::{self, Claim};
use crate::output;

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
        let state = runtime()?.block_on(self.send(&lab))?;
        let summary = &state.progress.summary;
        if self.json {
            output::json(&state)?;
        } else {
            let (cases, shards) = (
                count(summary.counts.planned, "case"),
                count(summary.shards, "shard"),
            );
            say(format!("{cases} in {shards}: {}", state.page));
            output::line(summary.run.to_string())?;
        }
        Ok(Exit::Quiet)
    }

    async fn send(&self, lab: &RemoteLab) -> Result<RunState, Failure> {
        let client = lab.client();
        let exe = self.exe.as_deref().map(|exe| exe.trim_start_matches("./"));
        let exe = Vec::from_iter(exe.map(|exe| ("exe", exe.to_owned())));
        let pushed: PushedBuild = client
            .get(&format!("pushed-builds/{}", self.build), &exe)
            .await?;
        let mut list: TargetList = client
            .get("target-lists", &[("name", self.list.clone())])
            .await?;
        take_cases_from_build(lab, self.build, &mut list.targets).await?;

        let revision = RevisionArgs {
            commit: self.revision.commit.clone().or(pushed.commit.clone()),
            ..self.revision.clone()
        };
        let plan = self.plan.apply(Plan::new(pushed.build, list.targets));
        let plan = Plan {
            label: plan.label.clone().or(pushed.label),
            revision: revision.resolve()?,
            shards: self.shards.get(),
            // Without a key, a plan whose answer was lost would be made twice.
            key: Some(self.key.clone().unwrap_or_else(unique_key)),
            url: self.job_url.clone(),
            origin: Origin {
                list: Some(self.list.clone()),
                ..Origin::default()
            },
            ..plan
        };
        let state = client.post("plans", &plan).await?;
        let (commit, repo) = (plan.revision.commit.as_deref(), revision.repo.as_deref());
        if let Some(claim) = Claim::new(&plan.build, commit, repo) {
            let as_pushed = || claim.doubt_if_of(pushed.commit.as_ref()?, "that was pushed");
            stale::warn(claim.doubt_on(lab).await.or_else(as_pushed));
        }
        Ok(state)
    }
}

async fn take_cases_from_build(
    lab: &RemoteLab,
    build: Digest,
    targets: &mut [PlannedTarget],
) -> Result<(), Failure> {
    let is_in_build =
        |it: &&mut PlannedTarget| matches!(it.target.data.home, DataHome::Build { .. });
    let in_build: Vec<_> = targets.iter_mut().filter(is_in_build).collect();
    if in_build.is_empty() {
        return Ok(());
    }
    let scratch = tempfile::tempdir().map_err(Failure::lab)?;
    let tree = Cache::open(scratch.path(), 0)?.tree(lab, build).await?;
    for planned in in_build {
        let found = fill_from_build(&mut planned.target, &tree).map_err(Failure::input)?;
        // Without the folder nobody knows its cases, so none of them counts as removed.
        planned.filtered |= found.is_none();
    }
    Ok(())
}
