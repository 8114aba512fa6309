//! A copy of a lab as it was at one moment.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::{Upkeep, flush};
use crate::lab::DATABASE;
use crate::{Error, Lab, Result};

impl Upkeep<'_> {
    /// Copies the lab into a new or empty folder, and opens the copy. A copy that was interrupted
    /// has no database, so it cannot be taken for a whole one. The copy has its blobs in its folder.
    pub fn backup(&self, to: &Path) -> Result<Lab> {
        if to.exists() && !fs::read_dir(to).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(Error::Invalid(format!(
                "{} is not an empty folder: name a new one",
                to.display()
            )));
        }
        let _held = self.keep_from_gc()?;
        self.lab.blobs().reach_bucket()?;
        fs::create_dir_all(to).map_err(Error::io(to))?;
        // The database first: every blob that it names was stored before the row that names it.
        let partial = to.join("unfinished.db");
        self.copy_database(&partial)?;
        self.lab.blobs().back_up(to)?;
        flush(to)
            .and_then(|()| fs::rename(&partial, to.join(DATABASE)))
            .and_then(|()| flush(to))
            .map_err(Error::io(to))?;
        Lab::open(to)
    }

    pub(super) fn copy_database(&self, to: &Path) -> Result<()> {
        let mut copy = Connection::open(to)?;
        // In one step, which reads one snapshot; in several, each write would start it again.
        match self
            .lab
            .read(|db| Ok(Backup::new(db, &mut copy)?.step(-1)?))?
        {
            StepResult::Done => copy.close().map_err(|(_, error)| error.into()),
            _ => Err(Error::io(to)(std::io::ErrorKind::ResourceBusy.into())),
        }
    }
}
