//! What has come back of a run, shard by shard.

use framelab_model::{
    CaseKey, Outcome, Plan, RunId, RunProgress, RunSummary, ShardHolders, ShardProgress, Time,
    Verdict,
};
use rusqlite::Connection;

use super::Fleet;
use super::sessions::{self, SILENCE};
use crate::runs::{self, RunRow};
use crate::sql::Db;
use crate::{Error, Result};

/// A run that nobody closes has ended when nothing was heard of it for so many seconds.
const ABANDONED: i64 = 6 * 3600;
const MAX_NAMED: u32 = 200;

/// A complete run goes on while a worker confirms its news.
pub(super) fn has_ended(db: &Connection, summary: &RunSummary) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM fleet_runs WHERE run_id = ?1 AND closed),
                      max(seen), max(seen) FILTER (WHERE state = 'working')
               FROM shifts WHERE run_id = ?1";
    let found = db.first(sql, [summary.run.0], |row| row.try_into())?;
    let (closed, heard, working): (bool, Option<i64>, Option<i64>) = found.unwrap_or_default();
    let now = Time::now().0;
    let is_worked_on = working.is_some_and(|seen| now - seen <= SILENCE);
    let is_abandoned = now - heard.unwrap_or(0).max(summary.updated.0) > ABANDONED;
    Ok(closed || is_abandoned || (summary.complete && !is_worked_on))
}

impl Fleet<'_> {
    /// As [`Lab::plan`](crate::Lab::plan), for a run that other machines will work on and people will be told of.
    /// A run that lacks results counts as heard of when it is planned again.
    pub fn plan_for_fleet(&self, plan: &Plan) -> Result<RunId> {
        let run = self.lab.plan(plan)?;
        let sql = "INSERT OR IGNORE INTO fleet_runs (run_id) VALUES (?)";
        self.lab.write(|db| {
            if db.run(sql, [run.0])? == 0 && !runs::summary(db, run)?.complete {
                let sql = "UPDATE runs SET updated = ? WHERE id = ? AND NOT trimmed";
                db.run(sql, (Time::now().0, run.0))?;
            }
            Ok(())
        })?;
        Ok(run)
    }

    /// The run that was planned under a key.
    pub fn run_with_key(&self, key: &str) -> Result<RunId> {
        let sql = "SELECT id FROM runs WHERE key = ?";
        self.lab
            .read(|db| db.first(sql, [key], |row| row.get(0).map(RunId)))?
            .ok_or_else(|| Error::NotFound(format!("the lab has no run with the key {key:?}")))
    }

    /// Says that nothing more is on its way for a run.
    pub fn close_run(&self, run: RunId) -> Result<()> {
        self.lab.write(|db| {
            RunRow::by_id(db, run)?;
            db.run("UPDATE fleet_runs SET closed = 1 WHERE run_id = ?", [run.0])
                .map(drop)
        })
    }

    /// For each shard that lacks results, the workers that have played the games of those cases.
    pub fn holders(&self, run: RunId) -> Result<Vec<ShardHolders>> {
        crate::splitting::holders(self.lab, run)
    }

    pub fn is_closed(&self, run: RunId) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM fleet_runs WHERE run_id = ? AND closed)";
        self.lab.read(|db| db.value(sql, [run.0]))
    }

    /// When a run was planned, or last had a result.
    pub fn last_heard_of(&self, run: RunId) -> Result<Time> {
        let sql = "SELECT updated FROM runs WHERE id = ?";
        let time = self
            .lab
            .read(|db| db.first(sql, [run.0], |row| row.get(0)))?;
        time.map(Time).ok_or_else(|| runs::no_such_run(run))
    }

    pub fn progress(&self, run: RunId) -> Result<RunProgress> {
        let not_run = Verdict::NotRun.code();
        self.lab.read(|db| {
            let summary = runs::summary(db, run)?;
            let sql = "SELECT shard, count(*), sum(verdict = ?2), sum(outcome = ?3) FROM verdicts
                       WHERE run_id = ?1 AND shard IS NOT NULL GROUP BY shard";
            let progress = db.all(sql, (run.0, not_run, Outcome::DataMissing.code()), |row| {
                Ok(ShardProgress {
                    shard: row.get(0)?,
                    planned: row.get(1)?,
                    missing: row.get(2)?,
                    data_missing: row.get(3)?,
                })
            })?;
            let sql = "SELECT t.name, c.name FROM verdicts v
                       JOIN cases c ON c.id = v.case_id JOIN targets t ON t.id = c.target_id
                       WHERE v.run_id = ? AND v.verdict = ? ORDER BY t.name, c.name LIMIT ?";
            let missing = db.all(sql, (run.0, not_run, MAX_NAMED), |row| {
                Ok(CaseKey {
                    target: row.get(0)?,
                    case: row.get(1)?,
                })
            })?;
            Ok(RunProgress {
                ended: has_ended(db, &summary)?,
                summary,
                progress,
                missing,
                shifts: sessions::of_run(db, run)?,
            })
        })
    }

    /// Those of the fleet's newest runs that have not ended, newest first.
    pub fn runs_under_way(&self, among: u32) -> Result<Vec<RunSummary>> {
        self.lab.read(|db| {
            let sql = "SELECT run_id FROM fleet_runs ORDER BY run_id DESC LIMIT ?";
            let mut under_way = Vec::new();
            for run in db.all(sql, [among], |row| row.get(0).map(RunId))? {
                let summary = runs::summary(db, run)?;
                if !has_ended(db, &summary)? {
                    under_way.push(summary);
                }
            }
            Ok(under_way)
        })
    }

    /// The cases that were planned for one shard, with a result or without.
    pub fn cases_of_shard(&self, run: RunId, shard: u32) -> Result<Vec<CaseKey>> {
        let sql = "SELECT t.name, c.name FROM verdicts v
                   JOIN cases c ON c.id = v.case_id JOIN targets t ON t.id = c.target_id
                   WHERE v.run_id = ? AND v.shard = ?";
        self.lab.read(|db| {
            RunRow::by_id(db, run)?.expect_whole()?;
            db.all(sql, (run.0, shard), |row| {
                Ok(CaseKey {
                    target: row.get(0)?,
                    case: row.get(1)?,
                })
            })
        })
    }
}
