//! All that it takes to run one case of a run again.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Build, CaseKey, Commit, Output, Target, Threshold};

/// One case as a run had it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Recipe {
    pub build: Build,
    /// With that one case.
    pub target: Target,
    /// With the masks that reviewers drew.
    pub threshold: Threshold,
    /// What it produced; none if no engine ran it.
    pub output: Option<Output>,
}

/// What a bisection left of a case's suspects.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Bisection {
    pub key: CaseKey,
    /// Oldest first.
    pub commits: Vec<Commit>,
}

impl Bisection {
    pub const MAX_COMMITS: usize = 20_000;

    pub const fn new(key: CaseKey, commits: Vec<Commit>) -> Self {
        Self { key, commits }
    }
}
