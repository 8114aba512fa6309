//! A working copy of a game, in which only what a case changed is copied again.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::scratch::{is_foreign, open_folder, remove};

pub(super) struct WorkingCopy {
    original: PathBuf,
    /// By path from the top, so that a folder comes before what it holds.
    entries: BTreeMap<PathBuf, Entry>,
}

enum Entry {
    Folder,
    /// As it was when last copied.
    File(Option<Stamp>),
}

/// No program can change a file and keep all of this: the kernel alone sets the change time.
#[derive(PartialEq, Eq)]
struct Stamp {
    inode: u64,
    size: u64,
    mode: u32,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        Self {
            inode: file.ino(),
            size: file.len(),
            mode: file.mode(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}

impl WorkingCopy {
    /// A copy that has nothing in it until it is restored.
    pub fn of(original: &Path) -> io::Result<Self> {
        let entry = |is_folder| {
            if is_folder {
                Entry::Folder
            } else {
                Entry::File(None)
            }
        };
        let entries = list(original)?
            .into_iter()
            .map(|(path, is_folder)| (path, entry(is_folder)));
        Ok(Self {
            original: original.to_owned(),
            entries: entries.collect(),
        })
    }

    pub fn original(&self) -> &Path {
        &self.original
    }

    /// Makes `root` equal to the original, less the top entries that `is_left_out` picks.
    pub fn restore(&mut self, root: &Path, is_left_out: impl Fn(&str) -> bool) -> io::Result<()> {
        let is_wanted = |path: &Path| {
            !path
                .iter()
                .next()
                .and_then(|top| top.to_str())
                .is_some_and(&is_left_out)
        };
        let folders = self
            .entries
            .iter()
            .filter(|(_, entry)| matches!(entry, Entry::Folder));
        let folders = folders
            .map(|(path, _)| path.as_path())
            .filter(|path| is_wanted(path));
        for folder in [Path::new("")].into_iter().chain(folders) {
            // With a slash at its end, a path would be followed if it had become a link.
            let place: PathBuf = root.join(folder).components().collect();
            open_folder(&place)?;
            for found in fs::read_dir(&place)? {
                let path = folder.join(found?.file_name());
                if !self.entries.contains_key(&path) || !is_wanted(&path) {
                    remove(&root.join(path))?;
                }
            }
        }
        for (path, entry) in self.entries.iter_mut().filter(|(path, _)| is_wanted(path)) {
            let place = root.join(path);
            let now = || {
                fs::symlink_metadata(&place)
                    .ok()
                    .map(|file| Stamp::of(&file))
            };
            if let Entry::File(stamp) = entry
                && (stamp.is_none() || *stamp != now())
            {
                remove(&place)?;
                copy_file(&self.original.join(path), &place)?;
                *stamp = now();
            }
        }
        Ok(())
    }
}

/// The files and folders under one, with links followed, and whether each is a folder. Links that
/// lead nowhere or in a circle are left out, and so are pipes and devices.
pub(super) fn list(folder: &Path) -> io::Result<Vec<(PathBuf, bool)>> {
    let mut listed = Vec::new();
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
    for entry in walk.into_iter().filter_entry(|entry| !is_foreign(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() || entry.file_type().is_file() => {
                let inside = entry
                    .path()
                    .strip_prefix(folder)
                    .map_err(io::Error::other)?;
                listed.push((inside.to_owned(), entry.file_type().is_dir()));
            }
            Err(error) if !error.path().is_some_and(Path::is_symlink) => return Err(error.into()),
            _ => {}
        }
    }
    Ok(listed)
}

/// The copy is writable. It keeps the original's time, so that even an instant write shows.
pub(super) fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("{from:?}: {error}"));
    let mut original = File::open(from).map_err(named)?;
    let (metadata, mut copy) = (original.metadata()?, File::create_new(to)?);
    io::copy(&mut original, &mut copy).map_err(named)?;
    copy.set_permissions(Permissions::from_mode(metadata.mode() & 0o777 | 0o600))?;
    copy.set_modified(metadata.modified()?)
}
