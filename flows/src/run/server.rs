//! This machine's engine and games, and a server's baselines.

use std::num::NonZeroU32;
use std::str::FromStr;
use std::sync::Arc;

use framelab_model::{Digest, Plan, RunReport, Status};
use framelab_report::describe;
use framelab_worker::remote::{Cache, RemoteLab, push};

use super::PreparedRun;
use crate::fleet::{DEFAULT_HEARTBEAT, unique_key};
use crate::shard::{Files, Link, Server, ShardJob};
use crate::{Context, Refusal, Result, stale};

/// One of several shards, parsed from `I/N`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Part {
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

/// A run, or one shard of it, that is to be recorded on a server.
#[derive(Debug)]
#[non_exhaustive]
pub struct ServerRun {
    local: PreparedRun,
    number: Option<u32>,
}

impl ServerRun {
    /// Jobs with one `key` make one run. Without one, so do the jobs that each take a `part` of
    /// the same build, libraries, targets and commit. `job_url` is the page of the CI job.
    pub fn new(
        mut local: PreparedRun,
        part: Option<Part>,
        key: Option<String>,
        job_url: Option<String>,
    ) -> Result<Self> {
        let plan = &mut local.plan;
        plan.key = Some(match (key, part) {
            (Some(key), _) => key,
            (None, Some(part)) => shared_key(plan, part)?,
            (None, None) => unique_key(),
        });
        plan.shards = part.map_or(1, |part| part.of);
        plan.url = job_url;
        // This machine's paths mean nothing on the server.
        (plan.origin.engine, plan.origin.targets, plan.origin.repo) = (None, None, None);
        Ok(Self {
            local,
            number: part.map(|part| part.number),
        })
    }

    /// Plans the run on the server, or joins the one that has its key, and runs what is left of
    /// it here. For a part, the report holds that shard alone.
    pub async fn run_on(self, lab: RemoteLab, context: &Context) -> Result<RunReport> {
        let Self { local, number } = self;
        let lab = Arc::new(lab);
        let cache = Cache::open(&context.cache, Cache::DEFAULT_LIMIT)?;
        let client = lab.client();
        push::files(&*lab, local.prepared.attachments.clone()).await?;
        let state = client.plan(&local.plan).await?;
        if let Some(claim) = local.claim() {
            stale::warn(claim.doubt_on(&lab).await, context);
        }
        let run = state.progress.summary.run;
        context.note(format!("Run {run}: {}", state.page));

        // A shard that has lost its cases would look as if it had none, and so be quiet.
        if let Some(note) = describe::trimmed(&state.progress.summary.counts) {
            return Err(Refusal::JoinTrimmed { run, note }.into());
        }

        let server = Server {
            lab: &lab,
            cache: &cache,
            job_url: local.plan.url.as_deref(),
            heartbeat: DEFAULT_HEARTBEAT,
        };
        let job = ShardJob {
            link: Link::Server(server),
            run,
            number,
            files: Files::Here(local.prepared.places(&local.build)),
        };
        let outcome = job.drive(context).await?;
        if outcome.cases == 0 {
            context.note("The lab has all of these results already, so nothing is run. To run them again, give another --key.");
        }
        if number.is_none() {
            // A complete run ends by itself, and this is only for one that is not.
            let _ = client.impatient().close_run(run).await;
        }
        outcome.summary?;

        let mut report = client.run_report(run, number).await?;
        if number.is_some() && report.cases.is_empty() {
            // There are more jobs than cases.
            (report.summary.complete, report.summary.status) = (true, Status::Quiet);
        }
        Ok(report)
    }
}

/// The key on which the jobs of one run agree without being told.
fn shared_key(plan: &Plan, part: Part) -> Result<String> {
    if !plan.build.is_reusable() {
        return Err(Refusal::ScriptNeedsKey.into());
    }
    if plan.origin.environment.is_none() {
        return Err(Refusal::LibrariesNeedKey.into());
    }
    let build = (&plan.build, plan.origin.environment);
    let place = (&plan.revision.commit, &plan.revision.branch);
    let identity = (
        build,
        &plan.targets,
        &plan.series,
        &plan.label,
        place,
        part.of,
    );
    Ok(Digest::of_json(&identity).to_string())
}
