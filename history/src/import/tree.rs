//! ImageDiff's folder of `TARGET/BUILD/MOVIE-FRAME.png`. It is sparse: the engine writes a frame
//! only where it differs from the last one written.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::{Error, Result};

/// What `screenshot_diff.py` leaves in a build's folder.
const BOOKKEEPING: &str = ".screenshot_prefixes_seen";

/// Which frame a file holds. They sort by movie, and then by number.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FrameName {
    pub movie: String,
    pub number: u32,
}

impl FrameName {
    /// Reads `MOVIE-FRAME.png`, where the movie's name may have hyphens of its own.
    pub fn parse(file_name: &str) -> Option<Self> {
        let (stem, extension) = file_name.rsplit_once('.')?;
        let (movie, number) = stem.rsplit_once('-')?;
        let number = whole_number(number)?;
        // macOS leaves a `._NAME` beside each file that it copies to another file system.
        let is_frame =
            extension.eq_ignore_ascii_case("png") && !movie.is_empty() && !movie.starts_with("._");
        is_frame.then(|| Self {
            movie: movie.to_owned(),
            number,
        })
    }
}

/// Something that was left out, and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// It has no place in the tree.
    Stray,
    /// It is named as a frame, and is no picture.
    Corrupt,
    /// A folder whose frames should have been taken, and could not be.
    Skipped,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, path: &Path, reason: impl ToString) -> Self {
        Self {
            kind,
            path: path.display().to_string(),
            reason: reason.to_string(),
        }
    }
}

/// The frames that one build of one target wrote.
#[derive(Debug)]
pub struct BuildFolder {
    pub path: PathBuf,
    pub frames: BTreeMap<FrameName, PathBuf>,
}

/// A target's builds, by number.
#[derive(Debug, Default)]
pub struct TargetFolder {
    pub builds: BTreeMap<u32, BuildFolder>,
}

impl TargetFolder {
    /// Lists a target's folder. Frames are carried forward from build to build, so it is an
    /// error if any of them cannot be listed.
    pub fn scan(folder: &Path, findings: &mut Vec<Finding>) -> Result<Self> {
        let mut builds = BTreeMap::new();
        for path in entries(folder)? {
            match name(&path).and_then(whole_number).filter(|_| path.is_dir()) {
                Some(number) if builds.contains_key(&number) => {
                    findings.push(stray(&path, "another folder has the same number"))
                }
                Some(number) => drop(builds.insert(number, scan_build(path, findings)?)),
                None => findings.push(stray(&path, "it is not a folder named by a build's number")),
            }
        }
        Ok(Self { builds })
    }

    /// Each frame's file as things stood after a build: the last one written up to then.
    pub fn as_of(&self, build: u32) -> BTreeMap<&FrameName, &Path> {
        let written = self
            .builds
            .range(..=build)
            .flat_map(|(_, folder)| &folder.frames);
        let mut frames = BTreeMap::new();
        frames.extend(written.map(|(name, path)| (name, path.as_path())));
        frames
    }
}

fn scan_build(folder: PathBuf, findings: &mut Vec<Finding>) -> Result<BuildFolder> {
    let mut frames = BTreeMap::new();
    for path in entries(&folder)? {
        match name(&path).and_then(FrameName::parse) {
            Some(frame) if frames.contains_key(&frame) => {
                findings.push(stray(&path, "another file holds the same frame"))
            }
            Some(_) if path.exists() && !path.is_file() => {
                findings.push(stray(&path, "it is not a plain file"))
            }
            Some(frame) => drop(frames.insert(frame, path)),
            None if name(&path) == Some(BOOKKEEPING) => {}
            None => findings.push(stray(&path, "its name is not MOVIE-FRAME.png")),
        }
    }
    Ok(BuildFolder {
        path: folder,
        frames,
    })
}

/// A whole tree, listed and not yet read.
#[derive(Debug)]
pub struct Screenshots {
    pub(super) targets: BTreeMap<String, TargetFolder>,
    pub(super) findings: Vec<Finding>,
}

impl Screenshots {
    /// Lists a tree. One without a single frame is refused.
    pub fn scan(folder: &Path) -> Result<Self> {
        let (mut targets, mut findings) = (BTreeMap::new(), Vec::new());
        for path in entries(folder).map_err(|error| Error::Invalid(error.in_full()))? {
            let Some(target) = name(&path).filter(|_| path.is_dir()) else {
                findings.push(stray(&path, "it is not a target's folder"));
                continue;
            };
            match TargetFolder::scan(&path, &mut findings) {
                Ok(scanned) => drop(targets.insert(target.to_owned(), scanned)),
                Err(error) => {
                    findings.push(Finding::new(FindingKind::Skipped, &path, error.in_full()))
                }
            }
        }
        let mut builds = targets.values().flat_map(|target| target.builds.values());
        if builds.all(|build| build.frames.is_empty()) {
            let hint = findings
                .first()
                .map(|first| format!(" ({}: {})", first.path.escape_debug(), first.reason));
            return Err(Error::Invalid(format!(
                "{} holds no TARGET/BUILD/MOVIE-FRAME.png{}; give the folder that ImageDiff has as SCREENSHOTS_DIR",
                folder.display(),
                hint.unwrap_or_default()
            )));
        }
        Ok(Self { targets, findings })
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(Error::io(folder))?;
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

fn name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

fn whole_number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn stray(path: &Path, reason: &str) -> Finding {
    Finding::new(FindingKind::Stray, path, reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frame_is_the_number_after_the_last_hyphen() {
        for (file, movie, number) in [
            ("INK1B-1.DIR-12.png", "INK1B-1.DIR", 12),
            ("a-1-2.PNG", "a-1", 2),
            ("xn--xn--File IO-oa82b--3.png", "xn--xn--File IO-oa82b-", 3),
            (" a.png-007.png", " a.png", 7),
        ] {
            assert_eq!(
                FrameName::parse(file),
                Some(FrameName {
                    movie: movie.into(),
                    number
                })
            );
        }
        for file in [
            "a.png",
            "-1.png",
            "a-.png",
            "a-+1.png",
            "a-1.png.tmp",
            "a-1x.png",
            "._a-1.png",
            "a-99999999999.png",
        ] {
            assert_eq!(FrameName::parse(file), None, "{file}");
        }
    }
}
