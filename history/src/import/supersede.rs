//! A build that was imported while it was still running, and has been imported again.

use framelab_model::RunId;
use rusqlite::Connection;

use crate::cases::CaseRow;
use crate::judging::{Queue, Scope};
use crate::sql::Db;
use crate::{Lab, Result, inbox};

/// Takes a target out of the run that had the unfinished build, so that the finished one is
/// compared with the build before and not with itself. No other run rests on what is taken out.
pub(super) fn supersede(
    lab: &Lab,
    db: &Connection,
    target_id: i64,
    earlier: RunId,
    run: RunId,
    queue: &mut Queue<'_>,
) -> Result<()> {
    const OF_TARGET: &str = "case_id IN (SELECT id FROM cases WHERE target_id = ?2)";
    let part = (earlier.0, target_id);
    let sql = format!("DELETE FROM verdicts WHERE run_id = ?1 AND {OF_TARGET} RETURNING change_id");
    let changed: Vec<Option<i64>> = db.all(&sql, part, |row| row.get(0))?;
    db.run(
        &format!("DELETE FROM results WHERE run_id = ?1 AND {OF_TARGET}"),
        part,
    )?;
    db.run(
        "DELETE FROM run_targets WHERE (run_id, target_id) = (?, ?)",
        part,
    )?;
    for table in ["outputs", "case_pictures"] {
        let sql = format!("UPDATE {table} SET first_run = ?3 WHERE first_run = ?1 AND {OF_TARGET}");
        db.run(&sql, (earlier.0, target_id, run.0))?;
    }
    db.run("DELETE FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM run_targets WHERE run_id = ?1)", [earlier.0])?;
    for case in CaseRow::of_run(db, run)?
        .iter()
        .filter(|case| case.target_id == target_id)
    {
        queue.push(db, case.id, Scope::Run(run))?;
    }
    inbox::refresh_all(lab, db, changed.into_iter().flatten())
}
