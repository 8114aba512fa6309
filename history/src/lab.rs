//! Opening a lab, and its transactions.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};

use crate::ancestry::Ancestry;
use crate::blobs::{Bucket, Disk, StoreSettings};
use crate::database::Mode;
use crate::evidence::Measurements;
use crate::judging::Queue;
use crate::specs::Specs;
use crate::{Blobs, Error, Result, schema};

pub(crate) const DATABASE: &str = "framelab.db";
/// Held shared by whoever has the lab open, so that its blobs are not moved from under them.
const OPEN_LOCK: &str = "open.lock";
/// How long a write waits for another process's.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);
/// How often it asks meanwhile. SQLite's own pauses grow to 100 ms, in which a series of short
/// transactions would take the lock again and again.
const BUSY_PAUSE: Duration = Duration::from_micros(500);
const MAX_IDLE_READERS: usize = 8;

/// A lab on disk. Clones share its connections, and any number of processes may have it open.
#[derive(Clone)]
pub struct Lab(Arc<Shared>);

struct Shared {
    dir: PathBuf,
    mode: Mode,
    blobs: Blobs,
    in_use: Option<File>,
    writer: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
    caches: Caches,
}

/// What is costly to work out and is needed for case after case.
#[derive(Default)]
pub(crate) struct Caches {
    pub ancestry: Ancestry,
    pub specs: Specs,
    pub measurements: Measurements,
    pub tokens: crate::tokens::Remembered,
}

impl Lab {
    /// The names within a lab's folder that hold what it stores.
    pub const PARTS: &[&str] = &[
        DATABASE,
        "framelab.db-wal",
        "framelab.db-shm",
        "pictures",
        "files",
        "incoming",
        StoreSettings::FILE,
        Bucket::FOLDER,
    ];

    /// Opens the lab in a folder, and makes it first if there is none.
    pub fn create(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = dir.as_ref();
        if dir.exists() && !dir.is_dir() {
            return Err(Error::Invalid(format!(
                "{} is a file, and a lab is a folder",
                dir.display()
            )));
        }
        fs::create_dir_all(dir).map_err(Error::io(dir))?;
        Self::connect(dir, Mode::of(dir))
    }

