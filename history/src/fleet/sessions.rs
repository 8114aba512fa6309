//! Who is at work on what. Workers say so themselves, and no verdict rests on it.

use framelab_model::{RunId, SessionReport, SessionState, Time, WorkerSession};
use rusqlite::{Connection, Row};

use super::Fleet;
use crate::Result;
use crate::error::check_length;
use crate::runs::RunRow;
use crate::sql::{self, Columns, Db};

/// A worker that has not reported for so many seconds is taken to be lost.
pub(super) const SILENCE: i64 = 60;
/// Workers are looked for among so many of the newest sessions.
const RECENT_SESSIONS: u32 = 5000;
/// A run shows at most so many.
const MAX_SESSIONS_OF_A_RUN: u32 = 1000;

const COLUMNS: &str = "key, run_id, shard, worker, url, state, problem, cases, finished,
                       fetched_bytes, sent_bytes, started, seen";

fn read(row: &Row<'_>) -> rusqlite::Result<WorkerSession> {
    let seen = Time(row.get(12)?);
    let state = match row.word(5)? {
        SessionState::Working if Time::now().0 - seen.0 > SILENCE => SessionState::Lost,
        state => state,
    };
    Ok(WorkerSession {
        report: SessionReport {
            key: row.get(0)?,
            run: RunId(row.get(1)?),
            shard: row.get(2)?,
            worker: row.get(3)?,
            url: row.get(4)?,
            state,
            problem: row.get(6)?,
            cases: row.get(7)?,
            finished: row.get(8)?,
            fetched_bytes: row.get::<_, i64>(9)?.unsigned_abs(),
            sent_bytes: row.get::<_, i64>(10)?.unsigned_abs(),
        },
        started: Time(row.get(11)?),
        seen,
    })
}

/// Oldest first.
pub(super) fn of_run(db: &Connection, run: RunId) -> Result<Vec<WorkerSession>> {
    let sql = format!("SELECT {COLUMNS} FROM shifts WHERE run_id = ? ORDER BY id LIMIT ?");
    db.all(&sql, (run.0, MAX_SESSIONS_OF_A_RUN), read)
}

impl Fleet<'_> {
    /// Records what a worker says of its session. A new session opens a closed run again; one that has
    /// ended stays as it is, whatever report was still on its way.
    pub fn report_session(&self, session: &SessionReport) -> Result<()> {
        check_length("a session's key", &session.key, 255)?;
        check_length("a worker's name", &session.worker, 255)?;
        for text in session.url.iter().chain(&session.problem) {
            check_length("an address or a problem", text, 4096)?;
        }
        let bytes = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
        self.lab.write(|db| {
            RunRow::by_id(db, session.run)?;
            db.run(
                "UPDATE fleet_runs SET closed = 0
                 WHERE run_id = ?1 AND NOT EXISTS (SELECT 1 FROM shifts WHERE run_id = ?1 AND key = ?2)",
                (session.run.0, &session.key),
            )?;
            let sql = format!(
                "INSERT INTO shifts ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?12)
                 ON CONFLICT DO UPDATE SET (state, problem, finished, fetched_bytes, sent_bytes, seen) = (?6, ?7, ?9, ?10, ?11, ?12)
                 WHERE state = 'working'"
            );
            let row = (
                &session.key,
                session.run.0,
                session.shard,
                &session.worker,
                &session.url,
                sql::word(session.state),
                &session.problem,
                session.cases,
                session.finished,
                bytes(session.fetched_bytes),
                bytes(session.sent_bytes),
                Time::now().0,
            );
            db.run(&sql, row).map(drop)
        })
    }

    /// The latest session of each worker that has had one lately, in order of name.
    pub fn workers(&self) -> Result<Vec<WorkerSession>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM shifts WHERE id IN
             (SELECT max(id) FROM (SELECT id, worker FROM shifts ORDER BY id DESC LIMIT ?) GROUP BY worker)
             ORDER BY worker"
        );
        self.lab.read(|db| db.all(&sql, [RECENT_SESSIONS], read))
    }
}
