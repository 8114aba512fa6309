//! Knowing a folder by its content.

mod cache;
pub(crate) mod walk;

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use framelab_model::{Digest, Tree, TreeEntry};
use rayon::prelude::*;
use sha2::{Digest as _, Sha256};

pub use cache::HashCache;
use cache::Stamp;
pub use walk::SnapshotError;

/// Every file under a folder, with links followed.
///
/// Left out are links that lead nowhere or in a circle, pipes, sockets and devices, labs, and
/// the folders of version control. Call [`HashCache::save`] afterwards.
pub fn snapshot(folder: &Path, cache: &mut HashCache) -> Result<Tree, SnapshotError> {
    let listing = walk::list(folder)?;
    let mut files = Vec::with_capacity(listing.files.len());
    let mut unknown = Vec::new();
    for (path, metadata) in &listing.files {
        match Stamp::of(metadata).and_then(|stamp| cache.get(stamp)) {
            Some(digest) => files.push(entry(path, metadata, digest)),
            None => unknown.push(path),
        }
    }
    let read_at = SystemTime::now();
    let read = unknown.par_iter().map(|path| read(&folder.join(path)));
    let read: Vec<_> = read.collect::<Result<_, _>>()?;
    for (path, (metadata, digest)) in unknown.into_iter().zip(read) {
        if let Some(stamp) = Stamp::of(&metadata) {
            cache.put(stamp, digest, read_at);
        }
        files.push(entry(path, &metadata, digest));
    }
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    let empty_folders = listing.empty_folders.iter();
    let mut empty_folders: Vec<_> = empty_folders.map(|path| Tree::encode_path(path)).collect();
    empty_folders.sort_unstable();
    Ok(Tree {
        files,
        empty_folders,
    })
}

/// The tree that holds one file under its own name, such as a lone program.
pub fn snapshot_file(file: &Path, cache: &mut HashCache) -> Result<Tree, SnapshotError> {
    let metadata = file.metadata().map_err(SnapshotError::unreadable(file))?;
    if !metadata.is_file() {
        let error = io::Error::other("it is not a plain file");
        return Err(SnapshotError::unreadable(file)(error));
    }
    let (metadata, digest) = match Stamp::of(&metadata).and_then(|stamp| cache.get(stamp)) {
        Some(digest) => (metadata, digest),
        None => {
            let read_at = SystemTime::now();
            let (metadata, digest) = read(file)?;
            if let Some(stamp) = Stamp::of(&metadata) {
                cache.put(stamp, digest, read_at);
            }
            (metadata, digest)
        }
    };
    let name = Path::new(file.file_name().unwrap_or_default());
    Ok(Tree {
        files: vec![entry(name, &metadata, digest)],
        empty_folders: Vec::new(),
    })
}

fn entry(path: &Path, metadata: &Metadata, digest: Digest) -> TreeEntry {
    TreeEntry {
        path: Tree::encode_path(path),
        digest,
        size: metadata.len(),
        executable: is_executable(metadata),
    }
}

/// A file's digest, with the metadata that held from before the first byte until after the last.
fn read(path: &Path) -> Result<(Metadata, Digest), SnapshotError> {
    let unreadable = SnapshotError::unreadable(path);
    let mut file = File::open(path).map_err(&unreadable)?;
    let before = file.metadata().map_err(&unreadable)?;
    let mut hasher = Sha256::new();
    let mut buffer = [0; 64 << 10];
    loop {
        match file.read(&mut buffer) {
            Ok(0) => break,
            Ok(length) => hasher.update(&buffer[..length]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(unreadable(error)),
        }
    }
    let after = file.metadata().map_err(&unreadable)?;
    if before.len() != after.len() || before.modified().ok() != after.modified().ok() {
        return Err(SnapshotError::Changing(path.to_owned()));
    }
    Ok((before, hasher.into()))
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    use std::os::unix::fs::PermissionsExt;
    metadata.permissions().mode() & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
