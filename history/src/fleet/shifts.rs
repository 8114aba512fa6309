//! Who is at work on what. Workers say so themselves, and no verdict rests on it.

use framelab_model::{RunId, Time};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::check_length;
use crate::runs::RunRow;
use crate::sql::{self, Columns, Db};
use crate::{Lab, Result};

/// A worker that has not reported for so many seconds is taken to be lost.
pub(super) const SILENCE: i64 = 60;
/// Workers are looked for among so many of the newest shifts.
const RECENT_SHIFTS: u32 = 5000;
/// A run shows at most so many.
const MOST_OF_A_RUN: u32 = 1000;

/// How a shift stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ShiftState {
    Working,
    /// It handed in a result for each of its cases.
    Done,
    /// It gave up, or was told to stop.
    Stopped,
    /// It stopped reporting.
    Lost,
}

/// A shift is one worker's go at one shard. This is what the worker says of it, every few seconds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ShiftReport {
    /// The same in every report of one shift.
    pub key: String,
    pub run: RunId,
    /// None where it takes cases from the whole run.
    pub shard: Option<u32>,
    pub worker: String,
    /// The page of the CI job that it runs in.
    pub url: Option<String>,
    pub state: ShiftState,
    /// Why it stopped.
    pub problem: Option<String>,
    pub cases: u32,
    pub finished: u32,
    /// Of blobs: builds, data, pictures and logs.
    pub fetched_bytes: u64,
    pub sent_bytes: u64,
}

/// A shift, as the lab last heard of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Shift {
    #[serde(flatten)]
    pub report: ShiftReport,
    pub started: Time,
    pub seen: Time,
}

const COLUMNS: &str = "key, run_id, shard, worker, url, state, problem, cases, finished,
                       fetched_bytes, sent_bytes, started, seen";

fn read(row: &Row<'_>) -> rusqlite::Result<Shift> {
    let seen = Time(row.get(12)?);
    let state = match row.word(5)? {
        ShiftState::Working if Time::now().0 - seen.0 > SILENCE => ShiftState::Lost,
        state => state,
    };
    Ok(Shift {
        report: ShiftReport {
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
pub(super) fn of_run(db: &Connection, run: RunId) -> Result<Vec<Shift>> {
    let sql = format!("SELECT {COLUMNS} FROM shifts WHERE run_id = ? ORDER BY id LIMIT ?");
    db.all(&sql, (run.0, MOST_OF_A_RUN), read)
}

impl Lab {
    /// Records what a worker says of its shift. A new shift opens a closed run again; one that has
    /// ended stays as it is, whatever report was still on its way.
    pub fn report_shift(&self, shift: &ShiftReport) -> Result<()> {
        check_length("a shift's key", &shift.key, 255)?;
        check_length("a worker's name", &shift.worker, 255)?;
        for text in shift.url.iter().chain(&shift.problem) {
            check_length("an address or a problem", text, 4096)?;
        }
        let bytes = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
        self.write(|db| {
            RunRow::by_id(db, shift.run)?;
            db.run(
                "UPDATE fleet_runs SET closed = 0
                 WHERE run_id = ?1 AND NOT EXISTS (SELECT 1 FROM shifts WHERE run_id = ?1 AND key = ?2)",
                (shift.run.0, &shift.key),
            )?;
            let sql = format!(
                "INSERT INTO shifts ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?12)
                 ON CONFLICT DO UPDATE SET (state, problem, finished, fetched_bytes, sent_bytes, seen) = (?6, ?7, ?9, ?10, ?11, ?12)
                 WHERE state = 'working'"
            );
            let row = (
                &shift.key,
                shift.run.0,
                shift.shard,
                &shift.worker,
                &shift.url,
                sql::word(shift.state),
                &shift.problem,
                shift.cases,
                shift.finished,
                bytes(shift.fetched_bytes),
                bytes(shift.sent_bytes),
                Time::now().0,
            );
            db.run(&sql, row).map(drop)
        })
    }

    /// The latest shift of each worker that has had one lately, in order of name.
    pub fn workers(&self) -> Result<Vec<Shift>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM shifts WHERE id IN
             (SELECT max(id) FROM (SELECT id, worker FROM shifts ORDER BY id DESC LIMIT ?) GROUP BY worker)
             ORDER BY worker"
        );
        self.read(|db| db.all(&sql, [RECENT_SHIFTS], read))
    }
}
