//! The folder that holds all that a run writes, and the removal of whatever engines leave there.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::error::{Context, WorkError};
use crate::lock;

const PREFIX: &str = "framelab-run-";
/// Locked for as long as the run lives.
const LOCK: &str = "lock";
/// A disk with less room than this is full.
const MIN_ROOM: u64 = 64 << 10;
/// No case that has written less is to blame for that.
const MIN_BLAMED: u64 = 4 << 20;
/// How long the case that is to blame may take to end and to give its room back.
const ROOM_TIMEOUT: Duration = Duration::from_secs(4);
/// Deeper folders are moved up before they are removed, so that no path is too long.
const MAX_REMOVED_DEPTH: u32 = 8;

/// A run's folder, which goes when the run does.
pub(crate) struct Scratch {
    path: PathBuf,
    room_at_start: u64,
    /// When a job last found the disk full.
    full_at: Mutex<Option<Instant>>,
    _lock: File,
}

impl Scratch {
    /// Makes one under `parent`, and removes those of runs that were killed.
    pub fn new(parent: &Path) -> Result<Self, WorkError> {
        fs::create_dir_all(parent).writing(parent)?;
        let mut parent = parent.canonicalize().writing(parent)?;
        if !is_plain(&parent) {
            tracing::info!("ScummVM could write no pictures under {parent:?}; using /tmp");
            parent = "/tmp".into();
        }
        remove_abandoned(&parent);
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700));
        let path = builder.tempdir_in(&parent).writing(&parent)?.keep();
        // Locked before it gets its name, so that no other run finds it free.
        let lock = tempfile::NamedTempFile::new_in(&path).writing(&path)?;
        lock.as_file().lock().writing(&path)?;
        let lock = lock
            .persist(path.join(LOCK))
            .map_err(io::Error::from)
            .writing(&path)?;
        Ok(Self {
            room_at_start: room(&path),
            full_at: Mutex::default(),
            path,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// An engine on a full disk leaves broken frames, which must not count against the build.
    pub fn check_room(&self) -> Result<(), WorkError> {
        match self.is_full() {
            true => Err(io::Error::from(io::ErrorKind::StorageFull)).writing(&self.path),
            false => Ok(()),
        }
    }

    pub fn is_full(&self) -> bool {
        let is_full = room(&self.path) < MIN_ROOM;
        if is_full {
            *lock(&self.full_at) = Some(Instant::now());
        }
        is_full
    }

    pub fn was_full_since(&self, moment: Instant) -> bool {
        self.is_full() || *lock(&self.full_at) >= Some(moment)
    }

    /// Whether a case that has written so much is what filled the disk.
    pub fn is_to_blame(&self, written: u64) -> bool {
        written >= MIN_BLAMED.max(self.room_at_start / 3)
    }

    /// Waits for the room that a case which is to blame gives back.
    pub fn gets_room(&self) -> bool {
        let deadline = Instant::now() + ROOM_TIMEOUT;
        while self.room_at_start >= MIN_BLAMED && self.is_full() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
        self.room_at_start >= MIN_BLAMED && !self.is_full()
    }
}

fn room(folder: &Path) -> u64 {
    let disk = rustix::fs::statvfs(folder)
        .ok()
        .filter(|it| it.f_blocks > 0);
    disk.map_or(u64::MAX, |it| it.f_bavail.saturating_mul(it.f_frsize))
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Err(error) = remove(&self.path) {
            tracing::warn!("cannot remove {:?}: {error}", self.path);
        }
    }
}

/// Whether no part of a path is one that ScummVM would turn into punycode.
fn is_plain(path: &Path) -> bool {
    path.iter().skip(1).all(|part| {
        part.to_str()
            .is_some_and(crate::driver::scummvm::spells_as_is)
    })
}

fn remove_abandoned(parent: &Path) {
    let me = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(PREFIX.as_bytes())
            && entry
                .metadata()
                .is_ok_and(|folder| folder.is_dir() && folder.uid() == me)
            && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            let _ = remove(&entry.path());
        }
    }
}

/// Makes sure that a path is a real folder which its owner may use, whatever an engine made of it.
pub(super) fn open_folder(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() && found.mode() & 0o7777 == 0o755 => return Ok(()),
        Ok(found) if found.is_dir() => {}
        _ => remove(path).and_then(|()| fs::create_dir(path))?,
    }
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Removes anything, even folders that deny their owner, and follows no link.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(found) if found.is_dir() => {
            let mut moved = 0;
            while remove_inside(path, path, 0, &mut moved)? {}
            fs::remove_dir(path)
        }
        _ => fs::remove_file(path),
    }
}

/// Empties a folder, but moves those that lie too deep to `top`. Says whether it moved any.
fn remove_inside(folder: &Path, top: &Path, depth: u32, moved: &mut u64) -> io::Result<bool> {
    let before = *moved;
    let writable = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o700));
    open_folder(folder)?;
    for entry in fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()? {
        let path = entry.path();
        if !entry.file_type()?.is_dir() {
            fs::remove_file(path)?;
        } else if depth < MAX_REMOVED_DEPTH {
            remove_inside(&path, top, depth + 1, moved)?;
            fs::remove_dir(path)?;
        } else {
            writable(&path)?;
            let names = std::iter::repeat_with(|| {
                *moved += 1;
                top.join(format!("moved-{moved}"))
            });
            let free = { names }.find(|it| it.symlink_metadata().is_err());
            fs::rename(path, free.unwrap_or_default())?;
        }
    }
    Ok(*moved > before)
}

/// Whether a folder is no part of a game that it lies in, as for its digest.
pub(super) fn is_foreign(entry: &walkdir::DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && ([&b".git"[..], b".hg", b".svn", b".framelab"].contains(&name)
            || name.starts_with(PREFIX.as_bytes())
            || entry.path().join("framelab.db").is_file())
}
