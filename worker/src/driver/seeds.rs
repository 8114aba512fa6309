//! Frame seeding. Since 2.9.0, ScummVM does not encode a frame that equals the one in an earlier
//! build's folder, which saves a third of its CPU. The lab puts the baseline's frames there, and
//! afterwards makes the folder and the log what they would have been without them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use framelab_frames::Picture;
use framelab_model::{Blob, Digest, Frame};

use super::found::files_under;
use super::scummvm::{BUILD, DUMPS, MAX_NAME_LENGTH, parse_dump, spells_as_is};
use super::{Engine, Player};
use crate::error::{Context, WorkError};
use crate::lock;
use crate::store::Store;

const EARLIER_BUILD: &str = "1";

const SKIPPED: &str = "WARNING: Screenshot is equal to previous one, skipping: ";
const DUMPED: &str = "Dumping screenshot to ";
/// The engine's own verdict on a frame that differs from its seed.
const COMPARED: &str = "WARNING: BUILDBOT: Score::checkShotSimilarity(): ";

/// What a run has learnt about seeding its build.
#[derive(Default)]
pub(crate) struct Seeding {
    /// The build ignores seeds, or cannot be trusted with them.
    is_off: AtomicBool,
    /// The build has been seen to skip equal frames, and not one that is off by the least step.
    is_exact: AtomicBool,
    /// ScummVM's name for each of the lab's targets, which it takes from what it detects.
    names: Mutex<HashMap<String, String>>,
}

/// The seeds of one play.
pub(crate) struct Seeds<'a> {
    seeding: &'a Seeding,
    /// Holds a folder for each build number.
    folder: PathBuf,
    /// File names, by frame number.
    files: HashMap<u32, String>,
    /// The frame whose seed is wrong by one in one channel of one pixel.
    canary: Option<u32>,
}

impl Seeding {
    /// Puts a baseline's frames where the engine will look, if that is likely to save time.
    pub fn write_seeds(
        &self,
        player: &Player<'_>,
        baseline: &[Frame],
        out: &Path,
        store: &Store,
    ) -> Result<Option<Seeds<'_>>, WorkError> {
        let Engine::Scummvm(driver) = player.engine else {
            return Ok(None);
        };
        let movie = player.movie().replace('/', "-");
        let known = lock(&self.names).get(&player.target.id).cloned();
        let name = known
            .as_deref()
            .or(driver.game_id.as_deref())
            .unwrap_or("director");
        let numbered: Option<Vec<(u32, Digest)>> = baseline
            .iter()
            .map(|frame| Some((frame.name.parse().ok()?, frame.kept)))
            .collect();
        let applies = player.wants_frames()
            && player.target.sdl.is_none()
            && player.case.play.is_none()
            && movie.len() < MAX_NAME_LENGTH
            && spells_as_is(&movie)
            && spells_as_is(name);
        let Some(frames) =
            numbered.filter(|frames| applies && frames.len() > 1 && !self.is_off.load(Relaxed))
        else {
            return Ok(None);
        };
        let mut seeds = Seeds {
            seeding: self,
            folder: out.join(name),
            files: HashMap::new(),
            canary: frames
                .last()
                .map(|(number, _)| *number)
                .filter(|_| !self.is_exact.load(Relaxed)),
        };
        let earlier = seeds.folder.join(EARLIER_BUILD);
        fs::create_dir_all(&earlier).writing(&earlier)?;
        let mut written = HashMap::<Digest, PathBuf>::new();
        for (number, kept) in frames {
            let file = format!("{movie}-{number}.png");
            let path = earlier.join(&file);
            let is_canary = seeds.canary == Some(number);
            if let Some(same) = written.get(&kept).filter(|_| !is_canary) {
                fs::hard_link(same, &path)
                    .or_else(|_| fs::copy(same, &path).map(drop))
                    .writing(&path)?;
            } else if let Some(png) = seed(store, kept, is_canary)? {
                fs::write(&path, png).writing(&path)?;
                written.insert(kept, path);
            } else {
                continue;
            }
            seeds.files.insert(number, file);
        }
        Ok(Some(seeds))
    }

    /// Notes where a play put its frames.
    pub fn learn(&self, target: &str, out: &Path, written: &Path, frame: &Path) {
        if frame.starts_with(written.join(DUMPS)) {
            self.is_off.store(true, Relaxed);
        } else if let Some(name) = frame
            .strip_prefix(out)
            .ok()
            .and_then(|path| path.iter().next()?.to_str())
        {
            lock(&self.names).insert(target.to_owned(), name.to_owned());
        }
    }
}

/// A stored picture as the engine wants it; none if the lab has lost it.
fn seed(store: &Store, kept: Digest, is_canary: bool) -> Result<Option<Vec<u8>>, WorkError> {
    let Some(mut png) = store.read_if_held(Blob::picture(kept))? else {
        return Ok(None);
    };
    // The header's depth and colour type: only 8-bit RGBA is ever found equal.
    if is_canary || png.get(24..26) != Some(&[8, 6]) {
        let Ok(mut picture) = Picture::decode(&png) else {
            return Ok(None);
        };
        if is_canary {
            let [red, green, blue, alpha] = picture.pixels()[0];
            picture.set(0, 0, [red ^ 1, green, blue, alpha]);
        }
        png = picture.to_png();
    }
    Ok(Some(png))
}

impl Seeds<'_> {
    /// Moves each skipped frame's seed to where the frame would be, and gives the log as it would
    /// be. None if the log does not account for every frame, so that the case must run again.
    pub fn restore_skipped(self, log: &[u8], written: &Path) -> Option<Vec<u8>> {
        let (earlier, current) = (self.folder.join(EARLIER_BUILD), self.folder.join(BUILD));
        let prefix = format!("{}/", earlier.to_str()?);
        let mut plain = Vec::with_capacity(log.len());
        let (mut skipped, mut dumped) = (HashSet::new(), HashSet::new());
        for line in log.split_inclusive(|&byte| byte == b'\n') {
            let text = String::from_utf8_lossy(line);
            if let Some(path) = text.strip_prefix(SKIPPED) {
                let file = path.strip_prefix(&prefix)?.strip_suffix("!\n")?;
                let (_, number) = parse_dump(file)?;
                (self.files.get(&number)? == file && skipped.insert(number)).then_some(())?;
                plain.extend(format!("{DUMPED}{}\n", current.join(file).to_str()?).bytes());
            } else if text.starts_with(COMPARED) {
                continue;
            } else if text.contains(&prefix) || text.contains("checkShotSimilarity") {
                return None;
            } else {
                dumped.extend(
                    text.strip_prefix(DUMPED)
                        .and_then(|path| Some(parse_dump(path.trim_end())?.1)),
                );
                plain.extend(line);
            }
        }
        if let Some(canary) = self.canary {
            if skipped.contains(&canary) {
                self.seeding.is_off.store(true, Relaxed);
                return None;
            }
            if dumped.contains(&canary) && skipped.contains(&canary.wrapping_sub(1)) {
                self.seeding.is_exact.store(true, Relaxed);
            }
        }
        let is_untouched = skipped.is_empty()
            && dumped.is_empty()
            && !files_under(&written.join(DUMPS)).is_empty();
        let is_accounted = |number| skipped.contains(number) != dumped.contains(number);
        if !is_untouched && !self.files.keys().all(is_accounted) {
            return None;
        }
        fs::create_dir_all(&current).ok()?;
        for file in skipped.iter().map(|number| &self.files[number]) {
            (!current.join(file).exists()).then_some(())?;
            fs::rename(earlier.join(file), current.join(file)).ok()?;
        }
        Some(plain)
    }
}
