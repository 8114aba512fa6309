//! The blobs that a lab needs.

use std::collections::{HashMap, HashSet};

use framelab_model::{Blob, BlobKind, Digest, Frame, Output, Target};
use rusqlite::Connection;

use crate::fleet::Inputs;
use crate::sql::{Columns, Db};
use crate::{Lab, Result};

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
pub(super) fn of_inputs(lab: &Lab, db: &Connection) -> Result<Inputs> {
    let mut inputs = Inputs::default();
    let mut trees = HashMap::new();
    let sql = "SELECT digest, max(r.id) FROM builds b JOIN runs r ON r.build_id = b.id WHERE NOT r.trimmed GROUP BY b.id";
    for (build, run) in db.all(sql, [], |row| Ok((row.digest(0)?, row.get::<_, u32>(1)?)))? {
        trees.insert(build, format!("the build {} of run {run}", build.short()));
    }
    let sql = "SELECT packed FROM specs WHERE id IN (SELECT spec_id FROM run_targets t JOIN runs r ON r.id = t.run_id WHERE NOT r.trimmed)";
    db.all(sql, [], |row| {
        let target: Target = row.unpack(0)?;
        trees.extend(
            target
                .data
                .digest
                .map(|tree| (tree, format!("the game of the target {:?}", target.id))),
        );
        let files = target.cases.iter().flat_map(|case| case.attachments());
        inputs
            .blobs
            .extend(files.map(|file| Blob::file(file.digest)));
        Ok(())
    })?;
    for (tree, owner) in trees {
        if lab.blobs().has(Blob::file(tree))? {
            inputs.add_tree(lab, tree, &owner);
        }
    }
    Ok(inputs)
}

/// Adds the pictures that those among some blobs are stored as differences from.
pub(super) fn add_bases(lab: &Lab, blobs: &mut HashSet<Blob>) -> Result<()> {
    let pictures = blobs.iter().filter(|blob| blob.kind == BlobKind::Picture);
    let mut waiting: Vec<Digest> = pictures.map(|blob| blob.digest).collect();
    while let Some(picture) = waiting.pop() {
        let base = lab.blobs().base_of(picture)?;
        waiting.extend(base.filter(|&base| blobs.insert(Blob::picture(base))));
    }
    Ok(())
}
