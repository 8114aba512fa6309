//! A lab on another machine: the HTTP client, and the cache that keeps a second run from moving
//! what the first one did. [`Cache`] and [`push`] work through any [`LabLink`], a local one too.
//!
//! [`LabLink`]: framelab_model::LabLink

mod api;
mod bucket;
mod cache;
mod cached;
mod client;
mod link;
pub mod push;
mod transfer;
mod trim;

use std::io;
use std::path::{Path, PathBuf};

use framelab_frames::{MAX_FILE_BYTES, identify};
use framelab_model::{BadPath, Blob, BlobKind, Digest, LinkError};
use sha2::{Digest as _, Sha256};

pub use cache::{Cache, Checkout};
pub use client::{Client, ClientError};
pub use link::{RemoteLab, Traffic};

/// How many files are on their way at once.
const PARALLEL_TRANSFERS: usize = 8;

/// Why files could not be brought from the lab, or to it.
#[derive(Debug, thiserror::Error)]
pub enum TransferError {
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error("cannot use {}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("{0} is not a list of files")]
    NotATree(Digest),
    #[error(transparent)]
    BadPath(#[from] BadPath),
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> TransferError {
    move |source| TransferError::File {
        path: path.to_owned(),
        source,
    }
}

/// Whether a file is that blob. It reads the whole file.
fn is_blob(blob: Blob, path: &Path) -> io::Result<bool> {
    let mut file = std::fs::File::open(path)?;
    if blob.kind == BlobKind::Picture {
        let fits = file.metadata()?.len() <= MAX_FILE_BYTES;
        return Ok(fits && identify(&std::fs::read(path)?) == Ok(blob.digest));
    }
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match io::Read::read(&mut file, &mut buffer)? {
            0 => return Ok(Digest::from(hasher) == blob.digest),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// Runs file work off the runtime's own threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down, and is about to drop this task too.
        Err(_) => std::future::pending().await,
    }
}
