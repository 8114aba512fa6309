//! Keeps a [`Cache`] within its bound, dropping what was used longest ago. What cannot be listed
//! or removed is passed over: another process may be trimming too.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Cache;
use super::cache::{LOCK, links};

/// A download that has not grown for this long was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

impl Cache {
    /// Brings the cache within its bound, as far as the trees in use allow.
    pub fn trim(&self) {
        self.make_room(0);
    }

    /// The bytes in its files.
    pub fn size(&self) -> u64 {
        list(&self.files()).iter().map(|(_, it)| it.len()).sum()
    }

    pub(super) fn make_room(&self, room: u64) {
        for (draft, metadata) in list(&self.drafts()) {
            if used(&metadata)
                .elapsed()
                .is_ok_and(|age| age > ABANDONED_AFTER)
            {
                let _ = fs::remove_file(&draft).or_else(|_| fs::remove_dir_all(&draft));
            }
        }
        let mut excess = self.size().saturating_add(room).saturating_sub(self.limit);
        let last_use = |home: &Path| fs::metadata(home.join(LOCK)).ok().map(|it| used(&it));
        let homes = list(&self.trees()).into_iter();
        let mut homes: Vec<_> = homes.map(|(home, _)| (last_use(&home), home)).collect();
        homes.sort();
        for (last_use, home) in homes {
            excess = self.drop_loose_files(excess, last_use.unwrap_or(SystemTime::UNIX_EPOCH));
            if excess == 0 {
                return;
            }
            self.evict(&home);
        }
        self.drop_loose_files(excess, SystemTime::now());
    }

    /// Removes files that are in no tree and were last used by `until`; gives the excess left.
    fn drop_loose_files(&self, mut excess: u64, until: SystemTime) -> u64 {
        if excess == 0 {
            return 0;
        }
        let mut files = list(&self.files());
        files.retain(|(_, it)| links(it) == 1 && used(it) <= until);
        files.sort_by_key(|(_, it)| used(it));
        for (file, metadata) in files {
            if excess > 0 && fs::remove_file(file).is_ok() {
                excess = excess.saturating_sub(metadata.len());
            }
        }
        excess
    }

    fn evict(&self, home: &Path) {
        let Ok(lock) = File::options()
            .append(true)
            .create(true)
            .open(home.join(LOCK))
        else {
            return;
        };
        if lock.try_lock().is_ok()
            && lock.metadata().is_ok_and(|it| links(&it) > 0)
            // Moved away first, so that no process finds half an entry; dropping removes it.
            && let Ok(bin) = tempfile::tempdir_in(self.drafts())
        {
            let _ = fs::rename(home, bin.path().join("evicted"));
        }
    }
}

fn used(metadata: &Metadata) -> SystemTime {
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}

fn list(folder: &Path) -> Vec<(PathBuf, Metadata)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let describe = |entry: fs::DirEntry| Some((entry.path(), entry.metadata().ok()?));
    entries.filter_map(describe).collect()
}
