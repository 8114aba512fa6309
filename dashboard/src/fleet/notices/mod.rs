//! Tells Discord and GitHub of the fleet's runs.
//!
//! Each channel compares what a run comes to with what it last said of it. So a review or a late
//! baseline is noticed whichever process recorded it, a restart loses nothing, and no request of
//! a worker ever waits for an outside service.

mod service;

use std::time::Duration;

use framelab_history::fleet::Watched;
use framelab_history::{Lab, Result};
use framelab_model::Time;
use framelab_report::notice::{CommitStatus, DiscordMessage, discord_news};
use reqwest::Url;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};

pub use service::ChannelError;
use service::{Refusal, Service};

use crate::web::links;

const TICK: Duration = Duration::from_secs(1);
/// How many of the newest runs are checked on every tick.
const RECENT_RUNS: u32 = 30;
/// How many are checked in a full scan.
const FULL_SCAN_RUNS: u32 = 2000;
const FULL_SCAN_INTERVAL: Duration = Duration::from_secs(60);
const MAX_PAUSE: Duration = Duration::from_secs(600);
/// After so many seconds, a run's verdicts are no longer worth a message.
const MAX_AGE_SECONDS: i64 = 24 * 3600;

#[derive(Debug, Clone, Copy)]
enum Kind {
    Discord,
    GitHub,
}

/// An outside service that is told of runs.
pub struct Channel {
    kind: Kind,
    service: Service,
}

/// What a channel is yet to say of a run.
struct Notice {
    run: framelab_model::RunId,
    said: String,
    to: Url,
    body: Value,
}

impl Channel {
    /// A message for each run that has news, to a Discord webhook.
    pub fn discord(webhook: &str) -> Result<Self, ChannelError> {
        let service = Service::new("the Discord webhook", webhook, None)?;
        Ok(Self {
            kind: Kind::Discord,
            service,
        })
    }

    /// A commit status for each run. `repository` is its address in GitHub's API.
    pub fn github(repository: &str, token: &str) -> Result<Self, ChannelError> {
        let service = Service::new("the GitHub repository", repository, Some(token))?;
        Ok(Self {
            kind: Kind::GitHub,
            service,
        })
    }

    /// Watches the lab for as long as the runtime lives. `site` is its first page's address.
    pub fn start(self, lab: Lab, site: &str) -> Result<()> {
        lab.fleet().open_channel(self.kind.name())?;
        tokio::spawn(self.watch(lab, site.trim_end_matches('/').to_owned()));
        Ok(())
    }

    async fn watch(self, lab: Lab, site: String) {
        let (mut next_far, mut backoff) = (Instant::now(), TICK);
        loop {
            let is_far = Instant::now() >= next_far;
            let most = if is_far { FULL_SCAN_RUNS } else { RECENT_RUNS };
            match self.catch_up(&lab, &site, most).await {
                Ok(()) => {
                    if is_far {
                        next_far = Instant::now() + FULL_SCAN_INTERVAL;
                    }
                    backoff = TICK;
                    sleep(TICK).await;
                }
                Err(Refusal { reason, wait, .. }) => {
                    let pause = wait.unwrap_or(backoff);
                    let (name, seconds) = (self.kind.name(), pause.as_secs_f32());
                    tracing::warn!("cannot tell {name}: {reason}; trying again in {seconds} s");
                    backoff = (backoff * 2).min(MAX_PAUSE);
                    sleep(pause).await;
                }
            }
        }
    }

    async fn catch_up(&self, lab: &Lab, site: &str, most: u32) -> Result<(), Refusal> {
        let (kind, name) = (self.kind, self.kind.name());
        for watched in aside(lab, move |lab| lab.fleet().watched_runs(name, most)).await? {
            let page = format!("{site}{}", links::run(watched.summary.run));
            let Some(notice) = kind
                .notice(lab, self.service.address(), watched, page)
                .await?
            else {
                continue;
            };
            let Notice {
                run,
                said,
                to,
                body,
            } = notice;
            let pause = match self.service.post(to, &body).await {
                Ok(pause) => pause,
                Err(refusal) if refusal.is_final => {
                    tracing::warn!("{name} will not hear of run {run}: {}", refusal.reason);
                    Duration::ZERO
                }
                Err(refusal) => return Err(refusal),
            };
            aside(lab, move |lab| lab.fleet().record_notice(run, name, &said)).await?;
            sleep(pause).await;
        }
        Ok(())
    }
}

impl Kind {
    /// As stored.
    const fn name(self) -> &'static str {
        match self {
            Self::Discord => "discord",
            Self::GitHub => "github",
        }
    }

    async fn notice(
        self,
        lab: &Lab,
        address: &Url,
        watched: Watched,
        page: String,
    ) -> Result<Option<Notice>, Refusal> {
        let Watched {
            summary,
            ended,
            superseded,
            said: before,
        } = watched;
        let (run, mut to) = (summary.run, address.clone());
        let is_new = |said: &String| before.as_ref() != Some(said);
        match self {
            Self::Discord => {
                let is_timely = ended && Time::now().0 - summary.updated.0 < MAX_AGE_SECONDS;
                let Some(said) = discord_news(&summary).filter(|it| is_timely && is_new(it)) else {
                    return Ok(None);
                };
                let report = aside(lab, move |lab| lab.report(run)).await?;
                // Without this, Discord answers before it knows that the message was saved.
                to.query_pairs_mut().append_pair("wait", "true");
                let body = json!(DiscordMessage::new(&report, &page));
                Ok(Some(Notice {
                    run,
                    said,
                    to,
                    body,
                }))
            }
            Self::GitHub => {
                let Some(commit) = summary.commit.as_ref().filter(|_| !superseded) else {
                    return Ok(None);
                };
                if let Ok(mut path) = to.path_segments_mut() {
                    path.pop_if_empty().extend(["statuses", commit]);
                }
                let body = json!(CommitStatus::new(&summary, ended, &page));
                let said = format!("{} {}", body["state"], body["description"]);
                Ok(is_new(&said).then_some(Notice {
                    run,
                    said,
                    to,
                    body,
                }))
            }
        }
    }
}

async fn aside<T: Send + 'static>(
    lab: &Lab,
    work: impl FnOnce(&Lab) -> Result<T> + Send + 'static,
) -> Result<T, Refusal> {
    let lab = lab.clone();
    match spawn_blocking(move || work(&lab)).await {
        Ok(answer) => answer.map_err(|error| Refusal::passing(error.in_full())),
        Err(error) => Err(Refusal::passing(error.to_string())),
    }
}
