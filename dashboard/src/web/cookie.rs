//! The cookie that keeps a browser signed in.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::http::header::COOKIE;
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};

use super::Site;

const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);

pub(crate) fn sign_in(site: &Site, secret: &str) -> CookieJar {
    set(site, secret, LIFETIME)
}

pub(crate) fn sign_out(site: &Site) -> CookieJar {
    set(site, "", Duration::ZERO)
}

fn set(site: &Site, secret: &str, lifetime: Duration) -> CookieJar {
    let cookie = Cookie::build((site.cookie_name(), secret))
        .path(site.settings().prefix.root())
        .max_age(lifetime.try_into().expect("a lifetime of some days"))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(site.origin().is_https());
    CookieJar::new().add(cookie.build().into_owned())
}

/// The token in a request's cookie.
pub(super) fn secret(site: &Site, headers: &HeaderMap) -> Option<String> {
    // `CookieJar` would drop the whole header if another site on this host had set a cookie that
    // is not ASCII.
    let lines = headers.get_all(COOKIE).iter();
    lines
        .flat_map(|line| Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())))
        .flatten()
        .find(|cookie| cookie.name() == site.cookie_name())
        .map(|cookie| cookie.value().to_owned())
}
