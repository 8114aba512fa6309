//! Calls on the lab's API, tried again while the fault may pass.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use framelab_model::LinkError;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, LOCATION, RETRY_AFTER};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(5);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A call is given up when no byte has moved for this long, or at most twice this long.
const STALL_TIMEOUT: Duration = Duration::from_secs(120);

/// An address or a token that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("{0:?} is not a lab's address; write one such as http://127.0.0.1:8420")]
    Address(String),
    #[error("the token is not one line of plain text")]
    Token,
    #[error("cannot set up an HTTP client")]
    Setup(#[source] reqwest::Error),
}

/// How one try at a call failed.
#[derive(Debug)]
pub(super) enum Fault {
    /// It may pass; the server may have said when.
    Passing(String, Option<Duration>),
    Lasting(LinkError),
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        Self::Passing(cause(&error), None)
    }
}

/// What lies at the bottom of an error.
pub(super) fn cause(mut error: &dyn Error) -> String {
    while let Some(deeper) = error.source() {
        error = deeper;
    }
    error.to_string()
}

/// Set whenever bytes move, so that a long transfer is told from a dead one.
#[derive(Debug, Clone, Default)]
pub(super) struct Activity {
    has_moved: Arc<AtomicBool>,
    has_advanced: Arc<AtomicBool>,
}

impl Activity {
    pub(super) fn record(&self) {
        self.has_moved.store(true, Ordering::Relaxed);
    }

    /// This try has got further than all before it, and the next goes on from there.
    pub(super) fn advance(&self) {
        self.has_advanced.store(true, Ordering::Relaxed);
    }

    async fn stopped(&self) {
        loop {
            tokio::time::sleep(STALL_TIMEOUT).await;
            if !self.has_moved.swap(false, Ordering::Relaxed) {
                return;
            }
        }
    }
}

/// The API of one lab, with one token. Every call that it makes must be safe to repeat.
#[derive(Debug, Clone)]
pub struct Client {
    http: reqwest::Client,
    site: Url,
    retry_timeout: Duration,
}

impl Client {
    /// `retry_timeout` is how long a failing call is tried again.
    pub fn new(
        server: &str,
        token: Option<&str>,
        retry_timeout: Duration,
    ) -> Result<Self, ClientError> {
        let site = Url::parse(&format!("{}/", server.trim().trim_end_matches('/')))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && url.query().is_none())
            .ok_or_else(|| ClientError::Address(server.to_owned()))?;
        let mut headers = HeaderMap::new();
        if let Some(token) = token {
            let value = HeaderValue::try_from(format!("Bearer {token}"));
            let mut value = value.map_err(|_| ClientError::Token)?;
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        let builder = http_builder(&site).default_headers(headers);
        Ok(Self {
            http: builder.build().map_err(ClientError::Setup)?,
            site,
            retry_timeout,
        })
    }

    /// The same, but it tries each call once.
    pub fn impatient(&self) -> Self {
        Self {
            retry_timeout: Duration::ZERO,
            ..self.clone()
        }
    }

