//! `framelab diff`: two pictures, or two folders of them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use framelab_model::{Cause, Rect, Size};
use framelab_report::printable;
use rayon::prelude::*;
use serde::Serialize;

use super::compare::{Comparer, Extras};
use super::file::FileError;
use super::listing::LeftOut;
use super::pairing::{self, Pair};
use super::threshold::ThresholdArgs;
use crate::exit::{Exit, Failure, Finish};
use crate::output;

/// Further files that were passed over are only counted, except in JSON.
const MAX_NAMED: usize = 20;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit codes: 0 all the same, 1 a difference, 2 something could not be compared."
)]
pub struct Args {
    /// The old picture (PNG, BMP, JPEG, WebP, GIF, PNM, TGA or QOI), or a folder of them
    #[arg(value_name = "A")]
    old: PathBuf,
    /// The new picture or folder
    #[arg(value_name = "B")]
    new: PathBuf,
    #[command(flatten)]
    threshold: ThresholdArgs,
    /// Also say where each change is, how visible it is and what accounts for it
    #[arg(long)]
    explain: bool,
    /// Draw each change as a PNG: into this file, or for folders into this folder
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Print every pair as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Same,
    Pixels,
    Resized,
    Added,
    Missing,
}

#[derive(Debug, Serialize)]
struct Row {
    name: String,
    kind: Kind,
    pixels: u64,
    #[serde(flatten)]
    sizes: Option<Sizes>,
    #[serde(flatten)]
    explained: Option<Explained>,
}

#[derive(Debug, Serialize)]
struct Sizes {
    old_size: Size,
    new_size: Size,
}

#[derive(Debug, Serialize)]
struct Explained {
    visibility: f32,
    regions: Vec<Rect>,
    cause: Option<Cause>,
}

#[derive(Debug, Serialize)]
struct Answer {
    pairs: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    passed_over: Vec<String>,
}

impl Args {
    pub fn run(self) -> Finish {
        let comparer = Comparer::new(
            self.threshold.threshold(),
            Extras {
                measure: self.explain,
                draw: self.out.is_some(),
            },
        );
        let are_folders = self.are_folders()?;
        let answer = if are_folders {
            self.compare_folders(&comparer)?
        } else {
            self.compare_files(&comparer)?
        };
        for line in answer.errors.iter().chain(&name_some(&answer.passed_over)) {
            let _ = writeln!(std::io::stderr(), "{}", printable(line));
        }
        if self.json {
            output::json(&answer)?;
        } else {
            output::text(&answer.text(are_folders))?;
        }
        Ok(match (answer.errors.len(), answer.changed()) {
            (0, 0) => Exit::Quiet,
            (0, _) => Exit::News,
            _ => Exit::BadInput,
        })
    }

    fn are_folders(&self) -> Result<bool, Failure> {
        let is_folder = |path: &Path| match fs::metadata(path) {
            Ok(metadata) => Ok(metadata.is_dir()),
            Err(error) => Err(refuse(&FileError::new(path, error))),
        };
        let (old, new) = (is_folder(&self.old)?, is_folder(&self.new)?);
        if old != new {
            let (folder, file) = if old {
                (&self.old, &self.new)
            } else {
                (&self.new, &self.old)
            };
            let cause = format!(
                "it is a folder and {} is not; give two pictures or two folders",
                file.display()
            );
            return Err(refuse(&FileError::new(folder, cause)));
        }
        if let Some(out) = &self.out {
            let place = resolve(out);
            let inputs = [&self.old, &self.new].map(|input| resolve(input));
            if inputs
                .iter()
                .any(|input| place.starts_with(input) || input.starts_with(&place))
            {
                return Err(refuse(&FileError::new(
                    out,
                    "--out must lie apart from what is compared",
                )));
            }
        }
        Ok(old)
    }

    fn compare_files(&self, comparer: &Comparer) -> Result<Answer, Failure> {
        let pair = Pair {
            name: self.new.file_name().unwrap_or_default().into(),
            old: Some(self.old.clone()),
            new: Some(self.new.clone()),
        };
        let row = compare(comparer, &pair, self.out.as_deref()).map_err(|error| refuse(&error))?;
        Ok(Answer {
            pairs: vec![row],
            errors: Vec::new(),
            passed_over: Vec::new(),
        })
    }

