//! The sandboxes in which a run's cases were played.

use framelab_model::{RunId, Submission};
use rusqlite::Connection;

use crate::Result;
use crate::sql::Db;

pub(crate) const MAX_LENGTH: usize = 200;
/// A run names so many, and then one that stands for the rest.
const MAX_KINDS: u32 = 16;

/// Notes that of a result which an engine has played.
pub(crate) fn store(db: &Connection, submission: &Submission) -> Result<()> {
    let run = submission.result.run.0;
    let sandbox = submission.sandbox.as_deref().unwrap_or("not told");
    let sql = "SELECT EXISTS (SELECT 1 FROM run_sandboxes WHERE (run_id, sandbox) = (?, ?))";
    if !db.value::<bool>(sql, (run, sandbox))? {
        let sql = "INSERT OR IGNORE INTO run_sandboxes
                   SELECT ?1, iif(count(*) < ?3, ?2, 'others') FROM run_sandboxes WHERE run_id = ?1";
        db.run(sql, (run, sandbox, MAX_KINDS))?;
    }
    Ok(())
}

/// None if no worker has told.
pub(crate) fn of_run(db: &Connection, run: RunId) -> Result<Vec<String>> {
    let sql = "SELECT sandbox FROM run_sandboxes WHERE run_id = ?1
               AND EXISTS (SELECT 1 FROM run_sandboxes WHERE run_id = ?1 AND sandbox != 'not told')";
    db.all(sql, [run.0], |row| row.get(0))
}
