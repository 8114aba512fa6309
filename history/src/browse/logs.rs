//! The logs of a run, a few at a time.

use std::ops::RangeInclusive;

use framelab_model::{CaseKey, Digest, RunId};
use serde::Deserialize;

use super::Browser;
use crate::Result;
use crate::cases::{CASE_COLUMNS, CaseRow};
use crate::runs::RunRow;
use crate::sql::{Columns, Db};

/// A case of a run that has a result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CaseLog {
    /// Orders the cases of every run.
    pub position: u32,
    pub key: CaseKey,
    pub name: String,
    /// The masked log.
    pub log: Option<Digest>,
}

/// The one field of a stored output that is wanted here.
#[derive(Deserialize)]
struct Logged {
    log: Option<Digest>,
}

impl Browser<'_> {
    /// At most `count` cases, from a position on.
    pub fn logs_of(&self, run: RunId, from: u32, count: u32) -> Result<Vec<CaseLog>> {
        let sql = format!(
            "SELECT {CASE_COLUMNS}, o.packed FROM verdicts v CROSS JOIN outputs o ON o.id = v.output_id
             JOIN cases c ON c.id = v.case_id JOIN targets t ON t.id = c.target_id
             WHERE v.run_id = ? AND v.case_id >= ? ORDER BY v.case_id LIMIT ?"
        );
        let read = |row: &rusqlite::Row<'_>| {
            let case = CaseRow::read(row)?;
            Ok(CaseLog {
                position: row.get(0)?,
                key: case.key,
                name: case.display,
                log: row.unpack::<Logged>(5)?.log,
            })
        };
        self.lab.read(|db| {
            RunRow::by_id(db, run)?;
            db.all(&sql, (run.0, from, count), read)
        })
    }

    /// Of the cases at some positions, the attempts with another output than the one that stands for
    /// the case, each output once: the position, the attempt and its log.
    pub fn other_logs(
        &self,
        run: RunId,
        positions: RangeInclusive<u32>,
    ) -> Result<Vec<(u32, u32, Digest)>> {
        let sql = "SELECT r.case_id, min(r.attempt), o.packed FROM results r
                   CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (r.run_id, r.case_id) AND v.output_id != r.output_id
                   CROSS JOIN outputs o ON o.id = r.output_id
                   WHERE r.run_id = ? AND r.case_id BETWEEN ? AND ? GROUP BY r.case_id, r.output_id ORDER BY 1, 2";
        let read = |row: &rusqlite::Row<'_>| {
            let (position, attempt) = (row.get(0)?, row.get(1)?);
            Ok(row
                .unpack::<Logged>(2)?
                .log
                .map(|log| (position, attempt, log)))
        };
        let rows = self
            .lab
            .read(|db| db.all(sql, (run.0, positions.start(), positions.end()), read))?;
        Ok(rows.into_iter().flatten().collect())
    }
}
