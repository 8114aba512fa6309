//! One call on an outside service, and what its answer says about the next.

use std::time::Duration;

use framelab_model::Time;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, StatusCode, Url};
use serde_json::Value;

const CALL_TIMEOUT: Duration = Duration::from_secs(20);
/// GitHub's limits are by the hour.
const MAX_WAIT: Duration = Duration::from_secs(3600);
/// A service that does not know our address or token bans those who keep asking.
const REJECTED_WAIT: Duration = Duration::from_secs(600);

/// Settings with which no notice could be sent. They hold secrets, so they are not repeated.
#[derive(Debug, thiserror::Error)]
pub enum ChannelError {
    #[error("the address of {0} must start with https:// or http://")]
    Address(&'static str),
    #[error("the token for {0} is not one line of plain text")]
    Token(&'static str),
    #[error("cannot set up an HTTP client")]
    Setup(#[source] reqwest::Error),
}

/// Why a notice was not taken.
pub(super) struct Refusal {
    pub reason: String,
    /// How long to wait, where that is known.
    pub wait: Option<Duration>,
    /// This notice would be refused again, though others may be taken.
    pub is_final: bool,
}

impl Refusal {
    pub fn passing(reason: String) -> Self {
        Self {
            reason,
            wait: None,
            is_final: false,
        }
    }
}

pub(super) struct Service {
    http: Client,
    address: Url,
}

impl Service {
    pub fn new(
        what: &'static str,
        address: &str,
        token: Option<&str>,
    ) -> Result<Self, ChannelError> {
        let address = Url::parse(address.trim()).ok();
        let address = address.filter(|it| matches!(it.scheme(), "http" | "https"));
        let address = address.ok_or(ChannelError::Address(what))?;
        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        if let Some(token) = token {
            let bearer = HeaderValue::try_from(format!("Bearer {}", token.trim()));
            headers.insert(
                AUTHORIZATION,
                bearer.map_err(|_| ChannelError::Token(what))?,
            );
        }
        #[allow(deprecated, reason = "ring is the one provider that is built in")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = Client::builder()
            .user_agent(concat!("framelab/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            .timeout(CALL_TIMEOUT);
        let http = match address.scheme() {
            "http" => http.tls_certs_only([]).no_proxy(),
            _ => http,
        };
        Ok(Self {
            http: http.build().map_err(ChannelError::Setup)?,
            address,
        })
    }

    pub fn address(&self) -> &Url {
        &self.address
    }

    /// Sends a notice, and gives the time for which the service wants no other.
    pub async fn post(&self, to: Url, body: &Value) -> Result<Duration, Refusal> {
        let sent = self.http.post(to).json(body).send().await;
        // A webhook's address is its secret.
        let response = sent.map_err(|error| Refusal::passing(error.without_url().to_string()))?;
        let status = response.status();
        let by_headers = wait_of(response.headers(), Time::now());
        if status.is_success() {
            return Ok(by_headers.unwrap_or_default());
        }
        let answer: Value = response.json().await.unwrap_or_default();
        let wait = answer["retry_after"]
            .as_f64()
            .and_then(seconds)
            .or(by_headers);
        let is_rebuff = matches!(
            status,
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND
        );
        Err(Refusal {
            reason: format!(
                "{status} {:?}",
                answer["message"].as_str().unwrap_or_default()
            ),
            wait: wait.or(is_rebuff.then_some(REJECTED_WAIT)),
            is_final: matches!(
                status,
                StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY
            ),
        })
    }
}

/// Both services count down `x-ratelimit-remaining`. Discord then gives a duration, and GitHub a
/// moment.
fn wait_of(headers: &HeaderMap, now: Time) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<f64>().ok();
    let until_reset = || {
        number("x-ratelimit-remaining").filter(|&left| left == 0.0)?;
        let by_moment = || Some((number("x-ratelimit-reset")? - now.0 as f64).max(1.0));
        number("x-ratelimit-reset-after").or_else(by_moment)
    };
    number("retry-after").or_else(until_reset).and_then(seconds)
}

fn seconds(seconds: f64) -> Option<Duration> {
    let wait = Duration::try_from_secs_f64(seconds).ok()?;
    Some(wait.clamp(Duration::from_millis(100), MAX_WAIT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_service_says_in_its_own_way_how_long_to_wait() {
        let wait = |pairs: &[(&'static str, &str)]| {
            let mut headers = HeaderMap::new();
            for &(name, value) in pairs {
                headers.insert(name, value.parse().unwrap());
            }
            wait_of(&headers, Time(1000)).map(|wait| wait.as_millis())
        };
        let spent = ("x-ratelimit-remaining", "0");
        let reset = ("x-ratelimit-reset", "1030");
        assert_eq!(wait(&[spent, reset]), Some(30_000));
        assert_eq!(
            wait(&[spent, reset, ("x-ratelimit-reset-after", "1.5")]),
            Some(1500)
        );
        assert_eq!(wait(&[("x-ratelimit-remaining", "4"), reset]), None);
        assert_eq!(wait(&[("retry-after", "99999999")]), Some(3_600_000));
        assert_eq!(wait(&[("retry-after", "-1")]), None);
    }
}
