//! Which commits may have made a change, and what a bisection can take from the lab.

use framelab_model::{Build, CaseKey, Commit, Origin, RunId, Suspects, Verdict};
use rusqlite::Connection;

use super::Diagnosis;
use crate::Result;
use crate::cases::CaseRow;
use crate::sql::{self, Columns, Db};
use crate::verdicts::VerdictRow;

/// An answer is offered to so many of a case's latest changes.
const LATEST_CHANGES: u32 = 50;

pub(crate) fn suspects(db: &Connection, run: RunId, row: &VerdictRow) -> Result<Option<Suspects>> {
    // A picture that changed during a series of crashes may have done so at any time in it.
    let since = if row.verdict == Verdict::Changed {
        row.frames_baseline
    } else {
        row.baseline
    };
    let commit = |run: Option<RunId>| {
        let sql = "SELECT c.hash FROM runs r JOIN commits c ON c.id = r.commit_id WHERE r.id = ?";
        db.first(sql, [run.map(|run| run.0)], |row| row.get::<_, String>(0))
    };
    let (Some(good), Some(bad)) = (commit(since)?, commit(Some(run))?) else {
        return Ok(None);
    };
    let sql = "SELECT commits FROM bisections WHERE change_id = ? AND run_id = ?";
    let answer = db.first(sql, (row.change_id, run.0), |row| row.get::<_, String>(0))?;
    let bisected = answer
        .and_then(|json| serde_json::from_str(&json).ok())
        .unwrap_or_default();
    Ok(Some(Suspects {
        good,
        bad,
        bisected,
    }))
}

impl Diagnosis<'_> {
    /// A case's latest changes in a series, newest first, with the run that made each.
    pub fn suspected_changes(&self, series: &str, key: &CaseKey) -> Result<Vec<(RunId, Suspects)>> {
        self.lab.read(|db| {
            let case = CaseRow::by_key(db, key)?;
            let sql = "SELECT r.id FROM changes c JOIN verdicts v ON v.change_id = c.id JOIN runs r ON r.id = v.run_id
                       WHERE c.case_id = ? AND c.news AND r.series = ? AND r.kind = 'regular' ORDER BY r.id DESC LIMIT ?";
            let mut found = Vec::new();
            for run in db.all(sql, (case.id, series, LATEST_CHANGES), |row| row.get(0).map(RunId))? {
                if let Some(row) = VerdictRow::get(db, run, case.id)? {
                    found.extend(suspects(db, run, &row)?.map(|suspects| (run, suspects)));
                }
            }
            Ok(found)
        })
    }

    /// Records on the change that a case made in a run which commits a bisection left.
    pub fn record_bisection(&self, run: RunId, key: &CaseKey, commits: &[Commit]) -> Result<()> {
        self.lab.write_durably(|db| {
            let sql = "REPLACE INTO bisections SELECT change_id, run_id, ? FROM verdicts
                       WHERE run_id = ? AND case_id = ? AND change_id IS NOT NULL";
            db.run(
                sql,
                (sql::json(&commits), run.0, CaseRow::by_key(db, key)?.id),
            )
            .map(drop)
        })
    }

    /// The runs of a commit in a series: those of the main branch first, then the newest first.
    pub fn runs_of_commit(&self, series: &str, commit: &str) -> Result<Vec<RunId>> {
        let sql = "SELECT r.id FROM commits c JOIN runs r ON r.commit_id = c.id
                   WHERE c.hash = ? AND r.series = ? AND r.kind != 'repro' ORDER BY r.is_baseline DESC, r.id DESC";
        self.lab
            .read(|db| db.all(sql, (commit, series), |row| row.get(0).map(RunId)))
    }

    /// Those that ran or were pushed for a commit in a series, each with where it was.
    pub fn builds_of_commit(&self, series: &str, commit: &str) -> Result<Vec<(Build, Origin)>> {
        let mut known = Vec::new();
        for run in self.runs_of_commit(series, commit)? {
            known.push((self.lab.summary(run)?.build, self.lab.origin(run)?));
        }
        let pushed = self.pushed_for_commit(series, commit)?.into_iter();
        known.extend(pushed.map(|build| (build, Origin::default())));
        Ok(known)
    }

    /// The builds that were pushed for a commit, and that no run of another series has claimed.
    pub fn pushed_for_commit(&self, series: &str, commit: &str) -> Result<Vec<Build>> {
        let sql = "SELECT digest, exe, kind FROM pushed_builds p WHERE commit_hash = ? AND NOT EXISTS (
                       SELECT 1 FROM builds b JOIN runs r ON r.build_id = b.id WHERE b.digest = p.digest AND r.series != ?)
                   ORDER BY pushed DESC";
        self.lab.read(|db| {
            db.all(sql, (commit, series), |row| {
                Ok(Build {
                    digest: row.digest(0)?,
                    exe: row.get(1)?,
                    kind: row.word(2)?,
                })
            })
        })
    }
}
