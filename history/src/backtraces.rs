//! Where attempts crashed or hung, and the groups that this makes.

use framelab_model::{Backtrace, Outcome, Output, RunId};
use rusqlite::Connection;

use crate::Result;
use crate::sql::codes::FLAKY;
use crate::sql::{self, Columns, Db};

/// Also ends the title of the case's change with the place, which parts it from unlike crashes.
pub(crate) fn store(
    db: &Connection,
    (run, case_id, attempt): (RunId, i64, u32),
    backtrace: &Backtrace,
) -> Result<()> {
    let backtrace = Backtrace::new(backtrace.calls.clone());
    let sql = "UPDATE results SET backtrace = ? WHERE (run_id, case_id, attempt) = (?, ?, ?)";
    db.run(sql, (sql::json(&backtrace), run.0, case_id, attempt))?;
    if let Some(place) = backtrace.place() {
        let sql = &format!(
            "UPDATE changes SET (place, title) = (?1, title || ?1) WHERE place = '' AND verdict != {FLAKY}
             AND id = (SELECT change_id FROM verdicts WHERE (run_id, case_id) = (?2, ?3))"
        );
        db.run(sql, (format!(", in {place}"), run.0, case_id))?;
    }
    Ok(())
}

/// That of the first attempt which has one, where `output` is a crash or a hang.
pub(crate) fn of_case(
    db: &Connection,
    run: RunId,
    case_id: i64,
    output: &Output,
) -> Result<Option<Backtrace>> {
    if !matches!(output.outcome, Outcome::Crashed | Outcome::TimedOut) {
        return Ok(None);
    }
    let sql =
        "SELECT backtrace FROM results WHERE (run_id, case_id) = (?, ?) AND backtrace IS NOT NULL
               ORDER BY attempt";
    db.first(sql, (run.0, case_id), |row| row.json(0))
}
