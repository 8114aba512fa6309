//! [`LabLink`] over HTTP.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use framelab_model::{
    Attachments, Blob, BlobKind, CaseKey, CaseResult, CompactShard, Digest, Frame, LabLink,
    LinkError, Receipt, Reply, RunId, Shard, Submission, WantedAttachments,
};
use futures_util::TryStreamExt;
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, Method};
use tokio::fs::File;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

use super::client::{Activity, Client, Fault};
use super::{blocking, is_blob};

/// Blobs in one question.
const BATCH: usize = 5000;
/// Downloads of one blob that may arrive whole and wrong, before the lab's copy is blamed.
const MAX_BAD_DOWNLOADS: u32 = 3;
const CHUNK: usize = 1 << 16;

/// What has crossed a link.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Traffic {
    pub fetched_bytes: u64,
    pub sent_bytes: u64,
    /// Cases that were run and handed in.
    pub cases: u32,
}

/// A lab that is reached over HTTP.
#[derive(Debug)]
pub struct RemoteLab {
    client: Client,
    /// The run whose shard was last asked for, or 0. A worker may fetch only what that run needs.
    run: AtomicU32,
    fetched: AtomicU64,
    sent: AtomicU64,
    cases: AtomicU32,
}

impl RemoteLab {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            run: AtomicU32::new(0),
            fetched: AtomicU64::new(0),
            sent: AtomicU64::new(0),
            cases: AtomicU32::new(0),
        }
    }

    /// For the calls that are not a worker's.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn traffic(&self) -> Traffic {
        Traffic {
            fetched_bytes: self.fetched.load(Relaxed),
            sent_bytes: self.sent.load(Relaxed),
            cases: self.cases.load(Relaxed),
        }
    }

    /// All the cases of a run or of one of its shards, with a result or without.
    pub async fn whole_shard(&self, run: RunId, number: Option<u32>) -> Result<Shard, LinkError> {
        Ok(self.get_shard(run, number, ("whole", true)).await?.shard)
    }

    async fn get_shard(
        &self,
        run: RunId,
        number: Option<u32>,
        (form, is_wanted): (&str, bool),
    ) -> Result<CompactShard, LinkError> {
        self.run.store(run.0, Relaxed);
        let mut query = vec![(form, is_wanted.to_string())];
        query.extend(number.map(|number| ("number", number.to_string())));
        self.client.get(&format!("runs/{run}/shard"), &query).await
    }

    async fn download(&self, blob: Blob, to: &Path, activity: Activity) -> Result<(), Fault> {
        let mut request = self.client.request(Method::GET, &path_of(blob));
        if let run @ 1.. = self.run.load(Relaxed) {
            request = request.query(&[("run", run)]);
        }
        let mut response = self.client.send(request).await?;
        let mut file = File::create(to).await.map_err(local(to))?;
        while let Some(chunk) = response.chunk().await? {
            activity.record();
            self.fetched.fetch_add(chunk.len() as u64, Relaxed);
            file.write_all(&chunk).await.map_err(local(to))?;
        }
        file.flush().await.map_err(local(to))
    }

    async fn fetch_checked(&self, blob: Blob, to: &Path) -> Result<(), LinkError> {
        for _ in 0..MAX_BAD_DOWNLOADS {
            let client = &self.client;
            client.persist(|it| self.download(blob, to, it)).await?;
            let path = to.to_owned();
            if blocking(move || is_blob(blob, &path))
                .await
                .unwrap_or(false)
            {
                return Ok(());
            }
        }
        Err(LinkError::NotFound(format!(
            "what the lab sends for {blob} does not match that digest"
        )))
    }

    async fn send_file(&self, blob: Blob, from: &Path, activity: Activity) -> Result<(), Fault> {
        let file = File::open(from).await.map_err(local(from))?;
        let size = file.metadata().await.map_err(local(from))?.len();
        let chunks =
            ReaderStream::with_capacity(file, CHUNK).inspect_ok(move |_| activity.record());
        let request = self.client.request(Method::PUT, &path_of(blob));
        let request = request.header(CONTENT_LENGTH, size);
        let request = request.body(Body::wrap_stream(chunks));
        self.client.send(request).await?;
        self.sent.fetch_add(size, Relaxed);
        Ok(())
    }
}

fn path_of(blob: Blob) -> String {
    match blob.kind {
        BlobKind::Picture => format!("blobs/picture/{}", blob.digest),
        BlobKind::File => format!("blobs/file/{}", blob.digest),
    }
}

fn local(path: &Path) -> impl FnOnce(io::Error) -> Fault {
    move |error| Fault::Lasting(LinkError::Failed(format!("{}: {error}", path.display())))
}

impl LabLink for RemoteLab {
    fn shard(&self, run: RunId, number: Option<u32>) -> Reply<'_, Shard> {
        Box::pin(async move { Ok(self.get_shard(run, number, ("compact", false)).await?.shard) })
    }

    fn compact_shard(&self, run: RunId, number: Option<u32>) -> Reply<'_, CompactShard> {
        Box::pin(self.get_shard(run, number, ("compact", true)))
    }

    fn pictures(&self, run: RunId, track: Digest) -> Reply<'_, Vec<Frame>> {
        Box::pin(async move {
            self.client
                .get(&format!("runs/{run}/tracks/{track}"), &[])
                .await
        })
    }

    fn fetch<'a>(&'a self, blob: Blob, to: &'a Path) -> Reply<'a, ()> {
        Box::pin(async move {
            let fetched = self.fetch_checked(blob, to).await;
            if fetched.is_err() {
                let _ = tokio::fs::remove_file(to).await;
            }
            fetched
        })
    }

    fn missing<'a>(&'a self, blobs: &'a [Blob]) -> Reply<'a, Vec<Blob>> {
        Box::pin(async move {
            let mut missing = Vec::new();
            for batch in blobs.chunks(BATCH) {
                let found: Vec<Blob> = self.client.post("blobs/missing", batch).await?;
                missing.extend(found);
            }
            Ok(missing)
        })
    }

    fn upload<'a>(&'a self, blob: Blob, from: &'a Path) -> Reply<'a, ()> {
        let try_once = move |activity| self.send_file(blob, from, activity);
        Box::pin(self.client.persist(try_once))
    }

    fn hand_in<'a>(&'a self, result: &'a CaseResult) -> Reply<'a, Receipt> {
        Box::pin(async move { self.submit(&result.clone().into()).await })
    }

    fn wanted(&self, run: RunId, key: &CaseKey, attempt: u32) -> Reply<'_, WantedAttachments> {
        let query = [
            ("target", key.target.clone()),
            ("case", key.case.clone()),
            ("attempt", attempt.to_string()),
        ];
        Box::pin(async move { self.client.get(&format!("runs/{run}/wanted"), &query).await })
    }

    fn attach<'a>(&'a self, attachments: &'a Attachments) -> Reply<'a, ()> {
        Box::pin(self.client.post("attachments", attachments))
    }

    fn submit<'a>(&'a self, submission: &'a Submission) -> Reply<'a, Receipt> {
        Box::pin(async move {
            let receipt = self.client.post("results", submission).await?;
            let result = &submission.result;
            if result.attempt == 1 && result.raw_log.is_none() && result.output.outcome.ran() {
                self.cases.fetch_add(1, Relaxed);
            }
            Ok(receipt)
        })
    }
}
