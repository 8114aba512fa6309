//! The lab as the jobs use it: blocking calls, and each blob fetched once in a run.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use framelab_model::{
    Attachments, Blob, Digest, Frame, LabLink, LinkError, Receipt, Reply, RunId, Submission,
    WantedAttachments,
};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::error::{Context, WorkError};
use crate::lock;

/// How long a finished result may take to reach the lab once the run is stopped.
const FINAL_UPLOAD_TIMEOUT: Duration = Duration::from_secs(5);

type Fetch = Arc<OnceLock<Result<(), LinkError>>>;

pub(crate) struct Store {
    lab: Arc<dyn LabLink>,
    runtime: Handle,
    stop: CancellationToken,
    folder: PathBuf,
    fetches: Mutex<HashMap<Blob, Fetch>>,
}

impl Store {
    pub fn new(
        lab: Arc<dyn LabLink>,
        runtime: Handle,
        stop: CancellationToken,
        folder: PathBuf,
    ) -> Self {
        Self {
            lab,
            runtime,
            stop,
            folder,
            fetches: Mutex::default(),
        }
    }

    /// A blob's bytes.
    pub fn read(&self, blob: Blob) -> Result<Vec<u8>, WorkError> {
        let path = self.folder.join(blob.to_string().replace(' ', "-"));
        let fetch = lock(&self.fetches).entry(blob).or_default().clone();
        fetch
            .get_or_init(|| self.call(self.lab.fetch(blob, &path)))
            .clone()?;
        fs::read(&path).writing(&path)
    }

    /// A blob's bytes, unless the lab has lost it.
    pub fn read_if_held(&self, blob: Blob) -> Result<Option<Vec<u8>>, WorkError> {
        match self.read(blob) {
            Err(WorkError::Link(LinkError::NotFound(_))) => Ok(None),
            other => other.map(Some),
        }
    }

    /// As `read_if_held`, for one of thousands, which is not kept for the rest of the run.
    pub fn read_once(&self, blob: Blob) -> Result<Option<Vec<u8>>, WorkError> {
        let file = tempfile::NamedTempFile::new_in(&self.folder).writing(&self.folder)?;
        match self.call(self.lab.fetch(blob, file.path())) {
            Err(LinkError::NotFound(_)) => Ok(None),
            Err(error) => Err(error.into()),
            Ok(()) => fs::read(file.path()).map(Some).writing(file.path()),
        }
    }

    /// Which of the blobs the lab lacks.
    pub fn missing(&self, mut blobs: Vec<Blob>) -> Result<Vec<Blob>, WorkError> {
        // What came from the lab in this run has been checked already.
        blobs.retain(|blob| {
            lock(&self.fetches).get(blob).and_then(|fetch| fetch.get()) != Some(&Ok(()))
        });
        match blobs.is_empty() {
            true => Ok(blobs),
            false => Ok(self.call(self.lab.missing(&blobs))?),
        }
    }

    /// A baseline's frames. Where the lab has none any more, every picture is kept as it is drawn.
    pub fn pictures(&self, run: RunId, track: Digest) -> Result<Vec<Frame>, WorkError> {
        match self.call(self.lab.pictures(run, track)) {
            Err(LinkError::NotFound(_)) => Ok(Vec::new()),
            other => Ok(other?),
        }
    }

    /// Uploads those of the blobs that the lab lacks, in their order.
    pub fn supply(
        &self,
        blobs: Vec<Blob>,
        content: impl Fn(Blob) -> Result<Vec<u8>, WorkError>,
    ) -> Result<(), WorkError> {
        for blob in self.missing(blobs)? {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder).writing(&self.folder)?;
            file.write_all(&content(blob)?).writing(&self.folder)?;
            self.call(self.lab.upload(blob, file.path()))?;
        }
        Ok(())
    }

    /// Uploads a file unless the lab has it.
    pub fn add_file(&self, bytes: Vec<u8>) -> Result<Digest, WorkError> {
        let digest = Digest::of(&bytes);
        self.supply(vec![Blob::file(digest)], |_| Ok(bytes.clone()))?;
        Ok(digest)
    }

    pub fn wanted(&self, of: &Attachments) -> Result<WantedAttachments, WorkError> {
        match self.call(self.lab.wanted(of.run, &of.key, of.attempt)) {
            // An older server.
            Err(LinkError::NotFound(_)) => Ok(WantedAttachments::default()),
            other => Ok(other?),
        }
    }

    pub fn attach(&self, attachments: &Attachments) -> Result<(), WorkError> {
        Ok(self.call(self.lab.attach(attachments))?)
    }

    pub fn submit(&self, submission: &Submission) -> Result<Receipt, WorkError> {
        Ok(self.call(self.lab.submit(submission))?)
    }

    pub fn call<T>(&self, mut reply: Reply<'_, T>) -> Result<T, LinkError> {
        self.runtime.block_on(async {
            if let Some(answer) = self.stop.run_until_cancelled(&mut reply).await {
                return answer;
            }
            let late = tokio::time::timeout(FINAL_UPLOAD_TIMEOUT, reply).await;
            late.unwrap_or_else(|_| {
                Err(LinkError::Failed(
                    "the run was stopped before the lab answered".into(),
                ))
            })
        })
    }
}
