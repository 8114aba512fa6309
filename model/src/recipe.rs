//! All that it takes to run one case of a run again.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Build, Output, Target, Threshold};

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
