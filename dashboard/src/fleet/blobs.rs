//! Blobs, streamed in and out. A transfer goes at its client's pace, so it holds none of the slots
//! that pages wait for.

use std::io::{self, ErrorKind, Seek, Write};
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json, RequestPartsExt};
use framelab_history::tokens::Role;
use framelab_model::{Blob, BlobKind, RunId};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;
use utoipa::IntoParams;

use super::grants::Grants;
use crate::web::{Allowed, Caller, Problem, STALL_TIMEOUT, Site, TURN_TIMEOUT, can};

const PICTURE_BYTES: u64 = 64 << 20;
const FILE_BYTES: u64 = 16 << 30;
const MAX_ASKED: usize = 10_000;
/// Each takes a thread and about a megabyte, at its client's pace.
const DOWNLOADS_AT_ONCE: usize = 48;
/// An upload waits in memory up to this size, and on the disk beyond it.
const SMALL_BYTES: usize = 64 << 10;
const LARGE_BYTES: u64 = 4 << 20;

/// Whose turn it is.
pub(super) struct Transfers {
    downloads: Arc<Semaphore>,
    /// For checking and storing a large upload, which takes long, or much memory.
    large: Arc<Semaphore>,
    /// For writing a part of an upload to the disk.
    writes: Semaphore,
}

impl Default for Transfers {
    fn default() -> Self {
        Self {
            downloads: Arc::new(Semaphore::new(DOWNLOADS_AT_ONCE)),
            large: Arc::new(Semaphore::new(2)),
            writes: Semaphore::new(8),
        }
    }
}

/// Proof that the caller may hand in results or push builds, and so may store their blobs.
pub(super) struct Uploader;

impl FromRequestParts<Site> for Uploader {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Site) -> Result<Self, Problem> {
        let caller = parts.extensions.get();
        if Allowed::<can::Build>::check(caller).is_err() {
            Allowed::<can::Work>::check(caller)?;
        }
        Ok(Self)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Purpose {
    /// The run that needs it. A worker's token must name one.
    #[param(value_type = Option<u32>)]
    run: Option<RunId>,
}

/// Proof that the caller may fetch the blob that the path names.
pub(super) struct Granted(pub Blob);

impl FromRequestParts<Site> for Granted {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Problem> {
        let Path(blob) = parts.extract().await.map_err(Problem::bad_request)?;
        let Query(Purpose { run }) = parts.extract().await.map_err(Problem::bad_request)?;
        let Extension(grants): Extension<Arc<Grants>> =
            parts.extract().await.map_err(Problem::internal)?;
        let caller = parts.extensions.get::<Caller>();
        // A reviewer fetches a result's build and game to reproduce it.
        if Allowed::<can::Review>::check(caller).is_err()
            && Allowed::<can::Work>::check(caller)?.role == Role::Worker
        {
            let unnamed = || Problem::forbidden("a worker must name the run that needs a blob");
            grants.check(site, run.ok_or_else(unnamed)?, blob).await?;
        }
        Ok(Self(blob))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Resumption {
    /// How many bytes to leave out. The header `framelab-from` repeats it.
    #[serde(default)]
    from: u64,
}

/// Refuses a blob of too many bytes.
pub(super) fn check_size(blob: Blob, bytes: u64) -> Result<(), Problem> {
    let most = match blob.kind {
        BlobKind::Picture => PICTURE_BYTES,
        BlobKind::File => FILE_BYTES,
    };
    match bytes > most {
        true => Err(Problem::too_large(format!(
            "the {blob} is over {} MiB",
            most >> 20
        ))),
        false => Ok(()),
    }
}

/// Which of these blobs the lab lacks, or holds damaged. At most 10,000 at a time.
#[utoipa::path(post, path = "/api/v1/blobs/missing", tag = "workers", security(("token" = [])),
    request_body = Vec<Blob>,
    responses((status = 200, description = "Those that should be uploaded.", body = Vec<Blob>)))]
pub(super) async fn missing(
    State(site): State<Site>,
    _: Uploader,
    Json(blobs): Json<Vec<Blob>>,
) -> Result<Json<Vec<Blob>>, Problem> {
    if blobs.len() > MAX_ASKED {
        return Err(Problem::too_large(format!(
            "ask about at most {MAX_ASKED} blobs at a time"
        )));
    }
    site.lab(move |lab| Ok(Json(lab.blobs().try_missing(&blobs)?)))
        .await
}

/// A blob's bytes: for a picture, a PNG file. It is for workers, CI and reviewers.
#[utoipa::path(get, path = "/api/v1/blobs/{kind}/{digest}", tag = "workers", security(("token" = [])),
    params(("kind" = BlobKind, Path), ("digest" = String, Path), Purpose, Resumption),
    responses((status = 200, description = "The blob.", content_type = "application/octet-stream")))]
