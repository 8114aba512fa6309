//! The file of ScummVM's source that a new entry goes into.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use framelab_detection::formats::source::DIRECTOR_TABLE;
use framelab_detection::formats::{read_limited, table};

use super::in_file;
use crate::{Error, Result};

pub(super) struct TableFile {
    /// Through any link, so that the link stays one.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// On the folder, since the file is replaced: two additions at once must both arrive.
    pub lock: Option<File>,
}

impl TableFile {
    /// Waits for others who add to this file or tree.
    pub(super) fn lock(given: &Path) -> Option<File> {
        // Director's header can be given by itself or by its tree, and both must take one lock.
        let header = given.join(DIRECTOR_TABLE).canonicalize();
        let path = header.or_else(|_| given.canonicalize()).ok()?;
        let folder = File::open(if path.is_dir() { &path } else { path.parent()? }).ok()?;
        folder.lock().is_ok().then_some(folder)
    }

    pub(super) fn read(given: &Path) -> Result<Self> {
        let path = given.canonicalize().map_err(in_file(given))?;
        let file = File::open(&path).map_err(in_file(given))?;
        let bytes = read_limited(file, table::MAX_BYTES).map_err(in_file(given))?;
        Ok(Self {
            path,
            bytes,
            lock: None,
        })
    }

    /// Replaces the file in one step, or not at all.
    pub(super) fn replace(&self, bytes: &[u8]) -> Result<()> {
        let write = || -> io::Result<()> {
            let permissions = fs::metadata(&self.path)?.permissions();
            if permissions.readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            let mut draft =
                tempfile::NamedTempFile::new_in(self.path.parent().unwrap_or(&self.path))?;
            draft.write_all(bytes)?;
            draft.as_file().set_permissions(permissions)?;
            draft.as_file().sync_all()?;
            draft.persist(&self.path)?;
            Ok(())
        };
        write()
            .map_err(|error| Error::input(error).context(format!("cannot change {:?}", self.path)))
    }
}
