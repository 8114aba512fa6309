//! The checks that a request passes before its handler.

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::middleware::Next;
use axum::response::Response;

use super::site::MAY_WRITE;
use super::{Allowed, Caller, Problem, Site, can, cookie};

/// Why the credentials that came with a request do not count. It is kept in the request's
/// extensions, so that the refusal can be shown as any other is.
#[derive(Clone)]
struct Refusal(Problem);

/// Finds the caller from a bearer token or the session cookie.
pub(crate) async fn identify(
    State(site): State<Site>,
    mut request: Request,
    next: Next,
) -> Response {
    match caller(&site, request.headers()).await {
        Ok(Some(caller)) => {
            tracing::Span::current().record("token", &caller.name);
            request.extensions_mut().insert(caller);
        }
        Ok(None) => {}
        Err(problem) => drop(request.extensions_mut().insert(Refusal(problem))),
    }
    let may_write = !request.method().is_safe();
    MAY_WRITE.scope(may_write, next.run(request)).await
}

async fn caller(site: &Site, headers: &HeaderMap) -> Result<Option<Caller>, Problem> {
    let bearer = bearer(headers);
    let secret = bearer.map(str::to_owned);
    let Some(secret) = secret.or_else(|| cookie::secret(site, headers)) else {
        return Ok(None);
    };
    let token = match site.remembered_token(&secret) {
        None => {
            site.lab(move |lab| Ok(lab.access().token_for(&secret)?))
                .await?
        }
        remembered => remembered,
    };
    match token {
        Some(token) => Ok(Some(Caller {
            name: token.name,
            role: token.role,
        })),
        None if bearer.is_some() => Err(Problem::unauthorized(
            "the token is unknown to this lab, or has been revoked",
        )),
        // A stale cookie only means that its browser is signed out.
        None => Ok(None),
    }
}

/// Other schemes are left alone: a proxy in front may have a password of its own.
fn bearer(headers: &HeaderMap) -> Option<&str> {
    let value = headers.get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, secret) = value.split_once(' ').unwrap_or((value, ""));
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

/// Refuses a browser's write unless the browser vouches that one of our own pages sent it.
pub(crate) fn cross_site(site: &Site, headers: &HeaderMap) -> Result<(), Problem> {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let ours = match (header("sec-fetch-site"), header(ORIGIN.as_str())) {
        (Some(relation), _) => relation == "same-origin",
        // Browsers send `Sec-Fetch-Site` only to HTTPS and to localhost.
        (None, Some(origin)) => {
            let host = origin.split_once("://").map(|(_, host)| host);
            origin == site.origin().as_str() || (host.is_some() && host == header(HOST.as_str()))
        }
        (None, None) => false,
    };
    if ours {
        return Ok(());
    }
    Err(Problem::forbidden(
        "this form did not come from the lab's own pages; behind a proxy, start the server \
         with --public-url",
    ))
}

/// The caller, where the request is one that needs to have one.
fn needed_caller<'a>(site: &Site, request: &'a Request) -> Result<&'a Caller, Problem> {
    let caller = request.extensions().get().ok_or_else(|| {
        Problem::unauthorized("this needs a token: sign in, or send `Authorization: Bearer TOKEN`")
    })?;
    if !request.method().is_safe() && bearer(request.headers()).is_none() {
        cross_site(site, request.headers())?;
    }
    Ok(caller)
}

fn refusal(request: &Request) -> Result<(), Problem> {
    match request.extensions().get() {
        Some(Refusal(problem)) => Err(problem.clone()),
        None => Ok(()),
    }
}

/// Guards ordinary routes: a write needs a token, and on a private site so does a read.
pub(crate) async fn limit_readers(
    State(site): State<Site>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    refusal(&request)?;
    if site.settings().private {
        Allowed::<can::Read>::check(request.extensions().get())?;
    }
    if !request.method().is_safe() {
        needed_caller(&site, &request)?;
    }
    Ok(next.run(request).await)
}

/// Guards the workers' routes, which always need a token.
pub(crate) async fn require_token(
    State(site): State<Site>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    refusal(&request)?;
    needed_caller(&site, &request)?;
    Ok(next.run(request).await)
}
