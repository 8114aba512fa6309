//! One call on an outside service, and what its answer says about the next.

use std::time::Duration;

use framelab_model::Time;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, Method, StatusCode, Url};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::web::outside;

/// GitHub's limits are by the hour.
const MAX_WAIT: Duration = Duration::from_secs(3600);
/// A service that does not know our address or token bans those who keep asking.
const REJECTED_WAIT: Duration = Duration::from_secs(600);
/// What GitHub asks for after a limit that names no time.
const UNNAMED_WAIT: Duration = Duration::from_secs(60);
const MAX_LOGGED_CHARS: usize = 1000;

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
    /// None where there was no answer.
    pub status: Option<StatusCode>,
}

impl Refusal {
    pub fn passing(reason: String) -> Self {
        Self {
            reason,
            wait: None,
            status: None,
        }
    }
}

pub(super) struct Service {
    http: Client,
    address: Url,
    /// Until when the service wants no call.
    quiet_until: Mutex<Instant>,
}

impl Service {
    pub fn new(
        what: &'static str,
        address: &str,
        token: Option<&str>,
    ) -> Result<Self, ChannelError> {
        let address = outside::address(what, address)?;
        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        if let Some(token) = token {
            let bearer = HeaderValue::try_from(format!("Bearer {}", token.trim()));
            headers.insert(
                AUTHORIZATION,
                bearer.map_err(|_| ChannelError::Token(what))?,
            );
        }
        Ok(Self {
            http: outside::client(&address, headers)?,
            address,
            quiet_until: Mutex::new(Instant::now()),
        })
    }

    /// Its address, with more parts in the path.
    pub fn address<const N: usize>(&self, parts: [&str; N]) -> Url {
        outside::under(&self.address, parts)
    }

    /// Waits as long as the last answer asked, and gives this one's.
    pub async fn call(
        &self,
        method: Method,
        to: Url,
        body: Option<&Value>,
    ) -> Result<Value, Refusal> {
        let mut quiet_until = self.quiet_until.lock().await;
        sleep_until(*quiet_until).await;
        let mut request = self.http.request(method, to);
        if let Some(body) = body {
            request = request.json(body);
        }
        // A webhook's address is its secret.
        let lost = |error: reqwest::Error| Refusal::passing(error.without_url().to_string());
        let response = request.send().await.map_err(lost)?;
        let (status, by_headers) = (response.status(), wait_of(response.headers(), Time::now()));
        let text = response.text().await.map_err(lost)?;
        if !status.is_success() {
            return Err(refusal(status, &text, by_headers, self.address.path()));
        }
        *quiet_until = Instant::now() + by_headers.unwrap_or_default();
        Ok(serde_json::from_str(&text).unwrap_or_default())
    }
}

fn refusal(status: StatusCode, text: &str, by_headers: Option<Duration>, path: &str) -> Refusal {
    let answer: Value = serde_json::from_str(text).unwrap_or_default();
    let otherwise = match status {
        StatusCode::TOO_MANY_REQUESTS => Some(UNNAMED_WAIT),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => {
            Some(REJECTED_WAIT)
        }
        _ => None,
    };
    let logged: String = text.chars().take(MAX_LOGGED_CHARS).collect();
    Refusal {
        reason: format!("{status} {}", framelab_report::printable(&logged)),
        wait: retry_after(&answer, path).or(by_headers).or(otherwise),
        status: Some(status),
    }
}

/// Discord counts seconds from version 8 of its API, and before that whole milliseconds, in the
/// header too. The address that people copy names no version and has had both, so there a large
/// whole number is taken for milliseconds. A wait that is too short is followed by longer ones.
fn retry_after(answer: &Value, path: &str) -> Option<Duration> {
    let version = path
        .split('/')
        .find_map(|part| part.strip_prefix('v')?.parse::<u32>().ok());
    let given = answer["retry_after"].as_f64()?;
    let is_millis = version.map_or(given >= 100.0 && given.fract() == 0.0, |it| it < 8);
    seconds(if is_millis { given / 1000.0 } else { given })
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
    fn a_limit_is_waited_out_in_the_unit_that_it_is_given_in() {
        let wait = |body: &str, header: Option<u64>, path| {
            let header = header.map(Duration::from_secs);
            refusal(StatusCode::TOO_MANY_REQUESTS, body, header, path)
                .wait
                .unwrap()
                .as_millis()
        };
        let (plain, v10) = ("/api/webhooks/1/x", "/api/v10/webhooks/1/x");
        assert_eq!(wait(r#"{"retry_after": 1857}"#, Some(1857), plain), 1857);
        assert_eq!(wait(r#"{"retry_after": 1.5}"#, Some(2), plain), 1500);
        assert_eq!(wait(r#"{"retry_after": 2}"#, None, plain), 2000);
        assert_eq!(wait(r#"{"retry_after": 300}"#, None, v10), 300_000);
        assert_eq!(wait("<html>banned</html>", Some(900), plain), 900_000);
        assert_eq!(
            wait(r#"{"message": "secondary rate limit"}"#, None, "/repos/a/b"),
            60_000
        );
    }

    #[test]
    fn the_whole_answer_is_logged_as_text() {
        let said = refusal(
            StatusCode::BAD_REQUEST,
            "{\"embeds\": [\"0\"]}\u{1b}",
            None,
            "",
        )
        .reason;
        assert!(
            said.starts_with("400 Bad Request {\"embeds\": [\"0\"]}") && !said.contains('\u{1b}')
        );
    }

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
