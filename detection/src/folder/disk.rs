//! Folders on disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{FileError, Folder, Source, StoredFile, packed};
use crate::hash::sha256;
use crate::{name, platform};

/// The most files and folders that one walk lists.
pub const MAX_FILES: usize = 1_000_000;

struct Disk(Vec<PathBuf>);

impl Disk {
    fn with<T>(
        &self,
        file: usize,
        read: impl FnOnce(File) -> io::Result<T>,
    ) -> Result<T, FileError> {
        let path = &self.0[file];
        File::open(path).and_then(read).map_err(unreadable(path))
    }
}

impl Source for Disk {
    fn read(&self, file: usize, offset: u64, length: u64) -> Result<Vec<u8>, FileError> {
        self.with(file, |mut file| {
            let mut bytes = vec![0; length as usize];
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut bytes)?;
            Ok(bytes)
        })
    }

    fn sha256(&self, file: usize) -> Result<Option<String>, FileError> {
        self.with(file, sha256).map(Some)
    }
}

impl Folder {
    /// Lists everything below `root`, through links, or in it if it is a zip or a disc image.
    pub fn open(root: &Path) -> Result<Self, FileError> {
        Self::open_with_progress(root, |_| ())
    }

    /// Like [`Self::open`], but of a hybrid disc it takes the side for a platform.
    pub fn open_for(root: &Path, platform: Option<&str>) -> Result<Self, FileError> {
        match root.is_file() && platform.is_some_and(platform::has_forks) {
            true => packed::open(root, true).map_err(unreadable(root)),
            false => Self::open(root),
        }
    }

    /// Like [`Self::open`]; `progress` is told how many files have been found.
    pub fn open_with_progress(
        root: &Path,
        mut progress: impl FnMut(usize),
    ) -> Result<Self, FileError> {
        if root.is_file() {
            return packed::open(root, false).map_err(unreadable(root));
        }
        fs::read_dir(root).map_err(unreadable(root))?;
        let (mut stored, mut paths, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
        for (count, item) in walk.into_iter().enumerate() {
            if count > MAX_FILES {
                return Err(FileError::TooManyFiles(MAX_FILES));
            }
            match item.and_then(|item| Ok((item.metadata()?, item.into_path()))) {
                // Opening a pipe or a device could block for ever.
                Ok((metadata, _)) if !metadata.is_file() => {}
                Ok((metadata, path)) => {
                    let inside = path.strip_prefix(root).unwrap_or(&path);
                    let components: Vec<_> = inside.iter().map(|it| it.to_string_lossy()).collect();
                    stored.push(StoredFile {
                        path: components.join("/"),
                        size: metadata.len(),
                    });
                    paths.push(path);
                    progress(paths.len());
                }
                Err(error) => problems.push(problem(&error)),
            }
        }
        let name = last_component(&root.canonicalize().map_err(unreadable(root))?);
        Ok(Self {
            problems,
            ..Self::new(name, stored, Box::new(Disk(paths)))
        })
    }

    /// Just one file and its containers, and its path in them. The file itself need not exist.
    pub fn around(file: &Path) -> Result<(Self, String), FileError> {
        let parent = file.parent().unwrap_or(file);
        let name = last_component(file);
        let encoded = name::as_matched(&name);
        let sidecars = [
            format!("{name}.rsrc"),
            format!("{name}.bin"),
            format!("._{encoded}"),
            format!("__MACOSX/._{encoded}"),
        ];
        let sidecars = sidecars.map(|inside| (parent.join(&inside), inside));
        let (mut stored, mut paths) = (Vec::new(), Vec::new());
        let mut problem = None;
        for (path, inside) in [(file.to_owned(), name.clone())]
            .into_iter()
            .chain(sidecars)
        {
            match fs::metadata(&path) {
                Ok(metadata) if metadata.is_file() => {
                    stored.push(StoredFile {
                        path: inside,
                        size: metadata.len(),
                    });
                    paths.push(path);
                }
                Ok(_) if path == file => problem = Some(io::Error::other("not a regular file")),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    problem = problem.or(Some(error))
                }
                Err(error) if path == file => return Err(unreadable(file)(error)),
                _ => {}
            }
        }
        match problem {
            Some(error) if stored.is_empty() => Err(unreadable(file)(error)),
            _ => Ok((
                Self::new(String::new(), stored, Box::new(Disk(paths))),
                name,
            )),
        }
    }
}

fn last_component(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> FileError {
    move |reason| FileError::Unreadable {
        path: path.to_owned(),
        reason,
    }
}

fn problem(error: &walkdir::Error) -> String {
    let path = error.path().unwrap_or(Path::new(""));
    match (error.loop_ancestor(), error.io_error()) {
        (Some(ancestor), _) => format!("skipped {path:?}: the link loops back to {ancestor:?}"),
        (_, Some(reason)) => format!("skipped {path:?}: {reason}"),
        _ => format!("skipped {path:?}"),
    }
}
