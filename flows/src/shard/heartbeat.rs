//! Keeps the server told that this machine is at work on a shard.

use std::sync::Arc;
use std::time::Duration;

use framelab_model::{SessionReport, SessionState, Shard};
use framelab_worker::remote::RemoteLab;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::Server;
use crate::fleet::unique_key;

/// A report is only for people, so no work waits longer for one.
const REPORT_TIME: Duration = Duration::from_secs(10);

/// One go at one shard. It reports until it is ended or dropped.
pub(super) struct Heartbeat {
    reporter: Arc<Reporter>,
    beats: JoinSet<()>,
}

struct Reporter {
    lab: Arc<RemoteLab>,
    first: SessionReport,
}

impl Heartbeat {
    pub(super) async fn begin(
        server: &Server<'_>,
        shard: &Shard,
        number: Option<u32>,
        worker: &str,
    ) -> Self {
        let first = SessionReport {
            key: unique_key(),
            run: shard.run,
            shard: number,
            worker: worker.to_owned(),
            url: server.job_url.map(str::to_owned),
            state: SessionState::Working,
            problem: None,
            cases: shard.cases.len() as u32,
            finished: 0,
            fetched_bytes: 0,
            sent_bytes: 0,
        };
        let reporter = Arc::new(Reporter {
            lab: server.lab.clone(),
            first,
        });
        reporter.send(SessionState::Working, None).await;
        let (mut beats, beating) = (JoinSet::new(), reporter.clone());
        let interval = server.heartbeat;
        beats.spawn(async move {
            loop {
                sleep(interval).await;
                beating.send(SessionState::Working, None).await;
            }
        });
        Self { reporter, beats }
    }

    /// `problem` is why it did not run all its cases.
    pub(super) async fn end(mut self, problem: Option<String>) {
        self.beats.shutdown().await;
        let state = problem
            .as_ref()
            .map_or(SessionState::Done, |_| SessionState::Stopped);
        let problem = problem.map(|text| text.chars().take(500).collect());
        self.reporter.send(state, problem).await;
    }
}

impl Reporter {
    async fn send(&self, state: SessionState, problem: Option<String>) {
        let traffic = self.lab.traffic();
        let report = SessionReport {
            state,
            problem,
            finished: traffic.cases,
            fetched_bytes: traffic.fetched_bytes,
            sent_bytes: traffic.sent_bytes,
            ..self.first.clone()
        };
        let sending = self.lab.client().report_session(&report);
        if let Ok(Err(error)) = timeout(REPORT_TIME, sending).await {
            tracing::debug!("cannot report to the lab: {error}");
        }
    }
}
