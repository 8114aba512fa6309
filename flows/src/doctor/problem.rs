//! What a check can find wrong, with what to do about it.

use crate::Error;

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error(
        "ScummVM lacks {missing}, so text and windows are drawn wrongly: copy from its dists/engine-data to {folder}"
    )]
    EngineData { missing: String, folder: String },
    #[error("{advice}")]
    Tool { advice: &'static str },
    #[error("only {finding}")]
    LittleRoom { finding: String },
    #[error(
        "address randomisation cannot be turned off ({error}), so cases that compare pointers may flake; \
         in a container, allow the personality system call"
    )]
    RandomAddresses { error: String },
    #[error("a trial case did not run: {detail}")]
    TrialFailed { detail: String },
    #[error("no folder for {targets}; `framelab targets check` says more")]
    NoFolders { targets: String },
    #[error("a trial case did not run")]
    NoTrialResult,
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::system(problem)
    }
}
