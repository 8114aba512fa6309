//! `framelab run --server`: this machine's engine and games, and a server's baselines.

use std::num::NonZeroU32;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use framelab_model::{Digest, LabLink, Origin, Plan, RunReport, RunState, Status};
use framelab_report::describe;
use framelab_worker::remote::{Cache, push};
use framelab_worker::{LocalBuild, Options, Places};

use super::heartbeat::{HEARTBEAT, Heartbeat};
use super::say;
use super::server::{Access, unique_key, users_cache};
use crate::exit::Failure;
use crate::lab::execute::{MachineArgs, runtime, stop_on_signal, work};
use crate::lab::stale::{self, Claim};
use crate::targets::Prepared;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "On a server")]
pub struct RemoteArgs {
    /// Record the run in the lab at this address, and not in one on this machine
    #[arg(long, value_name = "URL", conflicts_with_all = ["resume", "html"])]
    pub server: Option<String>,
    /// Run only the I-th of N parts; N jobs that do so make one run
    #[arg(long, value_name = "I/N", requires = "server")]
    shard: Option<Part>,
    /// Jobs with one key make one run [default with --shard: the build, its libraries, the targets and commit]
    #[arg(long, value_name = "TEXT", requires = "server", value_parser = NonEmptyStringValueParser::new())]
    key: Option<String>,
    /// The page of the CI job, for the run's page to link to
    #[arg(long, value_name = "URL", requires = "server")]
    job_url: Option<String>,
    #[command(flatten)]
    access: Access,
}

/// One of several shards.
#[derive(Debug, Clone, Copy)]
struct Part {
    number: u32,
    of: u32,
}

impl FromStr for Part {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let count = |text: &str| text.trim().parse().ok().map(NonZeroU32::get);
        text.split_once('/')
            .and_then(|(number, of)| {
                Some(Self {
                    number: count(number)?,
                    of: count(of)?,
                })
            })
            .filter(|part| part.number <= part.of)
            .ok_or("write I/N with I from 1 to N, such as 2/4")
    }
}

impl RemoteArgs {
    fn key_of(&self, plan: &Plan) -> Result<String, Failure> {
        match (&self.key, self.shard) {
            (Some(key), _) => Ok(key.clone()),
            (None, None) => Ok(unique_key()),
            (None, Some(_)) if !plan.build.is_reusable() => Err(Failure::usage(
                "a lone script says nothing of the engine behind it, so its shards need --key",
            )),
            (None, Some(_)) if plan.origin.environment.is_none() => Err(Failure::usage(
                "without `ldd` the engine's libraries are not known, so its shards need --key",
            )),
            (None, Some(part)) => {
                let Plan {
                    build,
                    targets,
                    series,
                    label,
                    revision,
                    ..
                } = plan;
                let place = (&revision.commit, &revision.branch);
                let build = (build, plan.origin.environment);
                Ok(Digest::of_json(&(build, targets, series, label, place, part.of)).to_string())
            }
        }
    }
}

/// Plans a run on the server, or joins the one that has its key, and runs what is left of it
/// here. With `--shard`, the report holds that shard alone.
pub fn run_remote(
    args: &RemoteArgs,
    plan: Plan,
    build: &LocalBuild,
    prepared: &Prepared,
    machine: &MachineArgs,
) -> Result<RunReport, Failure> {
    let repo = plan.origin.repo.clone();
    let plan = Plan {
        key: Some(args.key_of(&plan)?),
        shards: args.shard.map_or(1, |part| part.of),
        url: args.job_url.clone(),
        // This machine's paths mean nothing on the server.
        origin: Origin {
            engine: None,
            targets: None,
            repo: None,
            ..plan.origin
        },
        ..plan
    };
    let places = Places {
        build_root: build.root.clone(),
        folders: prepared.folders.clone(),
    };
    runtime()?.block_on(take_part(
        args,
        &plan,
        repo.as_deref().map(Path::new),
        prepared,
        places,
        machine.options(),
    ))
}

async fn take_part(
    args: &RemoteArgs,
    plan: &Plan,
    repo: Option<&Path>,
    prepared: &Prepared,
    places: Places,
    options: Options,
) -> Result<RunReport, Failure> {
    let lab = Arc::new(
        args.access
            .connect(args.server.as_deref().unwrap_or_default())?,
    );
    let cache = Cache::open(&users_cache(), Cache::DEFAULT_LIMIT)?;
    let client = lab.client();
    push::files(&*lab, prepared.attachments.clone()).await?;
    let state: RunState = client.post("plans", plan).await?;
    if let Some(claim) = Claim::new(&plan.build, plan.revision.commit.as_deref(), repo) {
        stale::warn(claim.doubt_on(&lab).await);
    }
    let (run, number) = (
        state.progress.summary.run,
        args.shard.map(|part| part.number),
    );
    say(format!("Run {run}: {}", state.page));

    // A shard that has lost its cases would look as if it had none, and so be quiet.
    if let Some(note) = describe::trimmed(&state.progress.summary.counts) {
        return Err(Failure::usage(format!(
            "run {run} cannot be joined: {note}; give another --key"
        )));
    }
    let shard = lab.compact_shard(run, number).await?;
    let worked = if shard.shard.cases.is_empty() {
        say("The lab has all of these results already, so nothing is run.");
        Ok(())
    } else {
        let (name, cases) = (options.name.clone(), shard.shard.cases.len());
        let heartbeat = Duration::from_secs(HEARTBEAT);
        let session = Heartbeat::begin(
            &lab,
            &shard.shard,
            number,
            &name,
            plan.url.as_deref(),
            heartbeat,
        )
        .await;
        let worked = work(
            cache.in_front_of(lab.clone()),
            shard,
            places,
            options,
            stop_on_signal()?,
        )
        .await
        .map(drop);
        let is_done = worked.is_ok() && lab.traffic().cases as usize >= cases;
        session
            .end((!is_done).then(|| "it did not run all its cases".to_owned()))
            .await;
        cache.trim();
        worked
    };
    if number.is_none() {
        // A complete run ends by itself, and this is only for one that is not.
        let _ = client
            .impatient()
            .post::<RunState>(&format!("runs/{run}/close"), &())
            .await;
    }
    worked?;

    let query = Vec::from_iter(number.map(|number| ("number", number.to_string())));
    let mut report: RunReport = client.get(&format!("runs/{run}/report"), &query).await?;
    if number.is_some() && report.cases.is_empty() {
        // There are more jobs than cases.
        (report.summary.complete, report.summary.status) = (true, Status::Quiet);
    }
    Ok(report)
}
