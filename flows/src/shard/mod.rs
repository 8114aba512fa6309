//! The one way in which a run's cases get run, whether its lab is a folder or a server, and
//! whether its files are on this machine or must be fetched.

mod heartbeat;
mod inputs;
mod turns;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use framelab_history::Lab;
use framelab_model::{CompactShard, LabLink, RunId};
use framelab_report::count;
use framelab_worker::remote::{Cache, RemoteLab};
use framelab_worker::{Places, Summary};
use tokio_util::sync::CancellationToken;

use self::heartbeat::Heartbeat;
pub(crate) use self::inputs::{ShardInputs, held_games};
use self::turns::Turns;
use crate::{Context, Event, Result};

/// The lab that hands out the shard and takes its results.
pub(crate) enum Link<'a> {
    Local(&'a Lab),
    Server(Server<'a>),
}

/// A server, and what it is told while this machine works for it.
pub(crate) struct Server<'a> {
    pub lab: &'a Arc<RemoteLab>,
    /// Keeps what was fetched for the next shard.
    pub cache: &'a Cache,
    pub job_url: Option<&'a str>,
    pub heartbeat: Duration,
}

/// Where the build and the games are.
pub(crate) enum Files<'a> {
    Here(Places),
    /// Fetched into the cache, but for the games that stay on workers.
    InLab {
        cache: &'a Cache,
        /// The folder of those games.
        games: Option<&'a Path>,
        /// Whether to leave the cases of all other games.
        held_only: bool,
    },
}

/// One go at the cases of a run, or of one of its shards, that have no result yet.
pub(crate) struct ShardJob<'a> {
    pub link: Link<'a>,
    pub run: RunId,
    pub number: Option<u32>,
    pub files: Files<'a>,
}

/// How a job went.
pub(crate) struct JobOutcome {
    /// How many cases it took on.
    pub cases: usize,
    /// Results that were handed in before an error stand.
    pub summary: Result<Summary>,
    /// What a server was told about cases that were not run.
    pub problem: Option<String>,
}

/// A job for a whole run whose lab and files are on this machine.
pub(crate) async fn run_locally(
    lab: &Lab,
    run: RunId,
    places: Places,
    context: &Context,
) -> Result<Summary> {
    let job = ShardJob {
        link: Link::Local(lab),
        run,
        number: None,
        files: Files::Here(places),
    };
    job.drive(context).await?.summary
}

impl ShardJob<'_> {
    /// Fails only if no work could begin.
    pub(crate) async fn drive(&self, context: &Context) -> Result<JobOutcome> {
        let lab: Arc<dyn LabLink> = match &self.link {
            Link::Local(lab) => Arc::new(Lab::clone(lab)),
            Link::Server(server) => server.lab.clone(),
        };
        let mut shard = lab.compact_shard(self.run, self.number).await?;
        let mut held = HashMap::new();
        if let Files::InLab {
            games, held_only, ..
        } = self.files
        {
            held = held_games(&shard.shard, games, context);
            if held_only {
                shard = shard.part(|target| held.contains_key(&target.id));
            }
        }
        let cases = shard.shard.cases.len();
        if cases == 0 {
            return Ok(JobOutcome {
                cases,
                summary: Ok(Summary::default()),
                problem: None,
            });
        }

        let stop = context.stop_token()?;
        let mut session = None;
        if let Link::Server(server) = &self.link {
            let worker = &context.options.name;
            session = Some((
                server,
                Heartbeat::begin(server, &shard.shard, self.number, worker).await,
            ));
        }
        context.notify(Event::ShardStarted(&shard.shard));
        let summary = self.run_batches(&lab, shard, held, context, &stop).await;
        context.notify(Event::ShardEnded);

        let mut problem = None;
        if let Some((server, heartbeat)) = session {
            let left = cases.saturating_sub(server.lab.traffic().cases as usize);
            problem = self.problem(&summary, left);
            server.cache.trim();
            heartbeat.end(problem.clone()).await;
        }
        Ok(JobOutcome {
            cases,
            summary,
            problem,
        })
    }

    /// Files that are here make one batch; fetched ones, as many as the cache's size needs.
    async fn run_batches(
        &self,
        lab: &Arc<dyn LabLink>,
        shard: CompactShard,
        held: HashMap<String, PathBuf>,
        context: &Context,
        stop: &CancellationToken,
    ) -> Result<Summary> {
        let turns = Arc::new(Turns::new(&self.link, lab.clone(), self.run, context));
        let run_batch = |batch, places| {
            let lab = match &self.link {
                Link::Local(_) => lab.clone(),
                Link::Server(server) => server.cache.in_front_of(lab.clone()),
            };
            let events = |event| context.notify(Event::Case(&event));
            framelab_worker::run_shard(
                lab,
                batch,
                places,
                context.options.clone(),
                Some(turns.clone()),
                events,
                stop.clone(),
            )
        };
        let cache = match &self.files {
            Files::Here(places) => return Ok(run_batch(shard, places.clone()).await?),
            Files::InLab { cache, .. } => cache,
        };

        let mut total = Summary {
            stopped: true,
            ..Summary::default()
        };
        let fetching = ShardInputs::fetch(&**lab, cache, &shard.shard, held);
        let Some(inputs) = stop.run_until_cancelled(fetching).await.transpose()? else {
            return Ok(total);
        };
        let Some(batches) = stop.run_until_cancelled(inputs.batches(&shard)).await else {
            return Ok(total);
        };
        for batch in batches {
            let fetched = stop
                .run_until_cancelled(inputs.places(&batch.shard, context))
                .await;
            let Some((places, _checkouts)) = fetched.transpose()? else {
                return Ok(total);
            };
            let summary = run_batch(batch, places).await?;
            total.finished += summary.finished;
            total.engine_cpu += summary.engine_cpu;
            if summary.stopped {
                return Ok(total);
            }
        }
        Ok(Summary {
            stopped: false,
            ..total
        })
    }

    fn problem(&self, summary: &Result<Summary>, left: usize) -> Option<String> {
        match (&self.files, summary) {
            (Files::Here(_), Ok(_)) if left == 0 => None,
            (Files::Here(_), _) => Some("it did not run all its cases".to_owned()),
            (Files::InLab { .. }, Err(error)) => Some(error.with_causes()),
            (Files::InLab { .. }, Ok(summary)) if summary.stopped => {
                Some("it was told to stop".to_owned())
            }
            (Files::InLab { .. }, Ok(_)) => {
                (left > 0).then(|| format!("no data for {}", count(left, "case")))
            }
        }
    }
}
