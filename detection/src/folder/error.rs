//! Why a file could not be hashed.

use std::io;
use std::path::PathBuf;

use super::Need;

/// Why a file or folder could not be read.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The system refused.
    #[error("cannot read {path:?}: {reason}")]
    Unreadable {
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        reason: io::Error,
    },
    /// Neither the file nor a container of it is there.
    #[error("there is no file {0:?}")]
    Missing(String),
    /// The file exists only as a container, which lacks the part that was asked for.
    #[error(
        "{0:?} is stored only as a Mac container beside that name (.bin, .rsrc or ._), which lacks this part; try the prefix r"
    )]
    OnlyContainer(String),
    /// No container gave a resource fork.
    #[error("{path:?} has no resource fork{}", because(reasons))]
    NoResourceFork {
        /// The Mac file.
        path: String,
        /// What was wrong with each container that was passed over.
        reasons: Vec<String>,
    },
    /// The container that ScummVM would use is cut short.
    #[error("{0:?} is damaged: its resources run past the end of its resource fork")]
    Damaged(String),
    /// The entry names a member of an archive.
    #[error("{0:?} is a member of an archive, and archives are not opened")]
    InArchive(String),
    /// A stated limit is passed.
    #[error("the folder holds more than {0} files; choose a smaller part of it")]
    TooManyFiles(usize),
    /// What a browser sent does not hang together.
    #[error("bad excerpts: {0}")]
    BadExcerpts(&'static str),
    /// The browser has yet to send these parts.
    #[error("{} parts of the files have not been sent", .0.len())]
    NotSent(Vec<Need>),
}

fn because(reasons: &[String]) -> String {
    match reasons {
        [] => String::new(),
        _ => format!(": {}", reasons.join("; ")),
    }
}

/// Runs every read, so that a browser is asked for all that they lack in one round. Other failures
/// stay with their items.
pub(crate) fn each<T>(
    reads: impl IntoIterator<Item = Result<T, FileError>>,
) -> Result<Vec<Result<T, FileError>>, FileError> {
    let (mut done, mut needs) = (Vec::new(), Vec::new());
    for read in reads {
        match read {
            Err(FileError::NotSent(more)) => needs.extend(more),
            read => done.push(read),
        }
    }
    if needs.is_empty() {
        return Ok(done);
    }
    needs.sort();
    needs.dedup();
    Err(FileError::NotSent(needs))
}

/// Like [`each`], where any failure fails the whole.
pub(crate) fn all<T>(
    reads: impl IntoIterator<Item = Result<T, FileError>>,
) -> Result<Vec<T>, FileError> {
    each(reads)?.into_iter().collect()
}

/// Turns "the file has no such part" into `None`.
pub(crate) fn if_present<T>(part: Result<T, FileError>) -> Result<Option<T>, FileError> {
    match part {
        Ok(part) => Ok(Some(part)),
        Err(FileError::NoResourceFork { .. } | FileError::OnlyContainer(_)) => Ok(None),
        Err(error) => Err(error),
    }
}
