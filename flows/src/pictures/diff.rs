//! Two pictures, or two folders of them.

use std::fs;
use std::path::{Path, PathBuf};

use framelab_model::Threshold;
use rayon::prelude::*;

use super::compare::{Comparer, Extras};
use super::differences::{Differences, Explained, Kind, Row, Sizes, name_some};
use super::file::FileError;
use super::listing::LeftOut;
use super::pairing::{self, Pair};
use crate::{Error, Refusal, Result};

/// What to compare, and how.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct DiffRequest {
    /// The old picture, or a folder of them.
    pub old: PathBuf,
    /// The new picture or folder.
    pub new: PathBuf,
    /// How much may differ.
    pub threshold: Threshold,
    /// Whether to find where each change is, how visible it is and what accounts for it.
    pub explain: bool,
    /// Where each change is drawn as a PNG: a file, or for folders a folder.
    pub out: Option<PathBuf>,
}

impl DiffRequest {
    /// In folders, a file that cannot be compared is among the result's errors, and stops nothing.
    pub fn compare(&self) -> Result<Differences> {
        let extras = Extras {
            measure: self.explain,
            draw: self.out.is_some(),
        };
        let comparer = Comparer::new(self.threshold.clone(), extras);
        if self.are_folders()? {
            self.compare_folders(&comparer)
        } else {
            self.compare_files(&comparer)
        }
    }

    fn are_folders(&self) -> Result<bool> {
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

    fn compare_files(&self, comparer: &Comparer) -> Result<Differences> {
        let pair = Pair {
            name: self.new.file_name().unwrap_or_default().into(),
            old: Some(self.old.clone()),
            new: Some(self.new.clone()),
        };
        let row = compare(comparer, &pair, self.out.as_deref()).map_err(|error| refuse(&error))?;
        Ok(Differences {
            pairs: vec![row],
            errors: Vec::new(),
            passed_over: Vec::new(),
            are_folders: false,
        })
    }

    fn compare_folders(&self, comparer: &Comparer) -> Result<Differences> {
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
        Ok(Differences {
            pairs: rows,
            errors: errors.iter().map(FileError::to_string).collect(),
            passed_over,
            are_folders: true,
        })
    }
}

fn refuse(error: &FileError) -> Error {
    Refusal::Picture {
        path: error.path.clone(),
        cause: error.cause.clone(),
    }
    .into()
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
