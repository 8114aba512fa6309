//! A worker's part of a planned run, with the build and the games fetched from the server.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use framelab_model::RunId;
use framelab_worker::remote::{Cache, RemoteLab, Traffic};
use tokio::task::JoinSet;

use crate::shard::{Files, Link, Server, ShardJob};
use crate::{Context, Event, Result};

/// The usual time between a worker's reports to its server.
pub const DEFAULT_HEARTBEAT: Duration = Duration::from_secs(10);

/// What a worker is to run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct WorkRequest {
    /// The planned run.
    pub run: RunId,
    /// The shard, from 1. Without one, every case that lacks a result.
    pub shard: Option<u32>,
    /// The page of the CI job, for the dashboard to link to.
    pub job_url: Option<String>,
    /// The folder of the games that stay on this machine.
    pub games: Option<PathBuf>,
    /// Whether to take only the cases of those games.
    pub held_only: bool,
    /// How many bytes the cache keeps between runs.
    pub cache_size: u64,
    /// The time between reports to the server, and between [`Event::Traffic`]s.
    pub heartbeat: Duration,
}

/// What a worker did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Worked {
    /// How many cases it took on; 0 if the run had nothing left for it.
    pub cases: usize,
    /// How many it ran, and what it fetched and sent.
    pub traffic: Traffic,
    /// Why it did not run them all.
    pub problem: Option<String>,
}

impl WorkRequest {
    /// All that is left of a run.
    pub fn new(run: RunId) -> Self {
        Self {
            run,
            shard: None,
            job_url: None,
            games: None,
            held_only: false,
            cache_size: Cache::DEFAULT_LIMIT,
            heartbeat: DEFAULT_HEARTBEAT,
        }
    }

    /// Runs the cases. What goes wrong once they have begun is [`Worked::problem`].
    pub async fn work(&self, lab: RemoteLab, context: &Context) -> Result<Worked> {
        let lab = Arc::new(lab);
        let cache = Cache::open(&context.cache, self.cache_size)?;
        // Dropping the set ends the task.
        let mut reports = JoinSet::new();
        reports.spawn(report_traffic(lab.clone(), self.heartbeat, context.clone()));
        let job = ShardJob {
            link: Link::Server(Server {
                lab: &lab,
                cache: &cache,
                job_url: self.job_url.as_deref(),
                heartbeat: self.heartbeat,
            }),
            run: self.run,
            number: self.shard,
            files: Files::InLab {
                cache: &cache,
                games: self.games.as_deref(),
                held_only: self.held_only,
            },
        };
        let outcome = job.drive(context).await?;
        Ok(Worked {
            cases: outcome.cases,
            traffic: lab.traffic(),
            problem: outcome.problem,
        })
    }
}

/// Buildbot ends a command that stays silent, as a long download or a long case would be.
async fn report_traffic(lab: Arc<RemoteLab>, interval: Duration, context: Context) {
    loop {
        tokio::time::sleep(interval).await;
        context.notify(Event::Traffic(lab.traffic()));
    }
}
