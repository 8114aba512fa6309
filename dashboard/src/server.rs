//! The sections put together, and the socket that they are served on.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, Uri};
use axum::middleware::{from_fn_with_state, map_request_with_state, map_response_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use framelab_history::Lab;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;

use crate::metrics::RequestMetrics;
use crate::web::{self, Problem, Section, Settings, Site, files, links};
use crate::{
    browse, connections, detection, diagnose, fleet, github, imagediff, monitor, openapi, session,
};

/// The largest body of a route that sets no limit of its own.
const BODY_BYTES: usize = 1 << 20;

/// How long requests under way may take to finish once the server is told to stop.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

/// Why the site could not be served.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot listen on {address}")]
    Listen { address: String, source: io::Error },
    #[error("a template is faulty")]
    Template(#[from] tera::Error),
    #[error("the server failed")]
    Io(#[from] io::Error),
}

/// The site, listening but not yet answering.
pub struct Server {
    listener: TcpListener,
    site: Site,
}

impl Server {
    /// Listens on `HOST:PORT`. Port 0 takes any free port.
    pub async fn bind(lab: Lab, address: &str, settings: Settings) -> Result<Self, ServeError> {
        let listener = TcpListener::bind(address).await;
        let listener = listener.map_err(|source| ServeError::Listen {
            address: address.to_owned(),
            source,
        })?;
        let mut local = listener.local_addr()?;
        if local.ip().is_unspecified() {
            local.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let origin = match settings.origin.clone() {
            Some(origin) => origin,
            None => format!("http://{local}")
                .parse()
                .map_err(io::Error::other)?,
        };
        let site = Site::new(lab, settings, origin)?;
        Ok(Self { listener, site })
    }

    /// The address that it listens on.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// The address of the first page, as people reach it.
    pub fn url(&self) -> String {
        self.site.public_url("/")
    }

    /// The link that signs a browser in with a token.
    pub fn sign_in_link(&self, secret: &str) -> String {
        self.site
            .public_url(&links::with("/sign-in", "token", secret))
    }

    /// Answers requests until `stop` is cancelled.
    pub async fn run(self, stop: CancellationToken) -> Result<(), ServeError> {
        let serving = connections::serve(self.listener, app(self.site), stop.clone());
        let timed_out = async {
            stop.cancelled().await;
            tokio::time::sleep(SHUTDOWN_TIMEOUT).await;
        };
        tokio::select! {
            () = serving => Ok(()),
            () = timed_out => Ok(()),
        }
    }
}

fn app(site: Site) -> Router {
    let metrics = Arc::new(RequestMetrics::default());
    let sections = [
        monitor::section(metrics.clone()),
        browse::section(),
        detection::section(),
        diagnose::section(),
        fleet::section(),
        imagediff::section(),
    ];
    let all = sections
        .into_iter()
        .fold(Section::default(), Section::merge);
    let (for_readers, readers_api) = all.routes.split_for_parts();
    let (for_workers, workers_api) = all.worker_routes.split_for_parts();
    let (health, health_api) = monitor::health_routes().split_for_parts();
    let api = readers_api.merge_from(workers_api).merge_from(health_api);
    let for_readers = for_readers
        .merge(openapi::routes(&site, api))
        .layer(from_fn_with_state(site.clone(), web::limit_readers));
    let for_workers = for_workers.layer(from_fn_with_state(site.clone(), web::require_token));
    let routes = session::routes()
        .merge(github::routes())
        .merge(health)
        .route("/assets/{version}/{*name}", get(asset))
        .merge(for_readers)
        .merge(for_workers)
        .fallback(unknown)
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(RequestBodyTimeoutLayer::new(web::STALL_TIMEOUT))
        .layer(CatchPanicLayer::new())
        .layer(from_fn_with_state(
            Arc::new(web::Bodies::default()),
            web::limit_bodies,
        ))
        .layer(from_fn_with_state(site.clone(), web::present_problems))
        .layer(from_fn_with_state(site.clone(), web::identify))
        .layer(from_fn_with_state(metrics, monitor::observe))
        .with_state(site.clone());
    // A router's layers run after routing, so the prefix comes off in one that stands outside.
    Router::new()
        .fallback_service(routes)
        .layer(map_request_with_state(site.clone(), strip_prefix))
        .layer(map_response_with_state(site, add_policies))
}

/// Some proxies take the prefix off and some leave it on; both work.
async fn strip_prefix(State(site): State<Site>, mut request: Request) -> Request {
    if let Some(uri) = site.settings().prefix.strip(request.uri()) {
        *request.uri_mut() = uri;
    }
    request
}

async fn add_policies(State(site): State<Site>, mut response: Response) -> Response {
    let mut policy = "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; style-src-attr 'unsafe-inline'; \
                      base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
        .to_owned();
    for origin in &site.settings().embed_in {
        policy.extend([" ", origin.as_str()]);
    }
    let headers = response.headers_mut();
    if let Ok(policy) = HeaderValue::try_from(policy) {
        headers.insert(CONTENT_SECURITY_POLICY, policy);
    }
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    // A page from the cache would show decisions as they were.
    let fresh = HeaderValue::from_static("no-store");
    headers.entry(CACHE_CONTROL).or_insert(fresh);
    response
}

async fn asset(Path((version, name)): Path<(String, String)>) -> Result<Response, Problem> {
    let (media_type, bytes) =
        files::asset(&name).ok_or_else(|| Problem::not_found(format!("no asset {name:?}")))?;
    let is_cacheable = version == *files::ASSETS_VERSION && files::live_source().is_none();
    let cache = if is_cacheable {
        "public, max-age=31536000, immutable"
    } else {
        "no-store"
    };
    Ok(([(CONTENT_TYPE, media_type), (CACHE_CONTROL, cache)], bytes).into_response())
}

async fn unknown(uri: Uri) -> Problem {
    Problem::not_found(format!("there is nothing at {}", uri.path()))
}
