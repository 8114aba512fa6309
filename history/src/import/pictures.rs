//! The pictures in a tree's files.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use framelab_frames::{MAX_FILE_BYTES, Picture, identify, is_png};
use framelab_model::{Blob, Digest};
use rayon::prelude::*;

use super::tree::{BuildFolder, Finding, FindingKind, FrameName};
use crate::{Blobs, Error, Result};

/// The picture of each frame in a folder; none where its file is corrupt.
pub(super) type Written = BTreeMap<FrameName, Option<Digest>>;

/// Learns which picture each of a folder's files holds.
pub(super) fn identify_all(folder: &BuildFolder, findings: &mut Vec<Finding>) -> Written {
    let digests: Vec<_> = folder
        .frames
        .par_iter()
        .map(|(_, path)| identify(&read(path)?).map_err(|error| error.to_string()))
        .collect();
    let frames = folder.frames.iter().zip(digests);
    frames
        .map(|((name, path), digest)| {
            let digest = digest
                .map_err(|reason| findings.push(Finding::new(FindingKind::Corrupt, path, reason)));
            (name.clone(), digest.ok())
        })
        .collect()
}

/// Stores those of a folder's pictures that the lab lacks.
pub(super) fn store(blobs: &Blobs, folder: &BuildFolder, written: &Written) -> Result<()> {
    let files: HashMap<Blob, &Path> = written
        .iter()
        .filter_map(|(name, &digest)| Some((Blob::picture(digest?), folder.frames[name].as_path())))
        .collect();
    let missing = blobs.try_missing(&files.keys().copied().collect::<Vec<_>>())?;
    missing.into_par_iter().try_for_each(|blob| {
        let path = files[&blob];
        let altered = |reason| {
            Error::Invalid(format!(
                "{} changed during the import: {reason}",
                path.display()
            ))
        };
        let mut bytes = read(path).map_err(altered)?;
        if !is_png(&bytes) {
            bytes = Picture::decode(&bytes)
                .map_err(|error| altered(error.to_string()))?
                .to_png();
        }
        blobs.put(blob, &mut bytes.as_slice())
    })
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    if fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(format!(
            "the file is past the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        ));
    }
    fs::read(path).map_err(|error| error.to_string())
}
