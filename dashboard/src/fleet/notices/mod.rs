//! Tells Discord and GitHub of the fleet's runs.
//!
//! Each channel compares what a run comes to with what it last said of it. So a review or a late
//! baseline is noticed whichever process recorded it, a restart loses nothing, and no request of
//! a worker ever waits for an outside service.

mod comments;
mod discord;
mod service;
mod statuses;

use std::time::Duration;

use framelab_history::{Lab, Result};
use framelab_model::RunId;
use reqwest::{Method, StatusCode, Url};
use serde_json::Value;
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
    Statuses,
    Comments,
}

/// An outside service that is told of runs.
pub struct Channel {
    kind: Kind,
    service: Service,
}

/// A channel at work.
struct Watch {
    /// As stored.
    name: &'static str,
    service: Service,
    lab: Lab,
    /// The address of the lab's first page, without the last slash.
    site: String,
}

impl Channel {
    /// A message for each run that has news, to a Discord webhook.
    pub fn discord(webhook: &str) -> Result<Self, ChannelError> {
        Ok(Self {
            kind: Kind::Discord,
            service: Service::new("the Discord webhook", webhook, None)?,
        })
    }

    /// A status for each commit. `repository` is its address in GitHub's API.
    pub fn github(repository: &str, token: &str) -> Result<Self, ChannelError> {
        Ok(Self {
            kind: Kind::Statuses,
            service: Service::new("the GitHub repository", repository, Some(token))?,
        })
    }

    /// A comment on each pull request. It is a channel of its own, so that a token which may write
    /// only statuses holds none of them up.
    pub fn github_comments(repository: &str, token: &str) -> Result<Self, ChannelError> {
        Ok(Self {
            kind: Kind::Comments,
            ..Self::github(repository, token)?
        })
    }

    /// Watches the lab for as long as the runtime lives. `site` is its first page's address.
    pub fn start(self, lab: Lab, site: &str) -> Result<()> {
        let name = match self.kind {
            Kind::Discord => "discord",
            Kind::Statuses => "github",
            Kind::Comments => "github comments",
        };
        lab.fleet().open_channel(name)?;
        let watch = Watch {
            name,
            service: self.service,
            lab,
            site: site.trim_end_matches('/').to_owned(),
        };
        tokio::spawn(watch.run(self.kind));
        Ok(())
    }
}

impl Watch {
    async fn run(self, kind: Kind) {
        let (mut next_far, mut backoff) = (Instant::now(), TICK);
        loop {
            let is_far = Instant::now() >= next_far;
            let most = if is_far { FULL_SCAN_RUNS } else { RECENT_RUNS };
            let caught_up = match kind {
                Kind::Discord => discord::catch_up(&self, most).await,
                Kind::Statuses => statuses::catch_up(&self, most).await,
                Kind::Comments => comments::catch_up(&self, most).await,
            };
            match caught_up {
                Ok(()) => {
                    if is_far {
                        next_far = Instant::now() + FULL_SCAN_INTERVAL;
                    }
                    backoff = TICK;
                    sleep(TICK).await;
                }
                Err(Refusal { reason, wait, .. }) => {
                    let pause = wait.unwrap_or_default().max(backoff);
                    let (name, seconds) = (self.name, pause.as_secs_f32());
                    tracing::warn!("cannot tell {name}: {reason}; trying again in {seconds} s");
                    backoff = (backoff * 2).min(MAX_PAUSE);
                    sleep(pause).await;
                }
            }
        }
    }

    fn page(&self, run: RunId) -> String {
        format!("{}{}", self.site, links::run(run))
    }

    /// Sends a notice about `what`, and gives the answer. One that would always be refused is
    /// dropped, so that it holds up no other.
    async fn tell(
        &self,
        what: &str,
        method: Method,
        to: Url,
        body: &Value,
    ) -> Result<Value, Refusal> {
        match self.service.call(method, to, Some(body)).await {
            Err(Refusal {
                status: Some(StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY),
                reason,
                ..
            }) => {
                tracing::warn!("{} will not hear of {what}: {reason}", self.name);
                Ok(Value::Null)
            }
            answer => answer,
        }
    }

    /// Posts a notice about a run, and records what it said so that it is not sent again.
    async fn tell_of_run(
        &self,
        run: RunId,
        to: Url,
        body: &Value,
        said: String,
    ) -> Result<(), Refusal> {
        self.tell(&format!("run {run}"), Method::POST, to, body)
            .await?;
        let name = self.name;
        self.lab(move |lab| lab.fleet().record_notice(run, name, &said))
            .await
    }

    async fn lab<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Lab) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let lab = self.lab.clone();
        match spawn_blocking(move || work(&lab)).await {
            Ok(answer) => answer.map_err(|error| Refusal::passing(error.in_full())),
            Err(error) => Err(Refusal::passing(error.to_string())),
        }
    }
}
