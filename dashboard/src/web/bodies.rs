//! A bound on the bodies of requests that are in memory at once.

use std::sync::Arc;
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::Semaphore;

use super::{Caller, Problem};

/// A client that moves no byte for this long is taken to be frozen.
pub(crate) const STALL_TIMEOUT: Duration = Duration::from_secs(120);
/// A request that has waited this long for its turn is told to try again.
pub(crate) const TURN_TIMEOUT: Duration = Duration::from_millis(500);
/// A body up to this size waits for nothing.
const SMALL_BYTES: u64 = 64 << 10;

/// Those with a token have room of their own, which no stranger can take.
pub(crate) struct Bodies {
    known: Room,
    strangers: Room,
}

struct Room {
    free: Semaphore,
    bytes: u32,
}

impl Default for Bodies {
    fn default() -> Self {
        let room = |bytes| Room {
            free: Semaphore::new(bytes as usize),
            bytes,
        };
        Self {
            known: room(48 << 20),
            strangers: room(16 << 20),
        }
    }
}

pub(crate) async fn limit_bodies(
    State(bodies): State<Arc<Bodies>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let length = request.body().size_hint().upper().unwrap_or(u64::MAX);
    let is_blob =
        request.method() == Method::PUT && request.uri().path().starts_with("/api/v1/blobs/");
    if length <= SMALL_BYTES || is_blob {
        return Ok(next.run(request).await);
    }
    let room = match request.extensions().get::<Caller>() {
        Some(_) => &bodies.known,
        None => &bodies.strangers,
    };
    let wanted = room.free.acquire_many(length.min(room.bytes.into()) as u32);
    let _held = tokio::time::timeout(TURN_TIMEOUT, wanted)
        .await
        .map_err(|_| Problem::busy("large requests"))?;
    Ok(next.run(request).await)
}
