//! One build in ImageDiff's tree against an earlier one, with each frame compared by its pixels
//! with the last one written. It writes nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use framelab_detection::name;
use framelab_history::import::{FrameName, TargetFolder};
use framelab_model::Threshold;
use framelab_report::count;
use rayon::prelude::*;
use reqwest::Url;

use super::compare::{Comparer, Extras};
use crate::Result;

/// Which screenshots to compare.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ScreenshotRequest {
    /// The folder of `TARGET/BUILD/MOVIE-FRAME.png`.
    pub dir: PathBuf,
    /// The target's folder in it.
    pub target: String,
    /// The build to check.
    pub build: u32,
    /// The build to compare with, if not the one before.
    pub baseline: Option<u32>,
    /// Only this movie, named as its files are.
    pub movie_prefix: Option<String>,
    /// The lab or the ImageDiff to which each change gets a link.
    pub imagediff_url: Option<String>,
}

/// How a build's screenshots compare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScreenshotVerdict {
    /// Every frame that both builds have is the same.
    Same,
    /// A frame differs, is added or missing, or cannot be read.
    Changed,
    /// There is no such build, no baseline, or no frame in common.
    NothingToCompare,
}

/// What a comparison of two builds found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ScreenshotDiff {
    /// In one word.
    pub verdict: ScreenshotVerdict,
    /// For people. They may hold control characters.
    pub lines: Vec<String>,
}

/// A movie's frames by number, each with its old and new file.
type Frames<'a> = BTreeMap<u32, [Option<&'a Path>; 2]>;

impl ScreenshotRequest {
    /// Fails only if the target's folder cannot be read.
    pub fn compare(&self) -> Result<ScreenshotDiff> {
        let folder = self.dir.join(&self.target);
        let target = if folder.exists() {
            TargetFolder::scan(&folder, &mut Vec::new())?
        } else {
            TargetFolder::default()
        };
        let (verdict, lines) = self.check(&target, &folder);
        Ok(ScreenshotDiff { verdict, lines })
    }

    fn check(&self, target: &TargetFolder, folder: &Path) -> (ScreenshotVerdict, Vec<String>) {
        let (name, build) = (&self.target, self.build);
        let nothing = |why: String| (ScreenshotVerdict::NothingToCompare, vec![why]);
        if !target.builds.contains_key(&build) {
            return nothing(format!(
                "{} has no build {build}: either no frame changed, or the engine drew none",
                folder.display()
            ));
        }
        // A quiet build leaves no folder, so a baseline is the last folder up to its number.
        let until = self.baseline.or(build.checked_sub(1));
        let Some((&baseline, _)) =
            until.and_then(|until| target.builds.range(..=until).next_back())
        else {
            return nothing(format!("Build {build} of {name} has no baseline"));
        };
        let (known, new): (Vec<_>, Vec<_>) = self
            .movies(target, baseline)
            .into_iter()
            .partition(|(_, frames)| frames.values().any(|[old, _]| old.is_some()));
        let comparer = Comparer::new(Threshold::default(), Extras::default());
        let changed: Vec<(&str, String)> = known
            .par_iter()
            .filter_map(|(movie, frames)| Some((*movie, difference(&comparer, frames)?)))
            .collect();
        let (verdict, mut lines) = if known.is_empty() {
            nothing(format!(
                "Build {build} of {name} has no frame to compare with build {baseline}"
            ))
        } else if changed.is_empty() {
            let movies = count(known.len() as u64, "movie");
            (
                ScreenshotVerdict::Same,
                vec![format!(
                    "Build {build} of {name} matches build {baseline} in {movies}"
                )],
            )
        } else {
            (ScreenshotVerdict::Changed, self.listing(baseline, &changed))
        };
        lines.extend(
            new.iter()
                .map(|(movie, _)| format!("New, with no baseline: {}", name::display(movie))),
        );
        (verdict, lines)
    }

    /// The movie that was asked for, or else those with a frame written between the two builds.
    fn movies<'a>(&self, target: &'a TargetFolder, baseline: u32) -> BTreeMap<&'a str, Frames<'a>> {
        let mut movies: BTreeMap<&str, Frames> = BTreeMap::new();
        for (side, build) in [baseline, self.build].into_iter().enumerate() {
            for (FrameName { movie, number }, path) in target.as_of(build) {
                movies.entry(movie).or_default().entry(*number).or_default()[side] = Some(path);
            }
        }
        match self
            .movie_prefix
            .as_deref()
            .filter(|prefix| !prefix.is_empty())
        {
            Some(prefix) => movies.retain(|movie, _| *movie == prefix),
            None if baseline == self.build => {}
            None => movies.retain(|_, frames| frames.values().any(|[old, new]| old != new)),
        }
        movies
    }

    fn listing(&self, baseline: u32, changed: &[(&str, String)]) -> Vec<String> {
        let mut lines = vec![format!(
            "Build {} of {} differs from build {baseline}:",
            self.build, self.target
        )];
        for (movie, how) in changed {
            lines.push(format!("    - {movie}"));
            let shown = name::display(movie);
            lines.push(if shown == *movie {
                format!("      {how}")
            } else {
                format!("      {shown}: {how}")
            });
            if let Some(site) = self
                .imagediff_url
                .as_deref()
                .filter(|site| !site.is_empty())
            {
                let path = encoded_path([
                    "compare",
                    &self.build.to_string(),
                    &baseline.to_string(),
                    &self.target,
                    movie,
                ]);
                lines.push(format!("      {}{path}", site.trim_end_matches('/')));
            }
        }
        lines
    }
}

/// How a movie differs, if it does. A frame that cannot be read is not known to be the same.
fn difference(comparer: &Comparer, frames: &Frames) -> Option<String> {
    let mut found = frames.iter().filter_map(|(number, files)| {
        let how = match *files {
            [old, new] if old == new => return None,
            [Some(old), Some(new)] => match comparer.compare(old, new) {
                Ok(compared) if !compared.is_changed => return None,
                Ok(compared) if compared.count.old_size != compared.count.new_size => {
                    "has another size".to_owned()
                }
                Ok(compared) => format!("by {}", count(compared.count.pixels, "pixel")),
                Err(error) => format!("cannot be compared ({error})"),
            },
            [None, _] => "is added".to_owned(),
            [_, None] => "is missing".to_owned(),
        };
        Some(format!("frame {number} {how}"))
    });
    let first = found.next()?;
    Some(format!(
        "{} of {} changed, first {first}",
        1 + found.count(),
        count(frames.len() as u64, "frame")
    ))
}

fn encoded_path(segments: [&str; 5]) -> String {
    let mut url = Url::parse("http://localhost").expect("a valid address");
    url.path_segments_mut()
        .expect("it has a path")
        .extend(segments);
    url.path().to_owned()
}
