//! What the lab knows of its bucket, so that it need not ask about every blob of every result.
//! The bucket is the truth: the index may lack any object, and deleting it costs only requests.
//!
//! It must never name an object that `gc` has removed. Whoever learns of one holds the lock,
//! shared, until the row is written, and `gc` holds it alone while it removes rows and then objects.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use framelab_model::{Blob, BlobKind, Digest};
use rusqlite::{Connection, TransactionBehavior};
use rustix::fs::{Access, access};

use crate::lab::lock;
use crate::sql::{Columns, Db};
use crate::{Error, Result};

const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS objects (
        digest BLOB NOT NULL, is_picture INTEGER NOT NULL, base BLOB,
        kept INTEGER NOT NULL, is_damaged INTEGER NOT NULL,
        PRIMARY KEY (digest, is_picture)
    ) STRICT, WITHOUT ROWID";

#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub base: Option<Digest>,
    /// When it was last seen to be there and kept from `gc`, in seconds since 1970.
    pub kept: i64,
    pub is_damaged: bool,
}

pub(super) struct Index {
    db: Mutex<Connection>,
    /// None for a lab that cannot be written to, whose index is in memory.
    path: Option<PathBuf>,
}

fn key(blob: &Blob) -> (&[u8], bool) {
    (blob.digest.as_bytes(), blob.kind == BlobKind::Picture)
}

fn entry(row: &rusqlite::Row<'_>) -> rusqlite::Result<Entry> {
    Ok(Entry {
        base: row.maybe_digest(0)?,
        kept: row.get(1)?,
        is_damaged: row.get(2)?,
    })
}

impl Index {
    pub fn open(folder: &Path) -> Result<Self> {
        let _ = std::fs::create_dir_all(folder);
        let path = access(folder, Access::WRITE_OK)
            .is_ok()
            .then(|| folder.to_owned());
        let db = match &path {
            Some(folder) => Connection::open(folder.join("index.db"))?,
            None => Connection::open_in_memory()?,
        };
        db.busy_timeout(BUSY_TIMEOUT)?;
        let index = Self {
            db: Mutex::new(db),
            path,
        };
        let sql = "SELECT count(*) FROM sqlite_schema";
        let tables = lock(&index.db)
            .value::<u32>(sql, [])
            .map_err(|error| match error {
                Error::Sql(error) => Error::Invalid(format!(
                    "the index of the bucket is damaged ({error}): delete {}, and it is made again",
                    folder.display()
                )),
                other => other,
            })?;
        // Two processes cannot both turn the log on.
        let _held = index.hold(if tables == 0 { File::lock } else { |_| Ok(()) })?;
        lock(&index.db).execute_batch(SCHEMA)?;
        Ok(index)
    }

    /// Takes the lock, with [`File::lock`] or [`File::lock_shared`].
    pub fn hold(&self, take: fn(&File) -> std::io::Result<()>) -> Result<Option<File>> {
        let hold = |path: &PathBuf| {
            let held = File::open(path).and_then(|folder| take(&folder).map(|()| folder));
            held.map_err(Error::io(path))
        };
        self.path.as_ref().map(hold).transpose()
    }

    pub fn get(&self, blobs: &[Blob]) -> Result<Vec<Option<Entry>>> {
        let sql = "SELECT base, kept, is_damaged FROM objects WHERE (digest, is_picture) = (?, ?)";
        let mut db = lock(&self.db);
        let db = db.transaction()?;
        blobs
            .iter()
            .map(|blob| db.first(sql, key(blob), entry))
            .collect()
    }

    pub fn all(&self) -> Result<Vec<Blob>> {
        lock(&self.db).all("SELECT digest, is_picture FROM objects", [], |row| {
            let blob = if row.get(1)? {
                Blob::picture
            } else {
                Blob::file
            };
            Ok(blob(row.digest(0)?))
        })
    }

    pub fn mark_damaged(&self, blob: Blob) -> Result<()> {
        let sql = "UPDATE objects SET is_damaged = 1 WHERE (digest, is_picture) = (?, ?)";
        lock(&self.db).run(sql, key(&blob)).map(drop)
    }

    /// Writes entries, and forgets the blobs that have none.
    pub fn set(&self, entries: impl IntoIterator<Item = (Blob, Option<Entry>)>) -> Result<()> {
        let mut db = lock(&self.db);
        let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (blob, entry) in entries {
            let (digest, is_picture) = key(&blob);
            match entry {
                Some(it) => {
                    let base = it.base.as_ref().map(Digest::as_bytes);
                    let row = (digest, is_picture, base, it.kept, it.is_damaged);
                    db.run("REPLACE INTO objects VALUES (?, ?, ?, ?, ?)", row)?
                }
                None => db.run(
                    "DELETE FROM objects WHERE (digest, is_picture) = (?, ?)",
                    key(&blob),
                )?,
            };
        }
        Ok(db.commit()?)
    }

    /// Waits until what was written is on the disk.
    pub fn flush(&self) -> Result<()> {
        lock(&self.db)
            .value::<i64>("PRAGMA wal_checkpoint(FULL)", [])
            .map(drop)
    }
}
