//! The lab as a worker in the same process sees it.

use std::fs::File;
use std::path::Path;

use framelab_model::{
    Attachments, Blob, CaseKey, CaseResult, CompactShard, Digest, Frame, LabLink, LinkError,
    Receipt, Reply, RunId, Shard, Submission, WantedAttachments,
};

use crate::{Error, Lab, Result};

impl Lab {
    /// Does blocking work away from the runtime's threads, which are watching engines.
    fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Reply<'static, T> {
        let lab = self.clone();
        Box::pin(async move {
            match tokio::task::spawn_blocking(move || work(&lab)).await {
                Ok(answer) => answer.map_err(LinkError::from),
                Err(error) => Err(LinkError::Failed(error.to_string())),
            }
        })
    }
}

impl LabLink for Lab {
    fn shard(&self, run: RunId, number: Option<u32>) -> Reply<'_, Shard> {
        self.aside(move |lab| Self::shard(lab, run, number))
    }

    fn compact_shard(&self, run: RunId, number: Option<u32>) -> Reply<'_, CompactShard> {
        self.aside(move |lab| Self::compact_shard(lab, run, number))
    }

    fn pictures(&self, run: RunId, track: Digest) -> Reply<'_, Vec<Frame>> {
        self.aside(move |lab| Self::pictures(lab, run, track))
    }

    fn fetch<'a>(&'a self, blob: Blob, to: &'a Path) -> Reply<'a, ()> {
        let to = to.to_owned();
        self.aside(move |lab| {
            let mut file = File::create(&to).map_err(Error::io(&to))?;
            lab.blobs()
                .copy_to(blob, &mut file)
                .map(drop)
                .inspect_err(|_| drop(std::fs::remove_file(&to)))
        })
    }

    fn missing<'a>(&'a self, blobs: &'a [Blob]) -> Reply<'a, Vec<Blob>> {
        let blobs = blobs.to_vec();
        self.aside(move |lab| lab.blobs().try_missing(&blobs))
    }

    fn upload<'a>(&'a self, blob: Blob, from: &'a Path) -> Reply<'a, ()> {
        let from = from.to_owned();
        self.aside(move |lab| lab.blobs().put_file(blob, &from))
    }

    fn hand_in<'a>(&'a self, result: &'a CaseResult) -> Reply<'a, Receipt> {
        let result = result.clone();
        self.aside(move |lab| lab.hand_in_as_worker(&result))
    }

    fn wanted(&self, run: RunId, key: &CaseKey, attempt: u32) -> Reply<'_, WantedAttachments> {
        let key = key.clone();
        self.aside(move |lab| lab.inspection().wanted(run, &key, attempt))
    }

    fn attach<'a>(&'a self, attachments: &'a Attachments) -> Reply<'a, ()> {
        let attachments = attachments.clone();
        self.aside(move |lab| lab.inspection().attach(&attachments))
    }

    fn submit<'a>(&'a self, submission: &'a Submission) -> Reply<'a, Receipt> {
        let submission = submission.clone();
        self.aside(move |lab| Self::submit(lab, &submission))
    }
}
