//! The files of a zip.

use std::fs::File;
use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;

use super::{Members, Reading, damaged};
use crate::folder::{MAX_FILES, StoredFile};
use crate::name;

/// Deflate packs no more than about a thousand to one, so this also bounds the work.
const MAX_MEMBER_BYTES: u64 = 8 << 30;

pub(super) struct Zip {
    archive: Mutex<ZipArchive<File>>,
    indexes: Vec<usize>,
}

impl Members for Zip {
    fn with(&self, file: usize, offset: u64, read: &mut Reading<'_>) -> io::Result<()> {
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let member = archive.by_index(self.indexes[file])?;
        let size = member.size();
        let mut member = member.take(size);
        io::copy(&mut (&mut member).take(offset), &mut io::sink())?;
        read(&mut member)
    }
}

/// If all is in one folder, that is the game's, and gives it its `name`.
pub(super) fn list(file: File, name: &mut String) -> io::Result<(Vec<StoredFile>, Zip)> {
    let mut archive = ZipArchive::new(file)?;
    if archive.len() > MAX_FILES {
        return Err(damaged("it holds more than 1,000,000 files"));
    }
    let (mut stored, mut indexes) = (Vec::new(), Vec::new());
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index)?;
        if member.size() > MAX_MEMBER_BYTES {
            return Err(damaged("a file in it is over 8 GiB"));
        }
        if member.is_file() {
            let path = beside_its_file(&member.name()?.replace('\\', "/"));
            let size = member.size();
            stored.push(StoredFile { path, size });
            indexes.push(index);
        }
    }
    let top = stored.first().and_then(|file| file.path.split_once('/'));
    if let Some(top) = top.map(|(top, _)| format!("{top}/"))
        && stored.iter().all(|file| file.path.starts_with(&top))
    {
        stored
            .iter_mut()
            .for_each(|file| drop(file.path.drain(..top.len())));
        *name = top.trim_end_matches('/').to_owned();
    }
    let archive = Mutex::new(archive);
    Ok((stored, Zip { archive, indexes }))
}

/// macOS keeps the forks of a zip's files in a tree of their own.
fn beside_its_file(path: &str) -> String {
    let (folder, last) = name::split_last(path.strip_prefix("__MACOSX/").unwrap_or(path));
    match last.strip_prefix("._") {
        Some(owner) => format!("{folder}._{}", name::as_matched(owner)),
        None => format!("{folder}{last}"),
    }
}
