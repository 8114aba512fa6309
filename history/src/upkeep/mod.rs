//! Checking, trimming and copying a lab. All three are safe while others use it.

mod backup;
mod fsck;
mod gc;
mod holdings;
mod moving;
mod sweep;
mod trim;

use std::fs::File;
use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};

pub use fsck::Checked;
pub use gc::{Collected, Retention};
pub use moving::{Holdings, Moved};

use crate::{Error, Result};

/// Checking, trimming and copying the lab. [`Lab::upkeep`](crate::Lab::upkeep) gives it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Upkeep<'a> {
    pub(crate) lab: &'a crate::Lab,
}

impl Upkeep<'_> {
    /// Waits until no `gc` is at work, and keeps one from starting while the file is held.
    fn keep_from_gc(&self) -> Result<Option<File>> {
        match self.upkeep_lock(File::lock_shared) {
            Err(Error::Io { source, .. })
                if matches!(source.kind(), ReadOnlyFilesystem | PermissionDenied) =>
            {
                Ok(None)
            }
            held => held.map(Some),
        }
    }

    fn upkeep_lock(&self, take: fn(&File) -> std::io::Result<()>) -> Result<File> {
        crate::lab::lock_file(&self.lab.dir().join("upkeep.lock"), take)
    }
}

/// Waits until what was written under a folder is on the disk.
fn flush(folder: &std::path::Path) -> std::io::Result<()> {
    let folder = File::open(folder)?;
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(&folder)?;
    folder.sync_all()
}
