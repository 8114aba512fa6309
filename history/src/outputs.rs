//! Each distinct thing that a case has produced, stored once.

use std::sync::Arc;

use framelab_model::{Digest, Output, RunId};
use rusqlite::Connection;

use crate::sql::{self, Columns, Db};
use crate::{Error, Result};

/// Stores an output unless the case has had it before, and gives its id. A new one must pass `admit`.
pub(crate) fn store(
    db: &Connection,
    case_id: i64,
    run: RunId,
    output: &Output,
    admit: impl FnOnce() -> Result<()>,
) -> Result<i64> {
    let json = sql::json(output);
    let digest = Digest::of(&json);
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
    db.run(
        "INSERT INTO outputs (case_id, digest, complete, first_run, packed) VALUES (?, ?, ?, ?, ?)",
        (
            case_id,
            digest.as_bytes(),
            output.complete,
            run.0,
            sql::pack(&json),
        ),
    )?;
    Ok(db.last_insert_rowid())
}

pub(crate) fn load(db: &Connection, id: i64) -> Result<Arc<Output>> {
    db.first("SELECT packed FROM outputs WHERE id = ?", [id], |row| {
        row.unpack(0)
    })?
    .map(Arc::new)
    .ok_or(Error::Sql(rusqlite::Error::QueryReturnedNoRows))
}

/// Loads outputs, each once: a case and its baseline mostly have the same one.
#[derive(Default)]
pub(crate) struct Loader(Vec<(i64, Arc<Output>)>);

impl Loader {
    /// One that need not load an output which has just been stored.
    pub fn knowing(id: i64, output: Output) -> Self {
        Self(vec![(id, Arc::new(output))])
    }

    pub fn load(&mut self, db: &Connection, id: i64) -> Result<Arc<Output>> {
        if let Some((_, output)) = self.0.iter().find(|(known, _)| *known == id) {
            return Ok(Arc::clone(output));
        }
        let output = load(db, id)?;
        self.0.push((id, Arc::clone(&output)));
        Ok(output)
    }
}