    /// Opens a lab that exists. On a full disk, other processes then wait until it is closed.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = dir.as_ref();
        if !dir.join(DATABASE).is_file() {
            refuse_if_used(dir)?;
            return Err(Error::NoLab(dir.to_owned()));
        }
        match Self::connect(dir, Mode::of(dir)) {
            Err(Error::DiskFull) => Self::connect(dir, Mode::Alone),
            opened => opened,
        }
    }

    fn connect(dir: &Path, mode: Mode) -> Result<Self> {
        let dir = std::path::absolute(dir).map_err(Error::io(dir))?;
        let file = dir.join(DATABASE);
        // Two first commands at once must not both migrate. The lock is on the folder, so that a
        // lab which is refused gains no file.
        let folder = File::open(&dir).map_err(Error::io(&dir))?;
        folder.lock().map_err(Error::io(&dir))?;
        // SQLite would make the file, and delete the log beside an empty one.
        if !fs::metadata(&file).is_ok_and(|file| file.len() > 0) {
            refuse_if_used(&dir)?;
        }
        let mut writer = mode.open(&dir)?;
        writer.busy_handler(Some(wait_for_lock))?;
        schema::migrate(&mut writer, &dir, mode)?;
        folder.unlock().map_err(Error::io(&dir))?;
        configure(&mut writer)?;
        // A run's results come in no order, each in a transaction of its own. With SQLite's defaults,
        // the same pages would be read, and moved from the log to the database, over and over.
        writer.execute_batch("PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000; PRAGMA temp_store = MEMORY")?;
        // A read-only place or a full disk may have no such file, and can have no move either.
        let in_use = lock_file(&dir.join(OPEN_LOCK), File::lock_shared).ok();
        let lab = Self(Arc::new(Shared {
            blobs: Blobs::new(&dir, StoreSettings::read(&dir)?.bucket.as_ref()),
            in_use,
            dir,
            mode,
            writer: Mutex::new(writer),
            readers: Mutex::default(),
            caches: Caches::default(),
        }));
        // A lab that cannot be written to must still open, so that it can be read and repaired.
        if let Err(error) = Queue::recover(&lab) {
            tracing::warn!("some verdicts may be out of date: {}", error.in_full());
        }
        Ok(lab)
    }

    pub fn dir(&self) -> &Path {
        &self.0.dir
    }

    pub fn blobs(&self) -> &Blobs {
        &self.0.blobs
    }

    /// Does some work while nobody else has the lab open. None if somebody has.
    pub(crate) fn alone<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let Some(in_use) = &self.0.in_use else {
            return Ok(None);
        };
        let answer = in_use.try_lock().is_ok().then(work).transpose();
        in_use.lock_shared().map_err(Error::io(self.dir()))?;
        answer
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.0.mode == Mode::ReadOnly
    }

    pub(crate) fn caches(&self) -> &Caches {
        &self.0.caches
    }

    /// Reads from one snapshot of the database. Writers do not hold it up.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = lock(&self.0.readers).pop();
        let mut db = match idle {
            Some(db) => db,
            None => {
                let mut db = self.0.mode.open(self.dir())?;
                configure(&mut db)?;
                crate::catalogue::prepare_for_search(&db)?;
                db.pragma_update(None, "query_only", true)?;
                db
            }
        };
        let answer = query(&*db.transaction()?);
        let mut idle = lock(&self.0.readers);
        if idle.len() < MAX_IDLE_READERS {
            idle.push(db);
        }
        answer
    }

    /// Makes a change whole or not at all. It survives the death of any process, but the last
    /// seconds may be lost to a power cut.
    pub(crate) fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.transact(&mut lock(&self.0.writer), change)
    }

    /// As [`Lab::write`], and on the disk when it returns: for what a person did.
    pub(crate) fn write_durably<T>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let mut db = lock(&self.0.writer);
        db.pragma_update(None, "synchronous", "FULL")?;
        let answer = self.transact(&mut db, change);
        db.pragma_update(None, "synchronous", "NORMAL")?;
        answer
    }

    /// Moves the log into the database, and gives its room back, unless someone is reading.
    pub(crate) fn empty_log(&self) -> Result<()> {
        let mut db = lock(&self.0.writer);
        db.busy_timeout(Duration::ZERO)?;
        let emptied = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        db.busy_handler(Some(wait_for_lock))?;
        Ok(emptied?)
    }

    fn transact<T>(
        &self,
        db: &mut Connection,
        change: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let answer = change(&transaction).and_then(|answer| {
            transaction.commit()?;
            Ok(answer)
        });
        if answer.is_err() {
            // Ids that were rolled back will be given out again.
            self.caches().ancestry.clear();
            self.caches().specs.clear();
        }
        answer
    }
}

impl std::fmt::Debug for Lab {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Lab").field(&self.0.dir).finish()
    }
}

/// A new database beside stored files would have `gc` take them all for unused.
pub(crate) fn refuse_if_used(dir: &Path) -> Result<()> {
    if !dir.join(StoreSettings::FILE).exists() && Disk::new(dir).walk().flatten().next().is_none() {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "the lab in {} has stored files, but its {DATABASE} is missing or empty; nothing was changed: \
         restore that file from a backup, or name another folder to start anew",
        dir.display()
    )))
}

/// An empty file to take a lock on, which is made if it is not there.
pub(crate) fn open_lock(path: &Path) -> Result<File> {
    let file = File::open(path).or_else(|_| File::options().append(true).create(true).open(path));
    file.map_err(Error::io(path))
}

/// Such a file, with its lock taken.
pub(crate) fn lock_file(path: &Path, take: fn(&File) -> std::io::Result<()>) -> Result<File> {
    let file = open_lock(path)?;
    take(&file).map(|()| file).map_err(Error::io(path))
}

fn wait_for_lock(tries: i32) -> bool {
    std::thread::sleep(BUSY_PAUSE);
    BUSY_PAUSE * tries.unsigned_abs() < BUSY_TIMEOUT
}

fn configure(db: &mut Connection) -> Result<()> {
    db.busy_handler(Some(wait_for_lock))?;
    db.set_prepared_statement_cache_capacity(256);
    // Otherwise SQLite compiles a cached statement again whenever a limit or a verdict is bound.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(db.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216")?)
}

/// A panic in another thread rolls its transaction back, so what a lock guards is still sound.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
