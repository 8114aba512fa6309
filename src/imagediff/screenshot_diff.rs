//! `framelab screenshot-diff`: the flags and exit codes of `screenshot_diff.py`, with each frame
//! compared by its pixels with the last one written. It needs no lab and writes nothing.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use framelab_detection::name;
use framelab_history::import::{FrameName, TargetFolder};
use framelab_model::Threshold;
use framelab_report::{count, printable};
use rayon::prelude::*;
use reqwest::Url;

use crate::exit::{Exit, Failure, Finish};
use crate::output;
use crate::pictures::{Comparer, Extras};

/// The script's meaning for 2, which Buildbot's step takes as success.
const NOTHING_TO_COMPARE: Exit = Exit::BadInput;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit codes: 0 a match, 1 differences, 2 no baseline or nothing to compare, \
                        3 no folder configured, or it cannot be read."
)]
pub struct Args {
    /// The folder of TARGET/BUILD/MOVIE-FRAME.png
    #[arg(long, value_name = "DIR", env = "SCREENSHOTS_DIR")]
    screenshots_dir: Option<OsString>,
    /// The target's folder in it: ScummVM's game id
    #[arg(long)]
    target: String,
    /// The build to check
    #[arg(long, value_name = "NUMBER")]
    build: u32,
    /// The build to compare with [default: the one before]
    #[arg(long, value_name = "NUMBER")]
    baseline: Option<u32>,
    /// Compare only this movie, named as its files are
    #[arg(long, value_name = "MOVIE")]
    movie_prefix: Option<String>,
    /// Has no effect: every movie is always compared
    #[arg(long)]
    all_prefixes: bool,
    /// Print a link to each change, on the lab or the ImageDiff at this address
    #[arg(long, value_name = "URL", env = "IMAGEDIFF_URL")]
    imagediff_url: Option<String>,
}

/// A movie's frames by number, each with its old and new file.
type Frames<'a> = BTreeMap<u32, [Option<&'a Path>; 2]>;

impl Args {
    pub fn run(self) -> Finish {
        let Some(dir) = self.screenshots_dir.as_ref().filter(|dir| !dir.is_empty()) else {
            return Err(Failure::incomplete(
                "SCREENSHOTS_DIR is not configured: set it, or give --screenshots-dir",
            ));
        };
        let folder = Path::new(dir).join(&self.target);
        let target = if folder.exists() {
            TargetFolder::scan(&folder, &mut Vec::new())?
        } else {
            TargetFolder::default()
        };
        let (exit, lines) = self.check(&target, &folder);
        output::text(
            &lines
                .iter()
                .map(|line| format!("{}\n", printable(line)))
                .collect::<String>(),
        )?;
        Ok(exit)
    }

    fn check(&self, target: &TargetFolder, folder: &Path) -> (Exit, Vec<String>) {
        let (name, build) = (&self.target, self.build);
        let nothing = |why: String| (NOTHING_TO_COMPARE, vec![why]);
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
        let (exit, mut lines) = if known.is_empty() {
            nothing(format!(
                "Build {build} of {name} has no frame to compare with build {baseline}"
            ))
        } else if changed.is_empty() {
            let movies = count(known.len() as u64, "movie");
            (
                Exit::Quiet,
                vec![format!(
                    "Build {build} of {name} matches build {baseline} in {movies}"
                )],
            )
        } else {
            (Exit::News, self.listing(baseline, &changed))
        };
        lines.extend(
            new.iter()
                .map(|(movie, _)| format!("New, with no baseline: {}", name::display(movie))),
        );
        (exit, lines)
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
