//! All that a worker may ask of the lab. A laptop and a fleet differ only in what implements it.

use std::collections::HashSet;
use std::path::Path;
use std::pin::Pin;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Attachments, Backtrace, Build, CaseKey, Cost, Digest, Frame, Output, RunId, Target, Threshold,
    Trace, Verdict, WantedAttachments,
};

/// The answer to a call on a [`LabLink`].
pub type Reply<'a, T> = Pin<Box<dyn Future<Output = Result<T, LinkError>> + Send + 'a>>;

/// The lab, as a worker sees it.
pub trait LabLink: Send + Sync {
    /// The cases that still lack a result: those of one shard, counted from 1, or of the whole run.
    fn shard(&self, run: RunId, number: Option<u32>) -> Reply<'_, Shard>;

    /// As [`LabLink::shard`], with a digest in place of each baseline's frames where the lab can
    /// give them by [`LabLink::pictures`].
    fn compact_shard(&self, run: RunId, number: Option<u32>) -> Reply<'_, CompactShard> {
        Box::pin(async move { self.shard(run, number).await.map(CompactShard::from) })
    }

    /// The picture track that a [`CompactShard`] of the run names.
    fn pictures(&self, run: RunId, track: Digest) -> Reply<'_, Vec<Frame>> {
        let message = format!("run {run} has no baseline with the track {track}");
        Box::pin(async move { Err(LinkError::NotFound(message)) })
    }

    /// Writes a blob to a file. What it wrote has been checked against the digest.
    fn fetch<'a>(&'a self, blob: Blob, to: &'a Path) -> Reply<'a, ()>;

    /// Which of these the lab lacks, or holds damaged.
    fn missing<'a>(&'a self, blobs: &'a [Blob]) -> Reply<'a, Vec<Blob>>;

    /// Stores a file as a blob, if it matches the digest.
    fn upload<'a>(&'a self, blob: Blob, from: &'a Path) -> Reply<'a, ()>;

    /// Records and judges a result whose blobs the lab has. The first result for an attempt
    /// stands, so it is safe to send twice; a second sending may add the raw log. An attempt after
    /// the first is taken only if a [`Receipt`] asked for it.
    fn hand_in<'a>(&'a self, result: &'a CaseResult) -> Reply<'a, Receipt>;

    /// As [`LabLink::hand_in`], with what else the worker knows of the attempt. A second sending
    /// may add the backtrace.
    fn submit<'a>(&'a self, submission: &'a Submission) -> Reply<'a, Receipt> {
        self.hand_in(&submission.result)
    }

    /// What the lab would like to have of an attempt that was handed in.
    fn wanted(&self, _run: RunId, _key: &CaseKey, _attempt: u32) -> Reply<'_, WantedAttachments> {
        Box::pin(async { Ok(WantedAttachments::default()) })
    }

    /// Keeps files with an attempt's output. It is safe to send twice.
    fn attach<'a>(&'a self, _attachments: &'a Attachments) -> Reply<'a, ()> {
        Box::pin(async { Ok(()) })
    }
}

/// Why a call on a [`LabLink`] failed, after any retries.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// No such run, shard or blob, or the blob is damaged.
    #[error("{0}")]
    NotFound(String),
    /// The request was wrong or not allowed, and would be again.
    #[error("{0}")]
    Refused(String),
    /// The lab or the way to it failed.
    #[error("{0}")]
    Failed(String),
}

/// The two ways in which a blob's digest is made.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum BlobKind {
    /// A PNG, known by the digest of its size and pixels.
    Picture,
    /// Anything else, known by the digest of its bytes.
    File,
}

/// Something stored by its digest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
pub struct Blob {
    pub kind: BlobKind,
    pub digest: Digest,
}

impl Blob {
    pub const fn picture(digest: Digest) -> Self {
        Self {
            kind: BlobKind::Picture,
            digest,
        }
    }

