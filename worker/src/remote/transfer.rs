//! A file's bytes on their way, to or from the lab's server or its bucket.

use std::io::{self, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use framelab_model::{Blob, BlobKind, LinkError};
use futures_util::TryStreamExt;
use reqwest::{Body, Response};
use tokio::fs::File;
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tokio_util::io::ReaderStream;

use super::client::{Activity, Fault};

const CHUNK: usize = 1 << 16;

/// A download that outlasts its tries.
pub(super) struct Download<'a> {
    to: &'a Path,
    /// Counts the bytes that a link has fetched.
    fetched: &'a AtomicU64,
    written: AtomicU64,
    furthest: AtomicU64,
}

impl<'a> Download<'a> {
    pub fn new(to: &'a Path, fetched: &'a AtomicU64) -> Self {
        Self {
            to,
            fetched,
            written: AtomicU64::new(0),
            furthest: AtomicU64::new(0),
        }
    }

    /// How many bytes the next try need not ask for.
    pub fn written(&self) -> u64 {
        self.written.load(Relaxed)
    }

    /// Writes an answer's body: after what is there if it `resumes`, and otherwise in its place.
    pub async fn receive(
        &self,
        mut response: Response,
        resumes: bool,
        activity: &Activity,
    ) -> Result<(), Fault> {
        let mut at = if resumes { self.written() } else { 0 };
        self.written.store(at, Relaxed);
        let mut options = File::options();
        let opened = options
            .write(true)
            .create(true)
            .truncate(at == 0)
            .open(self.to);
        let mut file = opened.await.map_err(local(self.to))?;
        file.seek(SeekFrom::Start(at))
            .await
            .map_err(local(self.to))?;
        while let Some(chunk) = response.chunk().await? {
            activity.record();
            self.fetched.fetch_add(chunk.len() as u64, Relaxed);
            file.write_all(&chunk).await.map_err(local(self.to))?;
            file.flush().await.map_err(local(self.to))?;
            at += chunk.len() as u64;
            self.written.store(at, Relaxed);
            if self.furthest.fetch_max(at, Relaxed) < at {
                activity.advance();
            }
        }
        Ok(())
    }
}

/// A file as a request's body, and its size.
pub(super) async fn body_of(path: &Path, activity: Activity) -> Result<(Body, u64), Fault> {
    let file = File::open(path).await.map_err(local(path))?;
    let size = file.metadata().await.map_err(local(path))?.len();
    let chunks = ReaderStream::with_capacity(file, CHUNK).inspect_ok(move |_| activity.record());
    Ok((Body::wrap_stream(chunks), size))
}

/// A blob's part of an address.
pub(super) fn path_of(blob: Blob) -> String {
    match blob.kind {
        BlobKind::Picture => format!("picture/{}", blob.digest),
        BlobKind::File => format!("file/{}", blob.digest),
    }
}

fn local(path: &Path) -> impl FnOnce(io::Error) -> Fault {
    move |error| Fault::Lasting(unusable(path)(error))
}

pub(super) fn unusable(path: &Path) -> impl FnOnce(io::Error) -> LinkError {
    move |error| LinkError::Failed(format!("{}: {error}", path.display()))
}
