//! What can go wrong with a lab.

use std::io;
use std::path::{Path, PathBuf};

use framelab_model::{Blob, LinkError};
use rusqlite::ffi;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no lab in {}: `framelab run` makes one, and --lab names another", .0.display())]
    NoLab(PathBuf),
    #[error("{} is not a framelab database, and was left as it is", .0.display())]
    NotALab(PathBuf),
    #[error(
        "the lab in {} has format {found}, and this framelab knows formats up to {known}; it was left as it is: use a newer framelab",
        dir.display()
    )]
    TooNew {
        dir: PathBuf,
        found: i64,
        known: usize,
    },
    /// Says, as a sentence, what is not in the lab.
    #[error("{0}")]
    NotFound(String),
    /// Says what is wrong with a request.
    #[error("{0}")]
    Invalid(String),
    #[error("the stored {blob} is damaged ({reason}); it is mended when a run next produces it")]
    Damaged { blob: Blob, reason: String },
    #[error("cannot use {}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("the lab's disk is full; nothing stored is harmed: make room, and try again")]
    DiskFull,
    #[error("the lab's database failed")]
    Sql(#[source] rusqlite::Error),
    #[error("cannot bring the lab's database to this version's format")]
    Migration(#[source] rusqlite_migration::Error),
}

fn means_full_disk(error: &rusqlite::Error) -> bool {
    // SQLite calls it an I/O error when the index of its log cannot grow.
    let codes = [ffi::SQLITE_FULL, ffi::SQLITE_IOERR_SHMSIZE];
    error
        .sqlite_error()
        .is_some_and(|error| codes.contains(&error.extended_code))
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        if means_full_disk(&error) {
            Self::DiskFull
        } else {
            Self::Sql(error)
        }
    }
}

impl From<rusqlite_migration::Error> for Error {
    fn from(error: rusqlite_migration::Error) -> Self {
        match &error {
            rusqlite_migration::Error::RusqliteError { err, .. } if means_full_disk(err) => {
                Self::DiskFull
            }
            _ => Self::Migration(error),
        }
    }
}

impl Error {
    /// Whether the request is at fault, and not the lab.
    pub fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::NoLab(_)
                | Self::NotALab(_)
                | Self::TooNew { .. }
                | Self::NotFound(_)
                | Self::Invalid(_)
        )
    }

    /// Whether the lab had no room for a row or for a file.
    pub fn is_disk_full(&self) -> bool {
        match self {
            Self::Io { source, .. } => matches!(
                source.kind(),
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
            ),
            other => matches!(other, Self::DiskFull),
        }
    }

    /// Whether the lab's bucket failed, which may pass.
    pub fn is_of_bucket(&self) -> bool {
        matches!(self, Self::Io { path, .. } if path.as_os_str().as_encoded_bytes().starts_with(b"s3://"))
    }

    /// For `map_err`: names the file that an I/O error is about.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |source| Self::Io {
            path: path.to_owned(),
            source,
        }
    }

    /// The message with its cause, on one line.
    pub fn in_full(&self) -> String {
        match std::error::Error::source(self) {
            Some(cause) => format!("{self}: {cause}"),
            None => self.to_string(),
        }
    }
}

impl From<Error> for LinkError {
    fn from(error: Error) -> Self {
        let message = error.in_full();
        match error {
            Error::NotFound(_) | Error::Damaged { .. } => Self::NotFound(message),
            Error::Invalid(_) => Self::Refused(message),
            _ => Self::Failed(message),
        }
    }
}

/// Refuses text that is longer than the lab keeps.
pub(crate) fn check_length(what: &str, text: &str, most: usize) -> Result<()> {
    if text.len() > most {
        return Err(Error::Invalid(format!(
            "{what} has {} bytes, and may have {most}",
            text.len()
        )));
    }
    Ok(())
}
