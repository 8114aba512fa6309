//! Each distinct thing that a case has produced, stored once.

use std::collections::HashMap;
use std::sync::Arc;

use framelab_model::{Digest, Output, RunId};
use rusqlite::Connection;

use crate::sql::{self, Columns, Db};
use crate::{Error, Result, tracks};

/// Stores an output unless the case has had it before, and gives its id. A new one must pass `admit`.
pub(crate) fn store(
    db: &Connection,
    case_id: i64,
    run: RunId,
    (output, digest): (&Output, Digest),
    admit: impl FnOnce() -> Result<()>,
) -> Result<i64> {
    let sql = "SELECT id, first_run FROM outputs WHERE case_id = ? AND digest = ?";
    let known = db.first(sql, (case_id, digest.as_bytes()), |row| {
        <(i64, u32)>::try_from(row)
    })?;
    if let Some((id, first_run)) = known {
        // Runs overlap, so an earlier one may hand it in later.
        if run.0 < first_run {
            db.run("UPDATE outputs SET first_run = ? WHERE id = ?", (run.0, id))?;
            crate::browse::index_pictures(db, case_id, run, output)?;
        }
        return Ok(id);
    }
    admit()?;
    crate::browse::index_pictures(db, case_id, run, output)?;
    let (summary, pictures) = split(db, output.clone())?;
    db.value(
        "INSERT INTO outputs (case_id, digest, complete, first_run, packed, pictures)
         VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        (
            case_id,
            digest.as_bytes(),
            output.complete,
            run.0,
            summary,
            pictures,
        ),
    )
}

/// Stores an output's picture track, and gives the rest of it, packed, with the track's id.
fn split(db: &Connection, mut output: Output) -> Result<(Vec<u8>, Option<i64>)> {
    let pictures = tracks::store(db, &std::mem::take(&mut output.frames))?;
    Ok((sql::pack(&sql::json(&output)), pictures))
}

/// Moves the frames out of the outputs that format 6 stored.
pub(crate) fn split_all(db: &Connection) -> Result<()> {
    for id in db.all("SELECT id FROM outputs", [], |row| row.get::<_, i64>(0))? {
        let (summary, pictures) = split(db, without_frames(db, id)?.0)?;
        let sql = "UPDATE outputs SET packed = ?, pictures = ? WHERE id = ?";
        db.run(sql, (summary, pictures, id))?;
    }
    Ok(())
}

/// An output as its own row has it, and the id of its picture track.
pub(crate) fn without_frames(db: &Connection, id: i64) -> Result<(Output, Option<i64>)> {
    let sql = "SELECT packed, pictures FROM outputs WHERE id = ?";
    db.first(sql, [id], |row| Ok((row.unpack(0)?, row.get(1)?)))?
        .ok_or(Error::Sql(rusqlite::Error::QueryReturnedNoRows))
}

pub(crate) fn load(db: &Connection, id: i64) -> Result<Arc<Output>> {
    let (mut output, pictures) = without_frames(db, id)?;
    if let Some(track) = pictures {
        output.frames = tracks::load(db, track)?;
    }
    Ok(Arc::new(output))
}

/// Loads outputs, each once: a case and its baseline mostly have the same one.
#[derive(Default)]
pub(crate) struct Loader(HashMap<i64, Arc<Output>>);

impl Loader {
    /// One that need not load an output which has just been stored.
    pub fn knowing(id: i64, output: Arc<Output>) -> Self {
        Self(HashMap::from([(id, output)]))
    }

    pub fn load(&mut self, db: &Connection, id: i64) -> Result<Arc<Output>> {
        if let Some(output) = self.0.get(&id) {
            return Ok(Arc::clone(output));
        }
        let output = load(db, id)?;
        self.0.insert(id, Arc::clone(&output));
        Ok(output)
    }
}