    /// Reads JSON from a path under `/api/v1/`.
    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, String)],
    ) -> Result<T, LinkError> {
        self.json(|| self.request(Method::GET, path).query(query))
            .await
    }

    /// Sends JSON to a path under `/api/v1/`, and reads the JSON that comes back.
    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &(impl Serialize + Sync + ?Sized),
    ) -> Result<T, LinkError> {
        self.json(|| self.request(Method::POST, path).json(body))
            .await
    }

    async fn json<T: DeserializeOwned>(
        &self,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<T, LinkError> {
        let bytes = self
            .persist(|activity| {
                let sending = self.send(request());
                async move {
                    let mut response = sending.await?;
                    let mut bytes = Vec::new();
                    while let Some(chunk) = response.chunk().await? {
                        activity.record();
                        bytes.extend_from_slice(&chunk);
                    }
                    Ok(bytes)
                }
            })
            .await?;
        serde_json::from_slice(&bytes).map_err(|error| {
            let site = &self.site;
            LinkError::Failed(format!(
                "{site} does not answer as a lab of this version does: {error}"
            ))
        })
    }

    /// One try at a call that gives JSON.
    pub(super) async fn ask<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, Fault> {
        Ok(self.send(request).await?.json().await?)
    }

    pub(super) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let site = &self.site;
        self.http.request(method, format!("{site}api/v1/{path}"))
    }

    /// One try. Only a success comes back as a response.
    pub(super) async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        #[derive(Deserialize)]
        struct Problem {
            error: String,
        }
        let response = request.send().await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let header = |name| response.headers().get(name)?.to_str().ok();
        let pause = header(RETRY_AFTER).and_then(|seconds| seconds.parse().ok());
        let moved = header(LOCATION).map(str::to_owned);
        let said = response.json::<Problem>().await.ok().map(|it| it.error);
        let site = &self.site;
        Err(match (status, said, moved) {
            (StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS, said, _) => {
                let reason = said.unwrap_or_else(|| status.to_string());
                Fault::Passing(reason, pause.map(Duration::from_secs))
            }
            (_, said, _) if status.is_server_error() => {
                let reason = said.unwrap_or_else(|| status.to_string());
                Fault::Passing(reason, pause.map(Duration::from_secs))
            }
            (StatusCode::NOT_FOUND, Some(said), _) => Fault::Lasting(LinkError::NotFound(said)),
            (_, Some(said), _) => refused(format!("the lab refuses: {said}")),
            (_, None, Some(moved)) => refused(format!(
                "{site} redirects to {moved:?}; give the lab's own address"
            )),
            (_, None, None) => refused(format!(
                "{site} answers {status}, and not in the lab's words; check the address and any proxy"
            )),
        })
    }

    /// Tries until it works, the fault is a lasting one, or the retry timeout ends. That is counted
    /// from the first fault since a try last advanced, so a long transfer that breaks is tried again too.
    pub(super) async fn persist<T, Try>(
        &self,
        try_once: impl Fn(Activity) -> Try,
    ) -> Result<T, LinkError>
    where
        Try: Future<Output = Result<T, Fault>>,
    {
        let mut failing_since = None;
        let mut pause = FIRST_PAUSE;
        loop {
            let activity = Activity::default();
            let (reason, asked) = tokio::select! {
                ended = try_once(activity.clone()) => match ended {
                    Ok(value) => return Ok(value),
                    Err(Fault::Lasting(error)) => return Err(error),
                    Err(Fault::Passing(reason, asked)) => (reason, asked),
                },
                () = activity.stopped() => ("it does not answer".to_owned(), None),
            };
            let site = &self.site;
            let is_first = failing_since.is_none();
            if activity.has_advanced.load(Ordering::Relaxed) {
                (failing_since, pause) = (None, FIRST_PAUSE);
            }
            let waited = failing_since.get_or_insert_with(Instant::now).elapsed();
            let left = self.retry_timeout.saturating_sub(waited);
            if left.is_zero() {
                let message = format!("cannot use the lab at {site}: {reason}");
                return Err(LinkError::Failed(message));
            }
            if is_first {
                let seconds = self.retry_timeout.as_secs();
                tracing::warn!("the lab at {site}: {reason}; trying again for {seconds} s");
            }
            // Workers that lost the lab together must not all come back together.
            let spread = pause.mul_f64(0.5 + fastrand::f64() / 2.0);
            tokio::time::sleep(asked.unwrap_or(spread).max(spread).min(left)).await;
            pause = (pause * 2).min(MAX_PAUSE);
        }
    }
}

/// The settings of a client for one server. It follows no redirect.
pub(super) fn http_builder(site: &Url) -> reqwest::ClientBuilder {
    // It fails only where a provider is installed already.
    #[allow(deprecated, reason = "ring is the one provider that is built in")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("framelab/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .http1_only()
        .connect_timeout(CONNECT_TIMEOUT);
    if site.scheme() == "http" {
        // A machine with no certificate store can still speak plain HTTP.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(site) {
        builder = builder.no_proxy();
    }
    builder
}

fn refused(message: String) -> Fault {
    Fault::Lasting(LinkError::Refused(message))
}

fn is_loopback(site: &Url) -> bool {
    let host = site.host_str().unwrap_or("").trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
