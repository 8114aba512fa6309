//! A case that is set aside.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CaseKey, Time};

/// Why a case makes no news for a time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Quarantine {
    pub target: String,
    pub case: String,
    pub reason: String,
    pub until: Time,
    #[serde(default)]
    pub by: String,
}

impl Quarantine {
    pub fn new(CaseKey { target, case }: CaseKey, reason: String, until: Time, by: String) -> Self {
        Self {
            target,
            case,
            reason,
            until,
            by,
        }
    }

    pub fn key(&self) -> CaseKey {
        CaseKey::new(&self.target, &self.case)
    }
}
