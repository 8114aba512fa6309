//! Reading a picture's file, within the limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use framelab_frames::MAX_FILE_BYTES;

/// A file or folder that cannot be used.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub(super) struct FileError {
    pub path: PathBuf,
    pub cause: String,
}

impl FileError {
    pub(super) fn new(path: &Path, cause: impl ToString) -> Self {
        Self {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

impl From<walkdir::Error> for FileError {
    fn from(error: walkdir::Error) -> Self {
        let cause = error.io_error().map_or(
            "a link leads to a folder above it".into(),
            io::Error::to_string,
        );
        Self::new(error.path().unwrap_or(Path::new("")), cause)
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    let within_limit = |length: u64| match length {
        0..=MAX_FILE_BYTES => Ok(length as usize),
        _ => Err(io::Error::other(format!(
            "the file is past the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        ))),
    };
    let read = || {
        let file = File::open(path)?;
        let mut bytes = Vec::with_capacity(within_limit(file.metadata()?.len())?);
        // A pipe has no length to ask for.
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        within_limit(bytes.len() as u64).map(|_| bytes)
    };
    read().map_err(|error| FileError::new(path, error))
}
