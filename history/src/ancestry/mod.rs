//! Which runs come before which. Only runs of the main branch and of release branches are anyone's
//! ancestors, so neither a pull request nor a bisection can move a baseline.

pub(crate) mod commits;
pub(crate) mod placement;
mod series;

use std::sync::Arc;

use framelab_model::RunId;
use rusqlite::Connection;
use series::Series;

use crate::Result;
use crate::cache::Cache;
use crate::runs::RunRow;
use crate::sql::Db;

/// The lab's newest run when an entry was made: a newer one may belong in any list.
type Newest = Option<u32>;

/// The lists may name runs that `gc` has since removed.
#[derive(Default)]
pub(crate) struct Ancestry {
    series: Cache<(Newest, String), Arc<Series>, 8>,
    ancestors: Cache<(Newest, RunId), Arc<[RunId]>, 128>,
    descendants: Cache<(Newest, RunId), Arc<[RunId]>, 128>,
}

fn newest(db: &Connection) -> Result<Newest> {
    db.value("SELECT max(id) FROM runs", [])
}

impl Ancestry {
    pub fn clear(&self) {
        self.series.clear();
        self.ancestors.clear();
        self.descendants.clear();
    }

    /// The runs that may be a run's baselines, nearest first.
    pub fn ancestors(&self, db: &Connection, run: &RunRow) -> Result<Arc<[RunId]>> {
        let newest = newest(db)?;
        self.ancestors.get_or_make((newest, run.id), || {
            let read = || Series::read(db, &run.series).map(Arc::new);
            let series = self
                .series
                .get_or_make((newest, run.series.clone()), read)?;
            Ok(match commits::listed(db, run.id)? {
                Some(commits) => series.by_commits(run, &commits).into(),
                None => series.by_order(run).into(),
            })
        })
    }

    /// The runs that have this one among their ancestors, each after its own ancestors.
    pub fn descendants(&self, db: &Connection, run: &RunRow) -> Result<Arc<[RunId]>> {
        if !run.is_baseline {
            return Ok(Arc::default());
        }
        self.descendants.get_or_make((newest(db)?, run.id), || {
            let sql = "SELECT id FROM runs WHERE series = ? AND id >= ?";
            let first = first_possible_descendant(db, run)?;
            let mut found = Vec::new();
            for id in db.all(sql, (&run.series, first.0), |row| row.get(0).map(RunId))? {
                let ancestors = self.ancestors(db, &RunRow::by_id(db, id)?)?;
                if let Some(distance) = ancestors.iter().position(|&ancestor| ancestor == run.id) {
                    found.push((distance, id));
                }
            }
            found.sort_unstable();
            Ok(found.into_iter().map(|(_, id)| id).collect())
        })
    }

    /// Whether `earlier` is among the ancestors of `run`.
    pub fn descends(&self, db: &Connection, run: RunId, earlier: RunId) -> Result<bool> {
        let ancestors = self.ancestors(db, &RunRow::by_id(db, run)?)?;
        Ok(ancestors.contains(&earlier))
    }
}

/// No run with a lower number has this one among its ancestors.
pub(crate) fn first_possible_descendant(db: &Connection, run: &RunRow) -> Result<RunId> {
    let sql =
        "SELECT min(?1 + 1, coalesce((SELECT first_listed_by FROM commits WHERE id = ?2), ?1 + 1))";
    db.value(sql, (run.id.0, run.commit_id)).map(RunId)
}
