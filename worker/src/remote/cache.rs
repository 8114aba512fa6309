//! Builds, game data and baseline pictures on a worker's disk, by digest.
//!
//! `files/` holds each file once. A folder under `trees/` is made of hard links to them, so a new
//! build costs only the files that changed. Several processes may share one cache: a tree that is
//! in use is locked, and nothing has its final name before it is whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use framelab_model::{Blob, BlobKind, Digest, LabLink, Tree};
use framelab_targets::{HashCache, snapshot};
use futures_util::future::try_join_all;
use tempfile::{NamedTempFile, TempDir, TempPath};

use super::{PARALLEL_TRANSFERS, TransferError, at, blocking, is_blob};

pub(super) const LOCK: &str = "lock";

/// A folder of bounded size. What it holds is checked whenever it is used, so losing or damaging
/// it costs only time.
#[derive(Debug, Clone)]
pub struct Cache {
    folder: PathBuf,
    pub(super) limit: u64,
}

/// A tree as a folder on this machine. It stays there until this is dropped, and must not be
/// written to.
#[derive(Debug)]
pub struct Checkout {
    pub root: PathBuf,
    pub tree: Tree,
    _lock: File,
}

/// A file's mode belongs to all its links, so a program is kept apart from equal plain data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Content {
    blob: Blob,
    executable: bool,
}

/// A file that a tree needs, and the places where it goes.
struct NeededFile {
    content: Content,
    size: u64,
    places: Vec<PathBuf>,
}

impl Cache {
    /// The bound of a cache that is given none: 20 GiB.
    pub const DEFAULT_LIMIT: u64 = 20 << 30;

