//! People's decisions on changes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Time;

/// What was decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approved,
    Rejected,
    /// Takes back the decision before it: reviews are only ever appended.
    Undecided,
}

impl Decision {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Approved => "approved",
            Self::Rejected => "rejected",
            Self::Undecided => "undecided",
        }
    }
}

/// A decision on a change, with by whom, when and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Review {
    pub decision: Decision,
    pub by: String,
    pub at: Time,
    pub note: String,
}
