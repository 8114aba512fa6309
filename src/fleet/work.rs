//! `framelab work`

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use framelab_buildbot::parse_size;
use framelab_model::{CompactShard, LabLink, RunId};
use framelab_report::count;
use framelab_report::notice::byte_size;
use framelab_worker::remote::{Cache, RemoteLab, TransferError};
use framelab_worker::{Event, Options, WorkError};
use tokio_util::sync::CancellationToken;

use super::heartbeat::{HEARTBEAT, Heartbeat};
use super::inputs::{ShardInputs, held_games};
use super::say;
use super::server::{ServerArgs, users_cache};
use crate::exit::{Exit, Failure, Finish};
use crate::lab::execute::{MachineArgs, runtime, stop_on_signal};
use crate::output;

#[derive(Debug, clap::Args)]
#[command(after_help = "Exits with 0 once every case has been run, whatever the verdicts are.")]
pub struct Args {
    /// The run's number, as `framelab plan` printed it
    #[arg(long, value_name = "RUN")]
    run: RunId,
    /// The shard, from 1 [default: every case of the run that lacks a result]
    #[arg(long, value_name = "N")]
    shard: Option<u32>,
    /// This worker's name in the dashboard [default: the host's name]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// The page of the CI job, for the dashboard to link to
    #[arg(long, value_name = "URL")]
    job_url: Option<String>,
    /// The folder of the games that stay on this machine
    #[arg(long, value_name = "DIR", env = "FRAMELAB_GAMES")]
    games: Option<PathBuf>,
    /// Take only the cases of games that stay on this machine
    #[arg(long, requires = "games")]
    held_only: bool,
    /// Where builds, games and baselines are kept between runs [default: the user's cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// How much is kept there
    #[arg(long, value_name = "SIZE", default_value = "20GiB", value_parser = parse_size)]
    cache_size: u64,
    /// Seconds between signs of life, to the server and on standard error
    #[arg(long, value_name = "SECONDS", default_value_t = HEARTBEAT, value_parser = clap::value_parser!(u64).range(1..=30))]
    heartbeat: u64,
    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    server: ServerArgs,
}

/// What ended the work early.
#[derive(Debug, thiserror::Error)]
enum Halt {
    #[error(transparent)]
    Transfer(#[from] TransferError),
    #[error(transparent)]
    Work(#[from] WorkError),
    #[error("it was told to stop")]
    Stopped,
}

impl Args {
    pub fn run(self) -> Finish {
        let lab = Arc::new(self.server.connect()?);
        let folder = self.cache.clone().unwrap_or_else(users_cache);
        let cache = Cache::open(&folder, self.cache_size)?;
        let mut options = self.machine.options();
        options.name = self.name.clone().unwrap_or(options.name);
        let heartbeat = Duration::from_secs(self.heartbeat);

        runtime()?.block_on(async {
            tokio::spawn(show_life(lab.clone(), heartbeat));
            let mut compact = lab.compact_shard(self.run, self.shard).await?;
            let held = held_games(&compact.shard, self.games.as_deref(), &folder);
            if self.held_only {
                compact = compact.part(|target| held.contains_key(&target.id));
            }
            let shard = &compact.shard;
            if shard.cases.is_empty() {
                output::line(format!(
                    "Run {} has nothing left for this worker.",
                    self.run
                ))?;
                return Ok(Exit::Quiet);
            }
            let stop = stop_on_signal()?;
            let url = self.job_url.as_deref();
            let session =
                Heartbeat::begin(&lab, shard, self.shard, &options.name, url, heartbeat).await;
            let ended = play(&lab, &cache, &compact, held, &options, &stop).await;
            cache.trim();

            let traffic = lab.traffic();
            let left = shard.cases.len().saturating_sub(traffic.cases as usize);
            let problem = match ended {
                Err(halt) => Some(in_full(&halt)),
                Ok(()) => (left > 0).then(|| format!("no data for {}", count(left, "case"))),
            };
            session.end(problem.clone()).await;
            output::line(format!(
                "Ran {} of {} for run {}; fetched {}, sent {}.",
                traffic.cases,
                count(shard.cases.len(), "case"),
                self.run,
                byte_size(traffic.fetched_bytes),
                byte_size(traffic.sent_bytes),
            ))?;
            problem.map_or(Ok(Exit::Quiet), |problem| Err(Failure::incomplete(problem)))
        })
    }
}

async fn play(
    lab: &Arc<RemoteLab>,
    cache: &Cache,
    shard: &CompactShard,
    held: HashMap<String, PathBuf>,
    options: &Options,
    stop: &CancellationToken,
) -> Result<(), Halt> {
    let build = stop
        .run_until_cancelled(cache.check_out(&**lab, shard.shard.build.digest))
        .await;
    let inputs = ShardInputs {
        lab: &**lab,
        cache,
        build: build.ok_or(Halt::Stopped)??,
        held,
    };
    let batches = stop.run_until_cancelled(inputs.batches(shard)).await;
    for batch in batches.ok_or(Halt::Stopped)? {
        let fetched = stop.run_until_cancelled(inputs.places(&batch.shard)).await;
        let (places, _checkouts) = fetched.ok_or(Halt::Stopped)??;
        let link = cache.in_front_of(lab.clone());
        let working =
            framelab_worker::run_shard(link, batch, places, options.clone(), tell, stop.clone());
        if working.await?.stopped {
            return Err(Halt::Stopped);
        }
    }
    Ok(())
}

fn tell(event: Event) {
    if let Event::Finished {
        key,
        attempt,
        outcome,
        verdict,
        millis,
        ..
    } = event
    {
        let again = if attempt > 1 {
            format!(", attempt {attempt}")
        } else {
            String::new()
        };
        say(format!(
            "{verdict:8} {key}: {outcome} in {millis} ms{again}"
        ));
    }
}

/// Buildbot ends a command that stays silent, as a long download or a long case would be.
async fn show_life(lab: Arc<RemoteLab>, heartbeat: Duration) {
    loop {
        tokio::time::sleep(heartbeat).await;
        let traffic = lab.traffic();
        let (cases, bytes) = (
            count(traffic.cases, "case"),
            byte_size(traffic.fetched_bytes),
        );
        say(format!("so far: {cases} run, {bytes} fetched"));
    }
}

fn in_full(error: &dyn Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
}
