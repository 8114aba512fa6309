//! The blobs that a lab has, and the ones that it needs.

use std::collections::HashSet;
use std::fs::Metadata;

use framelab_model::{Blob, BlobKind, Digest, Frame, Output, Target, Tree};
use rusqlite::Connection;
use walkdir::WalkDir;

use crate::sql::{Columns, Db};
use crate::{Error, Lab, Result};

/// Every file that is where a blob belongs.
pub(super) fn stored(lab: &Lab) -> Result<Vec<(Blob, Metadata)>> {
    let mut found = Vec::new();
    for kind in [BlobKind::Picture, BlobKind::File] {
        let folder = lab.blobs().folder(kind);
        if !folder.exists() {
            continue;
        }
        for entry in WalkDir::new(&folder).min_depth(2).max_depth(2) {
            let entry = entry.map_err(|error| Error::io(&folder)(error.into()))?;
            let digest = entry
                .path()
                .file_stem()
                .and_then(|stem| stem.to_str()?.parse().ok());
            let blob = digest
                .map(|digest| Blob { kind, digest })
                .filter(|&blob| lab.blobs().path(blob) == entry.path());
            found.extend(blob.zip(entry.metadata().ok()));
        }
    }
    Ok(found)
}

/// The pictures, logs, traces and attachments of all stored results.
pub(super) fn of_results(db: &Connection) -> Result<HashSet<Blob>> {
    let mut blobs = HashSet::new();
    db.all("SELECT packed FROM outputs", [], |row| {
        row.unpack(0)
            .map(|output: Output| blobs.extend(output.blobs()))
    })?;
    db.all("SELECT packed FROM chunks", [], |row| {
        let frames: Vec<Frame> = row.unpack(0)?;
        blobs.extend(frames.iter().map(|frame| Blob::picture(frame.kept)));
        Ok(())
    })?;
    let sql = "SELECT raw_log FROM results WHERE raw_log IS NOT NULL";
    blobs.extend(db.all(sql, [], |row| row.digest(0).map(Blob::file))?);
    let sql = "SELECT blob FROM attachments WHERE blob IS NOT NULL";
    blobs.extend(db.all(sql, [], |row| row.digest(0).map(Blob::file))?);
    Ok(blobs)
}

/// The builds, game data and expected files of the runs that are whole. The lab need not have
/// them: a run on one machine leaves its build and its games where they are.
pub(super) fn of_inputs(lab: &Lab, db: &Connection) -> Result<HashSet<Blob>> {
    let mut blobs = HashSet::new();
    let sql = "SELECT digest FROM builds WHERE id IN (SELECT build_id FROM runs WHERE NOT trimmed)";
    let mut trees: HashSet<Digest> = db.all(sql, [], |row| row.digest(0))?.into_iter().collect();
    let sql = "SELECT packed FROM specs WHERE id IN (SELECT spec_id FROM run_targets t JOIN runs r ON r.id = t.run_id WHERE NOT r.trimmed)";
    db.all(sql, [], |row| {
        let target: Target = row.unpack(0)?;
        trees.extend(target.data.digest);
        blobs.extend(
            target
                .cases
                .iter()
                .flat_map(|case| case.attachments())
                .map(|file| Blob::file(file.digest)),
        );
        Ok(())
    })?;
    for blob in trees
        .into_iter()
        .map(Blob::file)
        .filter(|&blob| lab.blobs().contains(blob))
    {
        let tree: Tree = serde_json::from_slice(&lab.blobs().read(blob)?).unwrap_or_default();
        blobs.extend(
            tree.files
                .iter()
                .map(|file| Blob::file(file.digest))
                .chain([blob]),
        );
    }
    Ok(blobs)
}

/// Adds the pictures that those among some blobs are stored as differences from.
pub(super) fn add_bases(lab: &Lab, blobs: &mut HashSet<Blob>) {
    let pictures = blobs.iter().filter(|blob| blob.kind == BlobKind::Picture);
    let mut waiting: Vec<Digest> = pictures.map(|blob| blob.digest).collect();
    while let Some(picture) = waiting.pop() {
        let base = lab.blobs().base_of(picture);
        waiting.extend(base.filter(|&base| blobs.insert(Blob::picture(base))));
    }
}
