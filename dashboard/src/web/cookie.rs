//! The cookie that keeps a browser signed in.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::http::header::COOKIE;
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};

use super::Site;

const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);
/// That of GitHub's code.
const GITHUB_LIFETIME: Duration = Duration::from_secs(600);

pub(crate) fn sign_in(site: &Site, secret: &str) -> CookieJar {
    set(site, site.cookie_name(), secret, LIFETIME)
}

pub(crate) fn sign_out(site: &Site) -> CookieJar {
    set(site, site.cookie_name(), "", Duration::ZERO)
}

/// Keeps something while the browser is away.
pub(crate) fn leave_for_github(site: &Site, kept: &str) -> CookieJar {
    set(site, &github_name(site), kept, GITHUB_LIFETIME)
}

pub(crate) fn kept_for_github(site: &Site, headers: &HeaderMap) -> Option<String> {
    get(&github_name(site), headers)
}

fn github_name(site: &Site) -> String {
    format!("{}-github", site.cookie_name())
}

fn set(site: &Site, name: &str, secret: &str, lifetime: Duration) -> CookieJar {
    let cookie = Cookie::build((name, secret))
        .path(site.settings().prefix.root())
        .max_age(lifetime.try_into().expect("a lifetime of some days"))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(site.origin().is_https());
    CookieJar::new().add(cookie.build().into_owned())
}

/// The token in a request's cookie.
pub(crate) fn secret(site: &Site, headers: &HeaderMap) -> Option<String> {
    get(site.cookie_name(), headers)
}

fn get(name: &str, headers: &HeaderMap) -> Option<String> {
    // `CookieJar` would drop the whole header if another site on this host had set a cookie that
    // is not ASCII.
    let lines = headers.get_all(COOKIE).iter();
    lines
        .flat_map(|line| Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())))
        .flatten()
        .find(|cookie| cookie.name() == name)
        .map(|cookie| cookie.value().to_owned())
}
