//! The worker's entry: a shard goes in, and its results go to the lab.

use std::collections::HashMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use framelab_model::{CaseKey, CompactShard, LabLink, Outcome, Shard, Verdict};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::{EarlierBuilds, Isolation, Sandbox, WorkError, runner};

/// Engines mostly sleep; beyond this many, each only takes longer.
const JOBS_PER_CORE: usize = 4;

/// Where a shard's files are on this machine.
#[derive(Debug, Clone, Default)]
pub struct Places {
    /// The folder that the build's paths start from.
    pub build_root: PathBuf,
    /// By target id. The cases of a target that is not here are `data_missing`.
    pub folders: HashMap<String, PathBuf>,
}

/// How to work. None of it alters the result of an engine that stays in its sandbox.
#[derive(Debug, Clone)]
pub struct Options {
    /// The worker's name in its results.
    pub name: String,
    /// How many cases run at once.
    pub jobs: usize,
    /// Where the run makes a folder for all that it and its engines write.
    pub scratch: PathBuf,
    /// Whether ScummVM gets the baseline's frames, so that it need not encode equal ones.
    pub seed_frames: bool,
    pub isolation: Isolation,
    pub sandbox: Sandbox,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            name: rustix::system::uname()
                .nodename()
                .to_string_lossy()
                .into_owned(),
            jobs: JOBS_PER_CORE * std::thread::available_parallelism().map_or(1, NonZero::get),
            scratch: std::env::temp_dir(),
            seed_frames: true,
            isolation: Isolation::Auto,
            sandbox: Sandbox::default(),
        }
    }
}

/// Progress.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Started {
        key: CaseKey,
        attempt: u32,
    },
    /// The lab has the attempt's result.
    Finished {
        key: CaseKey,
        attempt: u32,
        outcome: Outcome,
        /// With all attempts so far.
        verdict: Verdict,
        millis: u64,
        /// No further attempt at the case will be made.
        last: bool,
    },
}

/// What a worker did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Summary {
    /// Cases that have a result.
    pub finished: usize,
    /// Whether it was stopped. A case that was running then has handed in nothing.
    pub stopped: bool,
    /// The CPU time of all engines and their children.
    pub engine_cpu: Duration,
}

/// As [`run_shard`], for a shard that lists its baselines' frames.
pub async fn work(
    lab: Arc<dyn LabLink>,
    shard: Shard,
    places: Places,
    options: Options,
    events: impl Fn(Event),
    stop: CancellationToken,
) -> Result<Summary, WorkError> {
    run_shard(lab, shard.into(), places, options, None, events, stop).await
}

/// Runs a shard's cases and hands in each result as it comes, with the further attempts and raw
/// logs that the lab asks for. When it returns, no engine is left running.
///
/// The program must have called [`become_supervisor_if_asked`](crate::become_supervisor_if_asked), and
/// the runtime must have timers.
pub async fn run_shard(
    lab: Arc<dyn LabLink>,
    shard: CompactShard,
    places: Places,
    options: Options,
    earlier: Option<Arc<dyn EarlierBuilds>>,
    events: impl Fn(Event),
    stop: CancellationToken,
) -> Result<Summary, WorkError> {
    // A failure stops the other jobs, and so does dropping this future; neither is the caller's stop.
    let halt = stop.child_token();
    let _halt_on_drop = halt.clone().drop_guard();
    let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
    let runtime = Handle::current();
    let jobs = tokio::task::spawn_blocking(move || {
        runner::run(
            (lab, runtime),
            &shard,
            &places,
            &options,
            earlier.as_deref(),
            sender,
            halt,
        )
    });
    while let Some(event) = receiver.recv().await {
        events(event);
    }
    let mut summary = match jobs.await {
        Ok(summary) => summary?,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    };
    summary.stopped = stop.is_cancelled();
    tracing::info!(
        engine_cpu_ms = summary.engine_cpu.as_millis(),
        cases = summary.finished,
        "work done"
    );
    Ok(summary)
}
