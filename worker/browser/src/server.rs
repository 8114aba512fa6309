//! The only thing that the page can reach. The browser takes it for a proxy, so the page's address is
//! the same in every play, whatever the port.

use std::io;
use std::sync::LazyLock;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use framelab_preload::protocol::MAX_PAYLOAD_BYTES;
use regex::bytes::{Captures, Regex};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tower_http::services::ServeDir;

use crate::Page;

pub const ORIGIN: &str = "http://localhost";
/// Where the lab's own script in the page posts to.
pub const ENDPOINT: &str = "/.framelab";

/// What the script has posted, and where its answer goes.
pub type Posted = (Bytes, oneshot::Sender<bool>);

/// Gives its port.
pub async fn start(page: &Page) -> io::Result<(u16, mpsc::Receiver<Posted>)> {
    let (sender, posts) = mpsc::channel(1);
    let router = Router::new()
        .route(
            ENDPOINT,
            post(take_post).layer(DefaultBodyLimit::max(MAX_PAYLOAD_BYTES as usize)),
        )
        .nest_service("/game", ServeDir::new(&page.game))
        .fallback_service(ServeDir::new(&page.build))
        .layer(middleware::from_fn(serve))
        .with_state(sender);
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let port = listener.local_addr()?.port();
    let listener =
        axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok((port, posts))
}

async fn take_post(State(session): State<mpsc::Sender<Posted>>, body: Bytes) -> StatusCode {
    let (answer, answered) = oneshot::channel();
    let _ = session.send((body, answer)).await;
    if answered.await == Ok(true) {
        StatusCode::CREATED
    } else {
        StatusCode::NO_CONTENT
    }
}

async fn serve(request: Request, next: Next) -> Response {
    if request.uri().scheme_str() != Some("http")
        || request.uri().authority().is_none_or(|it| it != "localhost")
    {
        return StatusCode::FORBIDDEN.into_response();
    }
    let is_run = matches!(
        request
            .headers()
            .get("sec-fetch-dest")
            .map(HeaderValue::as_bytes),
        Some(b"script" | b"worker" | b"document" | b"iframe")
    );
    let (mut head, mut body) = next.run(request).await.into_parts();
    if is_run && head.status == StatusCode::OK {
        let Ok(bytes) = axum::body::to_bytes(body, usize::MAX).await else {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        };
        head.headers.remove(header::CONTENT_LENGTH);
        body = Body::from(with_held_imports(&bytes));
    }
    // A file's date is this machine's. The last two let the page use shared memory.
    head.headers.remove(header::LAST_MODIFIED);
    for (name, value) in [
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-embedder-policy", "credentialless"),
    ] {
        head.headers.insert(name, HeaderValue::from_static(value));
    }
    Response::from_parts(head, body)
}

/// The page's script cannot see an `import()` unless it is told. A method of that name is left alone.
fn with_held_imports(source: &[u8]) -> Vec<u8> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)([.#$]?)\bimport\(([\w\s,]*\)\s*\{)?").expect("a valid pattern")
    });
    let held = |found: &Captures| match found[1].is_empty() && found.get(2).is_none() {
        true => b"__framelabImport((a,b)=>import(a,b))(".to_vec(),
        false => found[0].to_vec(),
    };
    IMPORT.replace_all(source, held).into_owned()
}
