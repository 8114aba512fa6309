//! [`LabLink`] over HTTP.

use std::path::Path;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use framelab_model::{
    Attachments, Blob, CaseKey, CaseResult, CompactShard, Digest, Frame, LabLink, LinkError,
    Receipt, Reply, RunId, Shard, Submission, WantedAttachments,
};
use reqwest::Method;
use reqwest::header::CONTENT_LENGTH;
use tokio::sync::OnceCell;

use super::bucket::Bucket;
use super::client::{Activity, Client, Fault};
use super::transfer::{Download, body_of, path_of};
use super::{blocking, is_blob};

/// Blobs in one question.
const BATCH: usize = 5000;
/// Downloads of one blob that may arrive whole and wrong, before the lab's copy is blamed.
const MAX_BAD_DOWNLOADS: u32 = 3;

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
    bucket: OnceCell<Option<Bucket>>,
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
            bucket: OnceCell::new(),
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

    /// The lab's bucket, if it has one that works from here.
    async fn bucket(&self) -> Result<Option<&Bucket>, LinkError> {
        let bucket = self
            .bucket
            .get_or_try_init(|| Bucket::of(&self.client))
            .await?;
        Ok(bucket.as_ref().filter(|it| it.is_usable()))
    }

    async fn download(
        &self,
        blob: Blob,
        query: &[(&str, String)],
        download: &Download<'_>,
        activity: Activity,
    ) -> Result<(), Fault> {
        let path = format!("blobs/{}", path_of(blob));
        let mut request = self.client.request(Method::GET, &path).query(query);
        if let from @ 1.. = download.written() {
            request = request.query(&[("from", from)]);
        }
        let response = self.client.send(request).await?;
        // An older server starts again.
        let resumes = response.headers().contains_key("framelab-from");
        download.receive(response, resumes, &activity).await
    }

    async fn fetch_checked(&self, blob: Blob, to: &Path) -> Result<(), LinkError> {
        let run = Some(self.run.load(Relaxed)).filter(|&run| run > 0);
        let query = Vec::from_iter(run.map(|run| ("run", run.to_string())));
        if let Some(bucket) = self.bucket().await?
            && bucket.fetch(blob, &query, to, &self.fetched).await?
        {
            return Ok(());
        }
        for _ in 0..MAX_BAD_DOWNLOADS {
            let download = Download::new(to, &self.fetched);
            self.client
                .persist(|it| self.download(blob, &query, &download, it))
                .await?;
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
        let (body, size) = body_of(from, activity).await?;
        let request = self
            .client
            .request(Method::PUT, &format!("blobs/{}", path_of(blob)));
        let request = request.header(CONTENT_LENGTH, size).body(body);
        self.client.send(request).await?;
        self.sent.fetch_add(size, Relaxed);
        Ok(())
    }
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
        Box::pin(async move {
            if let Some(bucket) = self.bucket().await?
                && let Some(size) = bucket.upload(blob, from).await?
            {
                self.sent.fetch_add(size, Relaxed);
                return Ok(());
            }
            self.client
                .persist(|it| self.send_file(blob, from, it))
                .await
        })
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
