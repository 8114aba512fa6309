//! The rows of `verdicts`.

use framelab_model::{Outcome, RunId, Verdict};
use rusqlite::Connection;

use crate::Result;
use crate::sql::{Columns, Db};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct VerdictRow {
    pub verdict: Verdict,
    pub outcome: Outcome,
    pub output_id: Option<i64>,
    pub baseline: Option<RunId>,
    pub frames_baseline: Option<RunId>,
    pub comparison_id: Option<i64>,
    pub change_id: Option<i64>,
    pub notes: u32,
    pub in_doubt: bool,
    pub chain: Option<Vec<RunId>>,
    pub adds_evidence: bool,
    pub is_measured: bool,
    pub quarantine_id: Option<i64>,
}

impl VerdictRow {
    pub fn get(db: &Connection, run: RunId, case_id: i64) -> Result<Option<Self>> {
        let sql =
            "SELECT verdict, outcome, output_id, baseline, coalesce(frames_baseline, baseline),
                          comparison_id, change_id, notes, in_doubt, chain, adds_evidence, measured, quarantine_id
                   FROM verdicts WHERE run_id = ? AND case_id = ?";
        db.first(sql, (run.0, case_id), |row| {
            Ok(Self {
                verdict: row.verdict(0)?,
                outcome: row.outcome(1)?,
                output_id: row.get(2)?,
                baseline: row.maybe_run(3)?,
                frames_baseline: row.maybe_run(4)?,
                comparison_id: row.get(5)?,
                change_id: row.get(6)?,
                notes: row.get(7)?,
                in_doubt: row.get(8)?,
                chain: row.maybe_json(9)?,
                adds_evidence: row.get(10)?,
                is_measured: row.get(11)?,
                quarantine_id: row.get(12)?,
            })
        })
    }

    pub fn put(&self, db: &Connection, run: RunId, case_id: i64) -> Result<()> {
        let frames_baseline = self.frames_baseline.filter(|&it| Some(it) != self.baseline);
        db.run(
            "INSERT INTO verdicts (run_id, case_id, verdict, outcome, output_id, baseline, frames_baseline,
                                   comparison_id, change_id, notes, in_doubt, chain, adds_evidence, measured, quarantine_id)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
             ON CONFLICT DO UPDATE SET (verdict, outcome, output_id, baseline, frames_baseline,
                                        comparison_id, change_id, notes, in_doubt, chain, adds_evidence, measured, quarantine_id)
                 = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)",
            (
                run.0,
                case_id,
                self.verdict.code(),
                self.outcome.code(),
                self.output_id,
                self.baseline.map(|run| run.0),
                frames_baseline.map(|run| run.0),
                self.comparison_id,
                self.change_id,
                self.notes,
                self.in_doubt,
                self.chain.as_ref().map(crate::sql::json),
                self.adds_evidence,
                self.is_measured,
                self.quarantine_id,
            ),
        )
        .map(drop)
    }

    /// Whether later verdicts that rest on the other row could rest on this one.
    pub fn passes_on_the_same(&self, other: &Self) -> bool {
        (self.verdict, self.output_id, self.change_id, &self.chain)
            == (
                other.verdict,
                other.output_id,
                other.change_id,
                &other.chain,
            )
    }
}
