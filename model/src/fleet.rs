//! What CI and workers tell a lab's server, and what it answers about a run's progress.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Build, CaseKey, PlannedTarget, RunId, RunSummary, Time};

/// A build whose files are in the lab.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PushedBuild {
    #[serde(flatten)]
    pub build: Build,
    /// For runs of it that give none.
    pub label: Option<String>,
    /// For runs of it that give none.
    pub commit: Option<String>,
}

/// Targets whose data is in the lab, or on its workers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TargetList {
    pub name: String,
    pub targets: Vec<PlannedTarget>,
}

/// How a session stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ShiftState)]
pub enum SessionState {
    Working,
    /// It handed in a result for each of its cases.
    Done,
    /// It gave up, or was told to stop.
    Stopped,
    /// It stopped reporting.
    Lost,
}

/// A session is one worker's go at one shard. This is what the worker says of it, every few seconds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ShiftReport)]
pub struct SessionReport {
    /// The same in every report of one session.
    pub key: String,
    pub run: RunId,
    /// None where it takes cases from the whole run.
    pub shard: Option<u32>,
    pub worker: String,
    /// The page of the CI job that it runs in.
    pub url: Option<String>,
    pub state: SessionState,
    /// Why it stopped.
    pub problem: Option<String>,
    pub cases: u32,
    pub finished: u32,
    /// Of blobs: builds, data, pictures and logs.
    pub fetched_bytes: u64,
    pub sent_bytes: u64,
}

/// A session, as the lab last heard of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = Shift)]
pub struct WorkerSession {
    #[serde(flatten)]
    pub report: SessionReport,
    pub started: Time,
    pub seen: Time,
}

/// One shard, counted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ShardProgress {
    pub shard: u32,
    pub planned: u32,
    /// Cases that no engine has run.
    pub missing: u32,
    /// Those of them that went to a worker without their data.
    pub data_missing: u32,
}

/// A run, with how far it has come.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunProgress {
    #[serde(flatten)]
    pub summary: RunSummary,
    /// Whether no more results are expected, complete or not.
    pub ended: bool,
    /// Only shards that have cases.
    pub progress: Vec<ShardProgress>,
    /// The first 200 cases that no engine has run.
    pub missing: Vec<CaseKey>,
    /// The sessions of the workers that have worked on it, oldest first.
    pub shifts: Vec<WorkerSession>,
}

/// A run as CI follows it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RunState {
    #[serde(flatten)]
    pub progress: RunProgress,
    /// What it comes to so far, in one line.
    pub headline: String,
    /// The address of its review.
    pub page: String,
}

/// Who has the games of a shard's missing cases, as far as earlier runs show.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct ShardHolders {
    pub shard: u32,
    /// By a worker's name, the time of the cases that it was the last to play.
    pub played_millis: BTreeMap<String, u64>,
    /// Where it has games that stay on workers: those that have played them all.
    pub holders: Option<Vec<String>>,
}

/// How a commit without a run stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CommitState {
    /// Its run is yet to come, or was not asked for.
    #[default]
    Waiting,
    /// It changes nothing that the lab tests.
    Filtered,
    /// It does not compile, or CI could not get as far.
    Failed,
}

/// What CI says of a commit that has no run, or none yet.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct CommitNote {
    /// Its full id.
    pub commit: String,
    pub series: String,
    /// Such as `refs/pull/7/head`.
    pub branch: Option<String>,
    pub state: CommitState,
    pub reason: String,
    /// The page of the CI job.
    pub url: Option<String>,
}
