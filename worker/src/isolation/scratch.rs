//! The folder that holds all that a run writes, and the removal of whatever engines leave there.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::error::{Context, WorkError};

const PREFIX: &str = "framelab-run-";
/// Locked for as long as the run lives.
const LOCK: &str = "lock";

/// A run's folder, which goes when the run does.
pub(crate) struct Scratch {
    path: PathBuf,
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
        Ok(Self { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// An engine on a full disk leaves broken frames, which must not count against the build.
    pub fn check_room(&self) -> Result<(), WorkError> {
        match rustix::fs::statvfs(&self.path) {
            Ok(disk)
                if disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < 64 << 10 =>
            {
                Err(io::Error::from(io::ErrorKind::StorageFull)).writing(&self.path)
            }
            _ => Ok(()),
        }
    }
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
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_folder(path)?;
            fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
            fs::remove_dir(path)
        }),
        _ => fs::remove_file(path),
    }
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