    pub const fn file(digest: Digest) -> Self {
        Self {
            kind: BlobKind::File,
            digest,
        }
    }
}

impl std::fmt::Display for Blob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            BlobKind::Picture => write!(f, "picture {}", self.digest),
            BlobKind::File => write!(f, "file {}", self.digest),
        }
    }
}

/// The part of a run that one worker takes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Shard {
    pub run: RunId,
    pub build: Build,
    /// The targets that its cases belong to, each with just those cases.
    pub targets: Vec<Target>,
    /// The longest first.
    pub cases: Vec<Assignment>,
}

/// A shard whose size does not depend on how long its baselines are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct CompactShard {
    #[serde(flatten)]
    pub shard: Shard,
    /// For each case in turn, the track that stands for its baseline's frames; none where the
    /// case lists them itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tracks: Vec<Option<Digest>>,
}

impl CompactShard {
    pub fn new(shard: Shard, tracks: Vec<Option<Digest>>) -> Self {
        Self { shard, tracks }
    }

    /// Each case with its track.
    pub fn cases(&self) -> impl Iterator<Item = (&Assignment, Option<Digest>)> {
        let tracks = self.tracks.iter().copied().chain(std::iter::repeat(None));
        self.shard.cases.iter().zip(tracks)
    }

    /// The part of it that belongs to the targets which `keep` accepts.
    pub fn part(&self, keep: impl Fn(&Target) -> bool) -> Self {
        let targets = self.shard.targets.iter().filter(|target| keep(target));
        let targets: Vec<Target> = targets.cloned().collect();
        let ids: HashSet<&str> = targets.iter().map(|target| &*target.id).collect();
        let (cases, tracks) = self
            .cases()
            .filter(|(case, _)| ids.contains(&*case.key.target))
            .map(|(case, track)| (case.clone(), track))
            .unzip();
        let shard = Shard {
            run: self.shard.run,
            build: self.shard.build.clone(),
            targets,
            cases,
        };
        Self { shard, tracks }
    }
}

impl From<Shard> for CompactShard {
    fn from(shard: Shard) -> Self {
        Self::new(shard, Vec::new())
    }
}

/// A case to run, with its baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Assignment {
    pub key: CaseKey,
    /// The case's own, with the masks that reviewers drew.
    pub threshold: Threshold,
    /// What its frames are compared with.
    pub frames: Vec<Frame>,
    pub traces: Vec<Trace>,
    /// How long it took last time.
    pub millis: Option<u64>,
}

/// One attempt at a case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CaseResult {
    pub run: RunId,
    pub key: CaseKey,
    /// From 1.
    pub attempt: u32,
    pub output: Output,
    pub millis: u64,
    pub worker: String,
    /// Whether the worker ran other cases at the same time.
    #[serde(default)]
    pub under_load: bool,
    /// The log as the engine wrote it, once a [`Receipt`] has asked for it.
    #[serde(default)]
    pub raw_log: Option<Digest>,
}

/// A result, with what is known of its attempt and is no part of its output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Submission {
    #[serde(flatten)]
    pub result: CaseResult,
    /// It comes with the raw log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backtrace: Option<Backtrace>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// The cost of the baseline's build, played on the same worker just before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<Cost>,
    /// What the engine could reach, in a few words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<String>,
}

impl From<CaseResult> for Submission {
    fn from(result: CaseResult) -> Self {
        Self {
            result,
            backtrace: None,
            cost: None,
            turn: None,
            sandbox: None,
        }
    }
}

/// The lab's answer to a result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    /// With all attempts so far.
    pub verdict: Verdict,
    /// There is news: upload the raw log, and hand the result in again with it.
    pub wants_raw_log: bool,
    /// Run the case once more, as the next attempt.
    pub again: Option<Again>,
}

/// Why a case is run again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Again {
    /// To see whether the news holds.
    Confirm,
    /// It timed out under load: run it with nothing beside it.
    Alone,
}
