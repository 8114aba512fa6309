//! A run as it is asked for.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Build, Digest, Target};

/// A run's number in its lab, from 1. It is never used twice.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
pub struct RunId(pub u32);

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for RunId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        text.parse().map(Self)
    }
}

/// Why a run was made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    #[default]
    Regular,
    /// From ImageDiff's screenshots.
    Import,
    /// Never a baseline.
    Bisect,
    /// Never a baseline.
    Repro,
}

/// Where a build stands in the engine's history.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Revision {
    pub commit: Option<String>,
    /// The first line of the commit's message.
    pub subject: Option<String>,
    pub branch: Option<String>,
    /// A branch, a pull request or uncommitted work. Such a run is no baseline, unless it is of a
    /// release branch.
    pub off_main: bool,
    /// `branch` is a long-lived release branch: its runs are baselines for its later commits, and
    /// for the branches that start from it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub release: bool,
    /// The branch that a pull request is to be merged into, whose runs are then its baselines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The commits whose runs may be its baselines, nearest first: off the main branch, from the
    /// merge base. None means that there is no repository, and ancestors are the earlier runs.
    pub ancestors: Option<Vec<String>>,
    /// The clone ends before the history does. The lab continues `ancestors` with those that it
    /// holds for the runs among them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shallow: bool,
    /// The repository's web address, to which `/commit/ID` is added.
    pub repo_url: Option<String>,
}

/// Where a run's build and targets came from. The paths are those of a run on one machine, by
/// which it can be resumed or reproduced.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Origin {
    /// As `--engine` takes it.
    pub engine: Option<String>,
    pub targets: Option<String>,
    pub repo: Option<String>,
    /// A name for the list of targets that is the same in every run of it. A target that leaves
    /// its list is `removed`; without a name, nobody can tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list: Option<String>,
    /// Whether a filter left out targets or cases of the list.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub filtered: bool,
    /// A digest of what the engine got from the machine, such as the system's libraries. A result
    /// is reused only where this is equal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<Digest>,
}

/// How often news is run again to see whether it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Confirm {
    /// Further attempts at one case.
    pub attempts: u32,
    /// Further attempts in the whole run; without it, 20 or one for every 50 cases.
    pub budget: Option<u32>,
}

impl Default for Confirm {
    fn default() -> Self {
        Self {
            attempts: 2,
            budget: None,
        }
    }
}

/// A target, with the cases that a run takes from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PlannedTarget {
    pub target: Target,
    /// Whether cases were left out on purpose, so that their absence is no news.
    pub filtered: bool,
}

/// One build over a list of cases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Plan {
    pub build: Build,
    pub targets: Vec<PlannedTarget>,
    /// Baselines stay within one.
    pub series: String,
    #[serde(default)]
    pub kind: RunKind,
    #[serde(default)]
    pub label: Option<String>,
    #[serde(default)]
    pub revision: Revision,
    /// Into how many parts of about equal duration the cases are split.
    pub shards: u32,
    #[serde(default)]
    pub confirm: Confirm,
    /// Takes over the results of cases whose build, data and settings are unchanged.
    #[serde(default)]
    pub reuse: bool,
    /// Plans with the same key are one run, so a plan is safe to send twice, and separate jobs
    /// can each take a shard of it.
    #[serde(default)]
    pub key: Option<String>,
    /// The page of the CI job that asked for it.
    #[serde(default)]
    pub url: Option<String>,
    #[serde(default)]
    pub origin: Origin,
}

impl Plan {
    /// The series of a run that names none.
    pub const DEFAULT_SERIES: &str = "default";

    /// A regular run in one shard, with no commit.
    pub fn new(build: Build, targets: Vec<PlannedTarget>) -> Self {
        Self {
            build,
            targets,
            series: Self::DEFAULT_SERIES.to_owned(),
            kind: RunKind::Regular,
            label: None,
            revision: Revision::default(),
            shards: 1,
            confirm: Confirm::default(),
            reuse: false,
            key: None,
            url: None,
            origin: Origin::default(),
        }
    }
}
