//! Signing a browser in and out.

use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Form, Router};
use serde::Deserialize;
use serde_json::json;

use crate::web::{AskedFor, Page, Problem, Site, cookie, cross_site};

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route("/sign-in", get(follow_link).post(send_form))
        .route("/sign-out", post(sign_out))
}

#[derive(Deserialize)]
struct SignIn {
    token: Option<String>,
    /// The page to go on to, without the prefix.
    next: Option<String>,
}

async fn follow_link(
    State(site): State<Site>,
    page: Page,
    Query(request): Query<SignIn>,
) -> Result<Response, Problem> {
    sign_in(&site, &page, request).await
}

async fn send_form(
    State(site): State<Site>,
    page: Page,
    headers: HeaderMap,
    Form(request): Form<SignIn>,
) -> Result<Response, Problem> {
    cross_site(&site, &headers)?;
    sign_in(&site, &page, request).await
}

async fn sign_in(site: &Site, page: &Page, request: SignIn) -> Result<Response, Problem> {
    let next = own_page(request.next.as_deref());
    let Some(secret) = request.token.map(|secret| secret.trim().to_owned()) else {
        let form = page.render("sign-in.html", &json!({ "next": next }))?;
        return Ok(form.into_response());
    };
    let cookie = cookie::sign_in(site, &secret);
    match site
        .lab(move |lab| Ok(lab.access().token_for(&secret)?))
        .await?
    {
        Some(_) => Ok((cookie, Redirect::to(&site.url(next))).into_response()),
        None => {
            let refusal =
                Problem::unauthorized("that token is unknown to this lab, or has been revoked");
            Ok((Extension(AskedFor(next.to_owned())), refusal).into_response())
        }
    }
}

/// The page to go on to: the one that was asked for if it is ours, or else the first.
pub(crate) fn own_page(path: Option<&str>) -> &str {
    path.filter(|path| is_ours(path)).unwrap_or("/")
}

/// Whether a path stays on this site. Browsers take `//host` and `/\host` for other sites.
fn is_ours(path: &str) -> bool {
    let is_plain = path.bytes().all(|b| b.is_ascii_graphic() && b != b'\\');
    is_plain && path.starts_with('/') && !path.starts_with("//") && !path.starts_with("/sign-")
}

async fn sign_out(State(site): State<Site>, headers: HeaderMap) -> Result<Response, Problem> {
    cross_site(&site, &headers)?;
    if let Some(secret) = cookie::secret(&site, &headers) {
        site.lab(move |lab| Ok(lab.access().sign_out(&secret)?))
            .await?;
    }
    let cookie = cookie::sign_out(&site);
    Ok((cookie, Redirect::to(&site.url("/"))).into_response())
}