pub(super) async fn download(
    State(site): State<Site>,
    Granted(blob): Granted,
    Extension(transfers): Extension<Arc<Transfers>>,
    Query(Resumption { from }): Query<Resumption>,
) -> Result<Response, Problem> {
    // Checked first, since damage that shows in mid-stream would look like a broken connection.
    let lab = site.lab(move |lab| {
        if !lab.blobs().try_missing(&[blob])?.is_empty() {
            lab.blobs().check(blob)?;
        }
        Ok(lab.clone())
    });
    let lab = lab.await?;
    let turn =
        tokio::time::timeout(TURN_TIMEOUT, transfers.downloads.clone().acquire_owned()).await;
    let turn = turn.map_err(|_| Problem::busy("downloads"))?;
    let (sender, mut receiver) = mpsc::channel(4);
    spawn_blocking(move || {
        let _turn = turn;
        let mut outlet = BodyWriter { sender, skip: from };
        if let Err(error) = lab.blobs().copy_to(blob, &mut outlet) {
            let _ = outlet.send(Err(io::Error::other(error)));
        }
    });
    let body = Body::from_stream(stream::poll_fn(move |context| receiver.poll_recv(context)));
    let resumed = [("framelab-from", from.to_string())];
    Ok(([(CONTENT_TYPE, "application/octet-stream")], resumed, body).into_response())
}

/// A response's body, for a thread that may block.
struct BodyWriter {
    sender: mpsc::Sender<io::Result<Bytes>>,
    /// How many more bytes the client has already.
    skip: u64,
}

impl BodyWriter {
    fn send(&self, chunk: io::Result<Bytes>) -> io::Result<()> {
        let sent = Handle::current().block_on(self.sender.send_timeout(chunk, STALL_TIMEOUT));
        sent.map_err(|_| ErrorKind::BrokenPipe.into())
    }
}

impl Write for BodyWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let skipped = self.skip.min(bytes.len() as u64);
        self.skip -= skipped;
        if let rest @ [_, ..] = &bytes[skipped as usize..] {
            self.send(Ok(Bytes::copy_from_slice(rest)))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Stores a blob, if it matches its digest: a PNG of up to 64 MiB, or a file of up to 16 GiB.
#[utoipa::path(put, path = "/api/v1/blobs/{kind}/{digest}", tag = "workers", security(("token" = [])),
    params(("kind" = BlobKind, Path), ("digest" = String, Path)),
    request_body(content_type = "application/octet-stream"),
    responses((status = 204, description = "Stored.")))]
pub(super) async fn upload(
    State(site): State<Site>,
    _: Uploader,
    Extension(transfers): Extension<Arc<Transfers>>,
    Path(blob): Path<Blob>,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode, Problem> {
    let declared = headers
        .get(CONTENT_LENGTH)
        .and_then(|it| it.to_str().ok()?.parse().ok());
    check_size(blob, declared.unwrap_or(0))?;
    let path = site.lab_dir().to_owned();
    let unwritten = |source| framelab_history::Error::Io {
        path: path.clone(),
        source,
    };
    let mut spool = tempfile::spooled_tempfile_in(SMALL_BYTES, &path);
    let (mut chunks, mut size) = (body.into_data_stream(), 0);
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|_| Problem::new(StatusCode::REQUEST_TIMEOUT, "the upload broke off"))?;
        size += chunk.len() as u64;
        check_size(blob, size)?;
        if size <= SMALL_BYTES as u64 {
            spool.write_all(&chunk).map_err(unwritten)?;
        } else {
            let _turn = transfers.writes.acquire().await;
            let written = spawn_blocking(move || spool.write_all(&chunk).map(|()| spool)).await;
            spool = written.map_err(Problem::internal)?.map_err(unwritten)?;
        }
    }
    spool.rewind().map_err(unwritten)?;
    let turn = match size > LARGE_BYTES {
        true => transfers.large.clone().acquire_owned().await.ok(),
        false => None,
    };
    site.lab(move |lab| {
        let _turn = turn;
        lab.blobs().put(blob, &mut spool)?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}
