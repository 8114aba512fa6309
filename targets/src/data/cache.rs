//! Digests of files that have not changed since they were last read.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use framelab_model::Digest;
use serde::{Deserialize, Serialize};

/// File systems round their clocks, FAT to two seconds. A file that is younger than this could
/// be written again and keep its stamp, so its digest is not remembered.
const MIN_FILE_AGE: Duration = Duration::from_secs(3);

/// Past this many entries, saving keeps only those that this process used.
const MAX_ENTRIES: usize = 200_000;

/// All that the file system says about a file's content. No program can set the change time, so
/// an edit that restores the size and the modification time still gives a new stamp.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Stamp {
    device: u64,
    inode: u64,
    size: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    #[cfg(unix)]
    pub(super) fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.size(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    /// Without a change time nothing can be trusted, so every file is read.
    #[cfg(not(unix))]
    pub(super) fn of(_: &Metadata) -> Option<Self> {
        None
    }

    fn is_settled_at(&self, moment: SystemTime) -> bool {
        let seconds = u64::try_from(self.changed.0).unwrap_or(0);
        let now = moment.duration_since(SystemTime::UNIX_EPOCH);
        now.is_ok_and(|now| now.saturating_sub(MIN_FILE_AGE).as_secs() > seconds)
    }
}

#[derive(Debug)]
struct Entry {
    digest: Digest,
    used: bool,
}

/// Saves reading gigabytes of unchanged game data at every run. Losing it costs only time.
#[derive(Debug, Default)]
pub struct HashCache {
    file: Option<PathBuf>,
    entries: HashMap<Stamp, Entry>,
    grown: bool,
}

impl HashCache {
    /// The cache of a cache folder. One that is absent or damaged is empty.
    /// [`HashCache::default`] gives one that has no file.
    pub fn open(folder: &Path) -> Self {
        let file = folder.join("hashes");
        let stored = fs::read(&file).ok().and_then(|bytes| decode(&bytes));
        let unused = |(stamp, digest)| {
            let used = false;
            (stamp, Entry { digest, used })
        };
        Self {
            entries: stored.into_iter().flatten().map(unused).collect(),
            file: Some(file),
            grown: false,
        }
    }

    /// Writes what has been learnt, in one step, so that several processes may share the file.
    pub fn save(&mut self) -> io::Result<()> {
        let Some(file) = self.file.as_deref().filter(|_| self.grown) else {
            return Ok(());
        };
        if self.entries.len() > MAX_ENTRIES {
            self.entries.retain(|_, entry| entry.used);
        }
        let stored = self.entries.iter();
        let stored: Vec<_> = stored.map(|(stamp, entry)| (stamp, entry.digest)).collect();
        let body = serde_json::to_vec(&stored)?;
        let folder = file.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(Digest::of(&body).as_bytes())?;
        draft.write_all(&body)?;
        draft.persist(file)?;
        self.grown = false;
        Ok(())
    }

    pub(super) fn get(&mut self, stamp: Stamp) -> Option<Digest> {
        let entry = self.entries.get_mut(&stamp)?;
        entry.used = true;
        Some(entry.digest)
    }

    /// Remembers the digest of a file that kept this stamp while it was read, from `read_at` on.
    pub(super) fn put(&mut self, stamp: Stamp, digest: Digest, read_at: SystemTime) {
        if stamp.is_settled_at(read_at) {
            self.entries.insert(stamp, Entry { digest, used: true });
            self.grown = true;
        }
    }
}

/// The file is the digest of its body, then the body.
fn decode(bytes: &[u8]) -> Option<Vec<(Stamp, Digest)>> {
    let (check, body) = bytes.split_first_chunk::<32>()?;
    (Digest::of(body).as_bytes() == check)
        .then(|| serde_json::from_slice(body).ok())
        .flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    const STAMP: Stamp = Stamp {
        device: 1,
        inode: 2,
        size: 3,
        modified: (100, 0),
        changed: (100, 0),
    };

    fn at(seconds: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)
    }

    #[test]
    fn a_file_that_was_just_written_is_not_remembered() {
        let mut cache = HashCache::default();
        for moment in [50, 100, 103] {
            cache.put(STAMP, Digest::of("a"), at(moment));
            assert_eq!(cache.get(STAMP), None);
        }
        cache.put(STAMP, Digest::of("a"), at(104));
        assert_eq!(cache.get(STAMP), Some(Digest::of("a")));
    }

    #[test]
    fn a_saved_cache_comes_back_unless_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = HashCache::open(folder.path());
        cache.put(STAMP, Digest::of("a"), at(200));
        cache.save().unwrap();
        let reopened = || HashCache::open(folder.path()).get(STAMP);
        assert_eq!(reopened(), Some(Digest::of("a")));

        let file = folder.path().join("hashes");
        let mut bytes = fs::read(&file).unwrap();
        let digit = bytes.len() - 5;
        bytes[digit] = if bytes[digit] == b'0' { b'1' } else { b'0' };
        fs::write(&file, bytes).unwrap();
        assert_eq!(reopened(), None);
    }
}
