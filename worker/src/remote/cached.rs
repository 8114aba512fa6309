//! A [`LabLink`] that fetches each blob once.

use std::path::Path;
use std::sync::Arc;

use framelab_model::{
    Attachments, Blob, BlobKind, CaseKey, CaseResult, CompactShard, Digest, Frame, LabLink,
    LinkError, Receipt, Reply, RunId, Shard, Submission, WantedAttachments,
};

use super::{Cache, TransferError};

struct Cached {
    lab: Arc<dyn LabLink>,
    cache: Cache,
}

impl Cache {
    /// The same lab, with what is fetched from it kept here.
    pub fn in_front_of(&self, lab: Arc<dyn LabLink>) -> Arc<dyn LabLink> {
        let cache = self.clone();
        Arc::new(Cached { lab, cache })
    }
}

impl LabLink for Cached {
    fn shard(&self, run: RunId, number: Option<u32>) -> Reply<'_, Shard> {
        self.lab.shard(run, number)
    }

    fn compact_shard(&self, run: RunId, number: Option<u32>) -> Reply<'_, CompactShard> {
        self.lab.compact_shard(run, number)
    }

    fn pictures(&self, run: RunId, track: Digest) -> Reply<'_, Vec<Frame>> {
        self.lab.pictures(run, track)
    }

    fn fetch<'a>(&'a self, blob: Blob, to: &'a Path) -> Reply<'a, ()> {
        Box::pin(async move {
            let fetched = self.cache.fetch(&*self.lab, blob, to).await;
            fetched.map_err(|error| match error {
                TransferError::Link(error) => error,
                other => LinkError::Failed(other.to_string()),
            })
        })
    }

    fn missing<'a>(&'a self, blobs: &'a [Blob]) -> Reply<'a, Vec<Blob>> {
        self.lab.missing(blobs)
    }

    fn upload<'a>(&'a self, blob: Blob, from: &'a Path) -> Reply<'a, ()> {
        Box::pin(async move {
            self.lab.upload(blob, from).await?;
            // This run's frames are the next one's baselines.
            if blob.kind == BlobKind::Picture {
                self.cache.keep(blob, from).await;
            }
            Ok(())
        })
    }

    fn hand_in<'a>(&'a self, result: &'a CaseResult) -> Reply<'a, Receipt> {
        self.lab.hand_in(result)
    }

    fn submit<'a>(&'a self, submission: &'a Submission) -> Reply<'a, Receipt> {
        self.lab.submit(submission)
    }

    fn wanted(&self, run: RunId, key: &CaseKey, attempt: u32) -> Reply<'_, WantedAttachments> {
        self.lab.wanted(run, key, attempt)
    }

    fn attach<'a>(&'a self, attachments: &'a Attachments) -> Reply<'a, ()> {
        self.lab.attach(attachments)
    }
}
