//! Measures what a case has written. Walking its folder is slow, so while the case runs that is
//! done only now and then, or as soon as the disk as a whole is filling.

use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use walkdir::WalkDir;

/// The longest time between two walks. Others may free room as fast as a case takes it.
const MAX_WAIT: Duration = Duration::from_secs(2);
/// A folder that lies deeper may hold what no path can name, so it counts as past any limit.
const MAX_DEPTH: usize = 100;

pub(crate) struct DiskUsage<'a> {
    folder: &'a Path,
    /// What the lab itself had put there.
    at_start: u64,
    walked: Instant,
    room_then: u64,
}

impl<'a> DiskUsage<'a> {
    /// What any file counts as, since even an empty one takes room.
    pub const MIN_BYTES: u64 = 1024;

    pub fn start(folder: &'a Path) -> Self {
        Self {
            folder,
            at_start: bytes_under(folder),
            walked: Instant::now(),
            room_then: room(folder),
        }
    }

    /// Whether it is time to measure, or the disk has lost so many bytes since the last time.
    pub fn is_due(&self, bytes: u64) -> bool {
        self.walked.elapsed() >= MAX_WAIT
            || self.room_then.saturating_sub(room(self.folder)) > bytes
    }

    /// How much the folder has grown.
    pub fn measure(&mut self) -> u64 {
        (self.walked, self.room_then) = (Instant::now(), room(self.folder));
        bytes_under(self.folder).saturating_sub(self.at_start)
    }
}

fn room(folder: &Path) -> u64 {
    rustix::fs::statvfs(folder).map_or(0, |disk| {
        let for_files = disk.f_ffree.saturating_mul(DiskUsage::MIN_BYTES);
        disk.f_bfree
            .saturating_mul(disk.f_frsize)
            .saturating_add(for_files)
    })
}

fn bytes_under(folder: &Path) -> u64 {
    let walk = WalkDir::new(folder)
        .follow_root_links(false)
        .max_depth(MAX_DEPTH);
    let sizes = walk.into_iter().map(|entry| match entry {
        Ok(entry) if entry.depth() == MAX_DEPTH => u64::MAX,
        Ok(entry) if entry.file_type().is_file() => entry.metadata().map_or(0, |file| file.len()),
        Err(error)
            if error
                .io_error()
                .is_some_and(|it| it.kind() == ErrorKind::InvalidFilename) =>
        {
            u64::MAX
        }
        _ => 0,
    });
    sizes.fold(0, |sum, size| {
        sum.saturating_add(size.max(DiskUsage::MIN_BYTES))
    })
}