    /// Uses `fetched/` under a cache folder, and keeps its files within `limit` bytes.
    pub fn open(folder: &Path, limit: u64) -> Result<Self, TransferError> {
        let folder = std::path::absolute(folder.join("fetched")).map_err(at(folder))?;
        let cache = Self { folder, limit };
        for part in [cache.files(), cache.trees(), cache.drafts()] {
            fs::create_dir_all(&part).map_err(at(&part))?;
        }
        Ok(cache)
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The list of a build's files, or of a target's.
    pub async fn tree(&self, lab: &dyn LabLink, digest: Digest) -> Result<Tree, TransferError> {
        let draft = self.draft()?;
        self.fetch(lab, Blob::file(digest), &draft).await?;
        let bytes = fs::read(&draft).map_err(at(&draft))?;
        serde_json::from_slice(&bytes).map_err(|_| TransferError::NotATree(digest))
    }

    /// A build or a target's data as a folder. Only the files that are not here are fetched.
    pub async fn check_out(
        &self,
        lab: &dyn LabLink,
        digest: Digest,
    ) -> Result<Checkout, TransferError> {
        let tree = self.tree(lab, digest).await?;
        let home = self.trees().join(digest.to_string());
        let root = home.join("root");
        let (cache, path) = (self.clone(), root.clone());
        let (lock, is_whole) = blocking(move || {
            let lock = hold(path.parent().unwrap_or(&path)).map_err(at(&path))?;
            Ok::<_, TransferError>((lock, cache.is_whole(&path, digest)))
        })
        .await?;
        if !is_whole {
            if let Ok(damaged) = TempDir::new_in(&home) {
                let _ = fs::rename(&root, damaged.path().join("root"));
            }
            let draft = TempDir::new_in(&home).map_err(at(&home))?;
            let made = draft.path().join("root");
            self.fill(lab, &tree, &made).await?;
            match fs::rename(&made, &root) {
                // Another process has made the same folder meanwhile.
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => {}
                other => other.map_err(at(&root))?,
            }
        }
        Ok(Checkout {
            root,
            tree,
            _lock: lock,
        })
    }

    /// Writes a blob to a file, from here if it can.
    pub async fn fetch(
        &self,
        lab: &dyn LabLink,
        blob: Blob,
        to: &Path,
    ) -> Result<(), TransferError> {
        let (kept, copy) = (self.plain_path(blob), to.to_owned());
        let recall = move || {
            fs::copy(&kept, &copy)?;
            touch(&kept);
            is_blob(blob, &copy)
        };
        if !blocking(recall).await.unwrap_or(false) {
            lab.fetch(blob, to).await?;
            self.keep(blob, to).await;
        }
        Ok(())
    }

    /// Keeps a copy of a blob, if there is room on the disk.
    pub(super) async fn keep(&self, blob: Blob, from: &Path) {
        let (cache, from) = (self.clone(), from.to_owned());
        blocking(move || {
            let draft = cache.draft().ok()?;
            fs::copy(from, &draft).ok()?;
            set_mode(&draft, false).ok()?;
            draft.persist(cache.plain_path(blob)).ok()
        })
        .await;
    }

    fn is_whole(&self, root: &Path, digest: Digest) -> bool {
        let mut hashes = HashCache::open(&self.folder);
        let is_whole = snapshot(root, &mut hashes).is_ok_and(|tree| tree.digest() == digest);
        let _ = hashes.save();
        is_whole
    }

    async fn fill(&self, lab: &dyn LabLink, tree: &Tree, root: &Path) -> Result<(), TransferError> {
        let (cache, tree, root) = (self.clone(), tree.clone(), root.to_owned());
        let lacking = blocking(move || {
            let mut wanted = lay_out(&tree, &root)?;
            wanted.retain(|file| cache.link_kept(file).is_err());
            let room = wanted.iter().map(|file| file.size);
            cache.make_room(room.fold(0, u64::saturating_add));
            Ok::<_, TransferError>(wanted)
        })
        .await?;
        let lacking = &lacking;
        let lane = |first| async move {
            for file in lacking.iter().skip(first).step_by(PARALLEL_TRANSFERS) {
                let draft = self.draft()?;
                lab.fetch(file.content.blob, &draft).await?;
                set_mode(&draft, file.content.executable).map_err(at(&draft))?;
                for place in &file.places {
                    link(&draft, place).map_err(at(place))?;
                }
                let kept = self.path_of(file.content);
                draft.persist(&kept).map_err(|it| at(&kept)(it.error))?;
            }
            Ok::<_, TransferError>(())
        };
        try_join_all((0..PARALLEL_TRANSFERS).map(lane))
            .await
            .map(drop)
    }

    fn link_kept(&self, file: &NeededFile) -> io::Result<()> {
        let kept = self.path_of(file.content);
        if !is_blob(file.content.blob, &kept)? {
            return Err(ErrorKind::InvalidData.into());
        }
        set_mode(&kept, file.content.executable)?;
        file.places.iter().try_for_each(|place| link(&kept, place))
    }

    fn draft(&self) -> Result<TempPath, TransferError> {
        let draft = NamedTempFile::new_in(self.drafts()).map_err(at(&self.folder))?;
        Ok(draft.into_temp_path())
    }

    fn plain_path(&self, blob: Blob) -> PathBuf {
        let executable = false;
        self.path_of(Content { blob, executable })
    }

    fn path_of(&self, Content { blob, executable }: Content) -> PathBuf {
        let ending = match blob.kind {
            BlobKind::Picture => ".png",
            BlobKind::File if executable => ".x",
            BlobKind::File => "",
        };
        self.files().join(format!("{}{ending}", blob.digest))
    }

    pub(super) fn files(&self) -> PathBuf {
        self.folder.join("files")
    }

    pub(super) fn trees(&self) -> PathBuf {
        self.folder.join("trees")
    }

    pub(super) fn drafts(&self) -> PathBuf {
        self.folder.join("drafts")
    }
}

/// Makes a tree's folders, and lists its files by content.
fn lay_out(tree: &Tree, root: &Path) -> Result<Vec<NeededFile>, TransferError> {
    let make = |folder: &Path| fs::create_dir_all(folder).map_err(at(folder));
    make(root)?;
    for folder in &tree.empty_folders {
        make(&root.join(Tree::decode_path(folder)?))?;
    }
    let mut wanted = BTreeMap::new();
    for entry in &tree.files {
        let place = root.join(Tree::decode_path(&entry.path)?);
        make(place.parent().unwrap_or(root))?;
        let content = Content {
            blob: Blob::file(entry.digest),
            executable: entry.executable,
        };
        let file = wanted.entry(content).or_insert(NeededFile {
            content,
            size: entry.size,
            places: Vec::new(),
        });
        file.places.push(place);
    }
    Ok(wanted.into_values().collect())
}

/// Takes a shared lock on a tree's cache entry, and marks it as used now.
fn hold(home: &Path) -> io::Result<File> {
    loop {
        fs::create_dir_all(home)?;
        let path = home.join(LOCK);
        let lock = match File::create(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            other => other?,
        };
        lock.lock_shared()?;
        // Whoever held it may have been evicting the tree, lock file and all.
        if links(&lock.metadata()?) > 0 {
            lock.set_modified(SystemTime::now())?;
            return Ok(lock);
        }
    }
}

/// A file system may have no hard links, or no more for this file.
fn link(from: &Path, to: &Path) -> io::Result<()> {
    let _ = fs::remove_file(to);
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
}

fn touch(path: &Path) {
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

#[cfg(unix)]
pub(super) fn links(metadata: &fs::Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::nlink(metadata)
}

#[cfg(not(unix))]
pub(super) fn links(_: &fs::Metadata) -> u64 {
    1
}

#[cfg(unix)]
fn set_mode(path: &Path, executable: bool) -> io::Result<()> {
    let mode = if executable { 0o755 } else { 0o644 };
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: bool) -> io::Result<()> {
    Ok(())
}
