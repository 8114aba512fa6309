//! What stops a worker. What goes wrong in one case is that case's result, and no error.

use std::io;
use std::path::{Path, PathBuf};

use framelab_model::LinkError;

/// Why a worker could not go on. Results that it handed in before stand.
#[derive(Debug, thiserror::Error)]
pub enum WorkError {
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error("cannot use the scratch folder {path:?}; set TMPDIR to a folder with room")]
    Scratch { path: PathBuf, source: io::Error },
    #[error("cannot make a working copy of {folder:?}")]
    Copy { folder: PathBuf, source: io::Error },
    #[error(
        "cannot isolate a case of {folder:?}: {reason}; --isolation copy with --sandbox open needs no namespaces"
    )]
    Isolation { folder: PathBuf, reason: String },
    #[error("cannot supervise the engine")]
    Supervision(#[source] io::Error),
    #[error("the lab sent work that makes no sense: {0}")]
    BadShard(String),
}

/// Names the place of a failure in the scratch folder.
pub(crate) trait Context<T> {
    fn writing(self, path: &Path) -> Result<T, WorkError>;
}

impl<T> Context<T> for io::Result<T> {
    fn writing(self, path: &Path) -> Result<T, WorkError> {
        self.map_err(|source| WorkError::Scratch {
            path: path.to_owned(),
            source,
        })
    }
}
