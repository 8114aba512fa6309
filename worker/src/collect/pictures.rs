//! Frames: what was drawn, which stored picture stands for it, and whether it meets its references.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use framelab_frames::{
    DecodeError, MAX_FILE_BYTES, MAX_PIXELS, MAX_SIDE, Picture, count, identify, is_animated_png,
    is_png,
};
use framelab_judge::threshold::is_changed;
use framelab_model::{Allowance, Assignment, Blob, Digest, Frame, ReferenceCheck, Threshold};

use super::{CollectedOutput, Played, read_plain};
use crate::driver::{Found, is_number};
use crate::error::{Context, WorkError};
use crate::store::Store;

/// So many unreadable frames are named in a result.
const MAX_NAMED: usize = 20;

/// An engine's file, and the picture in it.
struct Drawn {
    seen: Digest,
    file: Vec<u8>,
}

impl Drawn {
    /// An error holds no figure that could vary between two equal failures.
    fn read(path: &Path) -> Result<Self, String> {
        let file = read_plain(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
        let seen = identify(&file).map_err(|error| match error {
            DecodeError::Corrupt { format, .. } => format!("the {format} file is damaged"),
            DecodeError::TooLarge { .. } => {
                format!("the picture is past the limit of {MAX_SIDE} a side or {MAX_PIXELS} pixels")
            }
            other => other.to_string(),
        })?;
        Ok(Self { seen, file })
    }

    /// How similar it is to a stored picture. It differs from one that the lab has lost.
    fn similarity(
        self,
        stored: Digest,
        threshold: &Threshold,
        store: &Store,
    ) -> Result<Similarity, WorkError> {
        let old = store
            .read_if_held(Blob::picture(stored))?
            .and_then(|file| Picture::decode(&file).ok());
        let Some((old, new)) = old.zip(Picture::decode(&self.file).ok()) else {
            return Ok(Similarity::Unlike);
        };
        Ok(similarity(&old, &new, threshold))
    }
}

/// From least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Similarity {
    Unlike,
    WithinThreshold,
    EqualOutsideMasks,
}

impl Similarity {
    /// As much of a threshold as such a picture needs to pass. The less that is, the more later
    /// comparisons are still exact.
    pub fn needs(self, threshold: &Threshold) -> Option<Threshold> {
        match self {
            Self::Unlike => None,
            Self::WithinThreshold => Some(threshold.clone()),
            Self::EqualOutsideMasks => Some(masks_alone(threshold)),
        }
    }
}

pub(crate) fn similarity(old: &Picture, new: &Picture, threshold: &Threshold) -> Similarity {
    if !compare(old, new, threshold).1 {
        Similarity::Unlike
    } else if !threshold.masks.is_empty() && compare(old, new, &masks_alone(threshold)).1 {
        Similarity::EqualOutsideMasks
    } else {
        Similarity::WithinThreshold
    }
}

fn masks_alone(threshold: &Threshold) -> Threshold {
    Threshold {
        tolerance: 0,
        allowance: Allowance::Pixels(0),
        ..threshold.clone()
    }
}

/// The pixels that differ, and whether that is within the threshold.
fn compare(old: &Picture, new: &Picture, threshold: &Threshold) -> (u64, bool) {
    let pixels = count(old, new, threshold);
    (
        pixels,
        !is_changed(threshold, old.size(), new.size(), pixels),
    )
}

/// A frame's file as the lab stores it.
pub(super) fn as_png(path: &Path) -> Result<Vec<u8>, WorkError> {
    let file = read_plain(path, MAX_FILE_BYTES).writing(path)?;
    if is_png(&file) {
        return Ok(file);
    }
    Ok(Picture::decode(&file)
        .map_err(io::Error::other)
        .writing(path)?
        .to_png())
}

impl CollectedOutput {
    pub(super) fn add_frames(
        &mut self,
        found: &[Found],
        assignment: &Assignment,
        store: &Store,
    ) -> Result<(), WorkError> {
        let baseline = assignment
            .frames
            .iter()
            .map(|frame| (frame.name.as_str(), frame.kept));
        let baseline: HashMap<&str, Digest> = baseline.collect();
        let mut alike = HashMap::new();
        for Found { name, path, line } in found {
            let drawn = match Drawn::read(path) {
                Ok(drawn) => drawn,
                Err(reason) => {
                    if self.faults.len() < MAX_NAMED {
                        self.fault(format_args!("cannot read frame {name}: {reason}"));
                    }
                    continue;
                }
            };
            if is_animated_png(&drawn.file) && self.faults.len() < MAX_NAMED {
                self.fault(format_args!(
                    "frame {name} is animated, and only the first of its pictures is compared"
                ));
            }
            let seen = drawn.seen;
            let mut kept = seen;
            if let Some(&old) = baseline.get(name.as_str()).filter(|&&old| old != seen) {
                let similarity = match alike.get(&(old, seen)) {
                    Some(&known) => known,
                    None => drawn.similarity(old, &assignment.threshold, store)?,
                };
                alike.insert((old, seen), similarity);
                if similarity != Similarity::Unlike {
                    kept = old;
                }
            }
            self.pictures.entry(seen).or_insert_with(|| path.clone());
            self.output.frames.push(Frame {
                name: name.clone(),
                seen,
                kept,
                line: *line,
            });
        }
        let passed = alike.into_values().filter(|&it| it != Similarity::Unlike);
        self.output.dropped_under = passed.min().and_then(|it| it.needs(&assignment.threshold));
        Ok(())
    }

    /// Compares what was really drawn, not what is kept for it, with each reference.
    pub(super) fn check_references(
        &mut self,
        Played {
            player, assignment, ..
        }: &Played<'_>,
        found: &[Found],
        store: &Store,
    ) -> Result<(), WorkError> {
        for reference in &player.case.references {
            let threshold = reference.threshold_under(
                player.target.threshold_of(player.case),
                &assignment.threshold,
            );
            let name = &reference.picture.name;
            let frame = match &reference.frame {
                Some(wanted) => found.iter().find(|frame| frame.name == *wanted),
                None => found
                    .iter()
                    .rfind(|frame| is_number(&frame.name))
                    .or(found.last()),
            };
            let drawn = frame.and_then(|frame| {
                Picture::decode(&read_plain(&frame.path, MAX_FILE_BYTES).ok()?).ok()
            });
            let wanted = Picture::decode(&store.read(Blob::file(reference.picture.digest))?);
            let (pixels, passed) = match (&wanted, &drawn) {
                (Ok(wanted), Some(drawn)) => compare(wanted, drawn, &threshold),
                _ => (0, false),
            };
            match (wanted, drawn) {
                (Err(error), _) => {
                    self.fault(format_args!("cannot read the reference {name}: {error}"))
                }
                (_, None) => {
                    self.fault(format_args!("no frame was drawn for the reference {name}"))
                }
                _ if !passed => self.fault(format_args!(
                    "the picture is not that of the reference {name}"
                )),
                _ => {}
            }
            self.output.references.push(ReferenceCheck {
                reference: name.clone(),
                frame: frame.map(|frame| frame.name.clone()),
                pixels,
                passed,
            });
        }
        Ok(())
    }
}
