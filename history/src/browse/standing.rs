//! The run that says how a branch stands, for the badge and the metrics.

use std::collections::HashSet;

use framelab_model::{RunId, RunSummary, Status};
use rusqlite::Connection;

use super::{Browser, RunFilter};
use crate::runs::{self, RunRow};
use crate::sql::Db;
use crate::{Lab, Result};

/// Only so many of the newest runs have a say, beside the newest that was not filtered.
const MAX_RUNS: u32 = 50;

impl Browser<'_> {
    /// The newest run, unless that speaks for too little. One of an older commit has no say. A
    /// filtered one, or one of another list, cannot say that all is well: it gives way to the
    /// latest whole run of each list, or to a run since then, that is not quiet.
    pub fn standing_run(&self, filter: &RunFilter) -> Result<Option<RunSummary>> {
        self.lab.read(|db| {
            let newest = |filtered: Option<bool>, most| {
                let conditions = filter
                    .conditions()
                    .and("id <= ?", Some(u32::MAX))
                    .and("filtered = ?", filtered);
                let sql = format!(
                    "SELECT id FROM runs WHERE {} ORDER BY id DESC LIMIT ?",
                    conditions.sql()
                );
                db.all(&sql, conditions.params([most]), |row| row.get(0).map(RunId))
            };
            let last_whole = newest(Some(false), 1)?;
            let (mut settled, mut quiet) = (HashSet::new(), None::<RunSummary>);
            for run in newest(None, MAX_RUNS)?
                .into_iter()
                .chain(last_whole.clone())
            {
                let row = RunRow::by_id(db, run)?;
                // Runs of format 6 name no list, and are taken for any.
                let is_outdated =
                    settled.contains(&row.list) || row.list.is_none() && !settled.is_empty();
                if is_outdated
                    || last_whole.is_empty() && quiet.is_some()
                    || is_behind(self.lab, db, &row)?
                {
                    continue;
                }
                let summary = runs::summary(db, run)?;
                if summary.status != Status::Quiet {
                    return Ok(Some(summary));
                }
                if !row.is_filtered {
                    settled.insert(row.list);
                }
                if quiet
                    .as_ref()
                    .is_none_or(|it| it.counts.filtered && !row.is_filtered)
                {
                    quiet = Some(summary);
                }
            }
            Ok(quiet)
        })
    }

    /// How many rejected changes of some runs have not recovered.
    pub fn open_regressions(&self, filter: &RunFilter) -> Result<u32> {
        let conditions = filter.conditions().and("id <= ?", Some(u32::MAX));
        let sql = format!(
            "SELECT count(*) FROM changes c INDEXED BY changes_listed WHERE c.listed_run IS NOT NULL AND c.decision = 'rejected'
             AND EXISTS (SELECT 1 FROM runs WHERE id = c.listed_run AND {})",
            conditions.sql()
        );
        self.lab.read(|db| db.value(&sql, conditions.params([])))
    }
}

/// Whether a later commit of a run's branch had been run before it.
fn is_behind(lab: &Lab, db: &Connection, run: &RunRow) -> Result<bool> {
    let sql = "SELECT min(id) FROM runs WHERE commit_id = ? AND series = ? AND is_baseline";
    let Some(first_try) = db.value::<Option<u32>>(sql, (run.commit_id, &run.series))? else {
        return Ok(false);
    };
    let first_try = RunRow::by_id(db, RunId(first_try))?;
    for &later in lab
        .caches()
        .ancestry
        .descendants(db, &first_try)?
        .iter()
        .filter(|&&it| it < run.id)
    {
        let later = RunRow::by_id(db, later)?;
        if later.is_baseline
            && !later.is_filtered
            && (&later.release, &later.list) == (&run.release, &run.list)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
