//! Frames from SDL's dummy video driver, which saves every screen update in the working folder.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use framelab_frames::MAX_FILE_BYTES;
use framelab_model::{Digest, SdlCapture};

use super::Found;
use crate::collect::read_plain;

pub(super) const PREFIX: &str = "SDL_window";

/// Follows the updates as they come, and deletes those that are no frames, so that an engine
/// that redraws one picture for ever fills no disk.
pub(crate) struct Capture<'a> {
    settings: SdlCapture,
    folder: &'a Path,
    previous: Option<Digest>,
    skipped: u32,
    frames: Vec<PathBuf>,
    /// All that was dealt with and is still there.
    known: HashSet<PathBuf>,
}

impl<'a> Capture<'a> {
    pub fn new(settings: SdlCapture, folder: &'a Path) -> Self {
        Self {
            settings,
            folder,
            previous: None,
            skipped: 0,
            frames: Vec::new(),
            known: HashSet::new(),
        }
    }

    /// Reads the new updates, and says whether it has all its frames. While the engine runs,
    /// the newest update may be half written.
    pub fn advance(&mut self, is_running: bool) -> bool {
        let mut updates = self.new_updates().into_iter().peekable();
        while let Some((_, path)) = updates.next().filter(|_| !self.is_full()) {
            let file = read_plain(&path, MAX_FILE_BYTES).unwrap_or_default();
            if is_running && updates.peek().is_none() && !is_whole(&file) {
                break;
            }
            let digest = Some(Digest::of(&file));
            let is_repeat = std::mem::replace(&mut self.previous, digest) == digest;
            if !is_repeat && self.skipped == self.settings.skip {
                self.frames.push(path.clone());
            } else {
                self.skipped += u32::from(!is_repeat);
                if discard(&path).is_ok() {
                    continue;
                }
            }
            self.known.insert(path);
        }
        self.is_full()
    }

    /// The frames, numbered from 1.
    pub fn into_frames(self) -> Vec<Found> {
        let numbered = self.frames.into_iter().zip(1..);
        numbered
            .map(|(path, number): (_, u32)| Found {
                name: number.to_string(),
                path,
                line: None,
            })
            .collect()
    }

    fn is_full(&self) -> bool {
        self.frames.len() >= self.settings.frames as usize
    }

    /// `SDL_windowW-N.bmp`, where N counts on from one window to the next.
    fn new_updates(&self) -> Vec<(u64, PathBuf)> {
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let mut updates: Vec<_> = entries
            .filter_map(|entry| {
                let name = entry.file_name();
                let (_, number) = name
                    .to_str()?
                    .strip_prefix(PREFIX)?
                    .strip_suffix(".bmp")?
                    .split_once('-')?;
                entry
                    .file_type()
                    .ok()?
                    .is_file()
                    .then_some((number.parse().ok()?, entry.path()))
            })
            .filter(|(_, path)| !self.known.contains(path))
            .collect();
        updates.sort_unstable();
        updates
    }
}

/// SDL fills in a BMP's length when it has written the rest.
fn is_whole(file: &[u8]) -> bool {
    u32::try_from(file.len()).is_ok_and(|length| file.get(2..6) == Some(&length.to_le_bytes()))
}

/// An overlay holds on to a file that is deleted beneath it, so the file is emptied first.
fn discard(path: &Path) -> std::io::Result<()> {
    File::options().write(true).truncate(true).open(path)?;
    fs::remove_file(path)
}