    fn compare_folders(&self, comparer: &Comparer) -> Result<Answer, Failure> {
        let mut left_out = LeftOut::default();
        let pairs = pairing::folders(&self.old, &self.new, &mut left_out);
        let LeftOut {
            mut errors,
            passed_over,
        } = left_out;
        let mut passed_over: Vec<_> = passed_over
            .iter()
            .map(|path| FileError::new(path, "it is not a picture").to_string())
            .collect();
        let out = |pair: &Pair| {
            let mut path = self.out.as_ref()?.join(&pair.name);
            if path
                .extension()
                .is_none_or(|end| !end.eq_ignore_ascii_case("png"))
            {
                path.add_extension("png");
            }
            Some(path)
        };
        let results: Vec<_> = pairs
            .par_iter()
            .map(|pair| compare(comparer, pair, out(pair).as_deref()))
            .collect();
        let mut rows = Vec::new();
        for (pair, result) in pairs.iter().zip(results) {
            match (result, pair.old.as_ref().zip(pair.new.as_ref())) {
                (Ok(row), _) => rows.push(row),
                (Err(error), Some((old, new))) if Comparer::are_equal_and_unread(old, new) => {
                    passed_over.push(format!("{error} (the two files are identical)"));
                }
                (Err(error), _) => errors.push(error),
            }
        }
        if rows.is_empty() && errors.is_empty() {
            let mut cause = format!(
                "neither it nor {} holds a picture that can be read",
                self.new.display()
            );
            for line in name_some(&passed_over) {
                cause += &format!("; {line}");
            }
            return Err(refuse(&FileError::new(&self.old, cause)));
        }
        Ok(Answer {
            pairs: rows,
            errors: errors.iter().map(FileError::to_string).collect(),
            passed_over,
        })
    }
}

fn name_some(passed_over: &[String]) -> Vec<String> {
    let named = passed_over.iter().take(MAX_NAMED);
    let more = passed_over.len().saturating_sub(MAX_NAMED);
    named
        .map(|file| format!("passed over {file}"))
        .chain((more > 0).then(|| format!("passed over {more} more, which --json names")))
        .collect()
}

fn refuse(error: &FileError) -> Failure {
    Failure::usage(printable(&error.to_string()).to_string())
}

/// Where a path leads, though its last parts may not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|above| {
        Some(
            above
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(above).ok()?),
        )
    });
    resolved.unwrap_or(path)
}

fn compare(comparer: &Comparer, pair: &Pair, out: Option<&Path>) -> Result<Row, FileError> {
    let name = pair.name.to_string_lossy().into_owned();
    let (Some(old), Some(new)) = (&pair.old, &pair.new) else {
        let kind = if pair.new.is_some() {
            Kind::Added
        } else {
            Kind::Missing
        };
        return Ok(Row {
            name,
            kind,
            pixels: 0,
            sizes: None,
            explained: None,
        });
    };
    let compared = comparer.compare(old, new)?;
    if let (Some(out), Some(drawn)) = (out, &compared.drawn) {
        out.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(out, drawn))
            .map_err(|error| FileError::new(out, error))?;
    }
    let (old_size, new_size) = (compared.count.old_size, compared.count.new_size);
    let sizes = (old_size != new_size).then_some(Sizes { old_size, new_size });
    Ok(Row {
        name,
        kind: match (compared.is_changed, &sizes) {
            (false, _) => Kind::Same,
            (true, None) => Kind::Pixels,
            (true, Some(_)) => Kind::Resized,
        },
        pixels: compared.count.pixels,
        sizes,
        explained: compared.difference.clone().map(|found| Explained {
            visibility: found.visibility,
            regions: found.regions,
            cause: found.cause,
        }),
    })
}

impl Answer {
    fn changed(&self) -> usize {
        self.pairs
            .iter()
            .filter(|row| row.kind != Kind::Same)
            .count()
    }

    fn text(&self, are_folders: bool) -> String {
        let shown = self
            .pairs
            .iter()
            .filter(|row| row.kind != Kind::Same || !are_folders);
        let mut text: String = shown
            .map(|row| format!("{}: {}\n", printable(&row.name), row.words()))
            .collect();
        if are_folders {
            text += &format!(
                "{} changed, {} the same",
                self.changed(),
                self.pairs.len() - self.changed()
            );
            if !self.errors.is_empty() {
                text += &format!(", {} not compared", self.errors.len());
            }
            text.push('\n');
        }
        text
    }
}

impl Row {
    fn words(&self) -> String {
        let differ = match self.pixels {
            1 => "1 pixel differs".to_owned(),
            pixels => format!("{pixels} pixels differ"),
        };
        if let Some(Sizes {
            old_size: old,
            new_size: new,
        }) = self.sizes
        {
            return format!(
                "resized from {}×{} to {}×{}",
                old.width, old.height, new.width, new.height
            );
        }
        match (self.kind, &self.explained) {
            (Kind::Added, _) => "added".to_owned(),
            (Kind::Missing, _) => "missing".to_owned(),
            (Kind::Same, _) if self.pixels == 0 => "same".to_owned(),
            (Kind::Same, _) => format!("same ({differ}, within the threshold)"),
            (_, None) => differ,
            (
                _,
                Some(Explained {
                    visibility,
                    regions,
                    cause,
                }),
            ) => {
                let largest = regions.first().map(
                    |Rect {
                         x,
                         y,
                         width,
                         height,
                     }| format!(", largest region {width}×{height} at {x},{y}"),
                );
                let cause = cause
                    .as_ref()
                    .map(|cause| format!(". {}", framelab_frames::describe(cause)));
                format!(
                    "{differ}, visibility {visibility:.2}{}{}",
                    largest.unwrap_or_default(),
                    cause.unwrap_or_default()
                )
            }
        }
    }
}
