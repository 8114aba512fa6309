//! Calling services outside the lab.

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Client, Url};

use crate::fleet::ChannelError;

const CALL_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) fn address(what: &'static str, text: &str) -> Result<Url, ChannelError> {
    let address = Url::parse(text.trim()).ok();
    let address = address.filter(|it| matches!(it.scheme(), "http" | "https"));
    address.ok_or(ChannelError::Address(what))
}

/// An address with more parts in its path, each of which stays one part whatever it holds.
pub(crate) fn under<'a>(base: &Url, parts: impl IntoIterator<Item = &'a str>) -> Url {
    let mut address = base.clone();
    if let Ok(mut path) = address.path_segments_mut() {
        path.pop_if_empty().extend(parts);
    }
    address
}

pub(crate) fn client(address: &Url, headers: HeaderMap) -> Result<Client, ChannelError> {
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
    http.build().map_err(ChannelError::Setup)
}
