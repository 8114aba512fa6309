//! The database's file: opening it, also on a full disk and in a place that cannot be written to.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};
use rustix::fs::{Access, FallocateFlags, access, fallocate, statvfs};

use crate::Result;
use crate::lab::DATABASE;

/// An empty file that takes room, which `gc` gives up so that it can work on a full disk.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: (u64, u64) = (1 << 20, 128 << 20);

/// How the connections of one [`Lab`](crate::Lab) are opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Shared,
    /// The index of the write-ahead log is in memory, so it needs no room. Other processes wait.
    Alone,
    /// For a folder that cannot be written to, and that no writer has open.
    ReadOnly,
}

impl Mode {
    pub fn of(dir: &Path) -> Self {
        let has_log = dir.join(format!("{DATABASE}-wal")).exists();
        match access(dir, Access::WRITE_OK) {
            Err(_) if !has_log && dir.join(DATABASE).exists() => Self::ReadOnly,
            _ => Self::Shared,
        }
    }

    pub fn open(self, dir: &Path) -> Result<Connection> {
        let file = dir.join(DATABASE);
        Ok(match self {
            Self::Shared => Connection::open(file),
            Self::Alone => {
                Connection::open_with_flags_and_vfs(file, OpenFlags::default(), "unix-excl")
            }
            Self::ReadOnly => {
                let path = percent_encode(file.as_os_str().as_bytes(), NON_ALPHANUMERIC);
                Connection::open(format!("file:{path}?immutable=1"))
            }
        }?)
    }
}

/// Room on the disk for the log of a transaction that rewrites the whole database.
pub(crate) struct Reserve(PathBuf);

impl Reserve {
    pub fn of(dir: &Path) -> Self {
        Self(dir.join(RESERVE))
    }

    /// Makes it, or lets it grow with the database, unless that would take most of what is free.
    pub fn keep(&self) {
        let size = |path: &Path| fs::metadata(path).map_or(0, |file| file.len());
        let database = self.0.with_file_name(DATABASE);
        let wanted = size(&database)
            .next_power_of_two()
            .clamp(RESERVE_BYTES.0, RESERVE_BYTES.1);
        let has_room = || {
            statvfs(&database)
                .is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) > 2 * wanted)
        };
        if size(&self.0) < wanted && has_room() {
            let file = File::options().append(true).create(true).open(&self.0);
            let made =
                file.and_then(|file| Ok(fallocate(file, FallocateFlags::empty(), 0, wanted)?));
            if let Err(error) = made {
                tracing::debug!("no room is reserved for gc: {error}");
            }
        }
    }

    pub fn give_up(&self) {
        let _ = fs::remove_file(&self.0);
    }
}
