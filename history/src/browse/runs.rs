//! Lists of runs.

use framelab_model::{Digest, RunId, RunKind, RunSummary};
use rusqlite::Connection;

use super::Browser;
use super::{Conditions, Paged, Window};
use crate::sql::{self, Db};
use crate::{Error, Result, runs};

/// Which runs are wanted.
#[derive(Debug, Clone, Default)]
pub struct RunFilter {
    pub series: Option<String>,
    pub branch: Option<String>,
    pub build: Option<Digest>,
    pub kind: Option<RunKind>,
    pub off_main: Option<bool>,
}

impl RunFilter {
    pub(super) fn conditions(&self) -> Conditions {
        let of_build = "build_id IN (SELECT id FROM builds WHERE digest = ?)";
        Conditions::default()
            .and("series = ?", self.series.clone())
            .and("branch = ?", self.branch.clone())
            .and(of_build, self.build.map(|it| it.as_bytes().to_vec()))
            .and("kind = ?", self.kind.map(sql::word))
            .and("off_main = ?", self.off_main)
    }
}

impl Browser<'_> {
    /// The sandboxes in which a run's cases were played, as their workers describe them.
    pub fn sandboxes(&self, run: RunId) -> Result<Vec<String>> {
        self.lab.read(|db| crate::sandboxes::of_run(db, run))
    }

    /// Runs, newest first.
    pub fn list_runs(&self, filter: &RunFilter, window: Window) -> Result<Paged<RunSummary>> {
        let conditions = filter.conditions().and("id <= ?", Some(window.newest()));
        let sql = format!(
            "SELECT id FROM runs WHERE {} ORDER BY id DESC LIMIT ?",
            conditions.sql()
        );
        self.lab.read(|db| {
            let ids = db.all(&sql, conditions.params([window.probe()]), |row| row.get(0))?;
            window.by_id(ids).try_map(|id| runs::summary(db, RunId(id)))
        })
    }

    /// The name of every series, in order.
    pub fn series(&self) -> Result<Vec<String>> {
        // Steps from name to name in the index, where DISTINCT would read every run.
        let sql = "WITH RECURSIVE names (name) AS (
                       SELECT min(series) FROM runs
                       UNION ALL SELECT (SELECT min(series) FROM runs WHERE series > name) FROM names WHERE name IS NOT NULL)
                   SELECT name FROM names WHERE name IS NOT NULL";
        self.lab.read(|db| db.all(sql, [], |row| row.get(0)))
    }

    /// The first run that made a change, on the main branch if any did.
    pub fn first_run_of(&self, change: Digest) -> Result<Option<RunSummary>> {
        let sql = "SELECT r.id FROM changes c JOIN verdicts v ON v.change_id = c.id JOIN runs r ON r.id = v.run_id
                   WHERE c.digest = ? ORDER BY r.is_baseline DESC, r.id LIMIT 1";
        self.lab.read(|db| {
            let run = db.first(sql, [change.as_bytes()], |row| row.get(0).map(RunId))?;
            run.map(|run| runs::summary(db, run)).transpose()
        })
    }
}

/// The summary of a run, unless it has been removed.
pub(super) fn summary_if_kept(db: &Connection, run: RunId) -> Result<Option<RunSummary>> {
    match runs::summary(db, run) {
        Err(Error::NotFound(_)) => Ok(None),
        found => found.map(Some),
    }
}
