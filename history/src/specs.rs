//! Targets as each run had them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use framelab_model::{Case, Digest, Note, RunId, Target};
use rusqlite::Connection;

use crate::lab::lock;
use crate::sql::{self, Columns, Db};
use crate::{Error, Lab, Result};

/// The cache is emptied when the targets in it have more cases than this.
const MOST_CACHED_CASES: usize = 60_000;

/// A stored target, ready to be asked about its cases.
#[derive(Debug)]
pub(crate) struct Spec {
    pub target: Target,
    settings: Digest,
    positions: HashMap<String, usize>,
}

impl Spec {
    pub fn case(&self, name: &str) -> Option<&Case> {
        self.positions
            .get(name)
            .map(|&position| &self.target.cases[position])
    }

    /// How the conditions of a case differ from those under another spec.
    pub fn differences(&self, other: &Self, case: &str) -> Vec<Note> {
        let data = self.target.data.digest != other.target.data.digest;
        let settings = self.settings != other.settings || self.case(case) != other.case(case);
        [(data, Note::DataDiffers), (settings, Note::SettingsDiffer)]
            .into_iter()
            .filter_map(|(differs, note)| differs.then_some(note))
            .collect()
    }
}

#[derive(Default)]
pub(crate) struct Specs(Mutex<HashMap<i64, Arc<Spec>>>);

impl Specs {
    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    /// A target as a run had it, if it had it.
    pub fn of(&self, db: &Connection, run: RunId, target_id: i64) -> Result<Option<Arc<Spec>>> {
        let sql = "SELECT spec_id FROM run_targets WHERE run_id = ? AND target_id = ?";
        db.first(sql, (run.0, target_id), |row| row.get(0))?
            .map(|id| self.by_id(db, id))
            .transpose()
    }

    pub fn by_id(&self, db: &Connection, id: i64) -> Result<Arc<Spec>> {
        if let Some(spec) = lock(&self.0).get(&id) {
            return Ok(Arc::clone(spec));
        }
        let target: Target = db
            .first("SELECT packed FROM specs WHERE id = ?", [id], |row| {
                row.unpack(0)
            })?
            .ok_or(Error::Sql(rusqlite::Error::QueryReturnedNoRows))?;
        let spec = Arc::new(Spec {
            settings: target.settings_digest(),
            positions: target
                .cases
                .iter()
                .enumerate()
                .map(|(position, case)| (case.name.clone(), position))
                .collect(),
            target,
        });
        let mut cached = lock(&self.0);
        if cached
            .values()
            .map(|spec| spec.positions.len() + 1)
            .sum::<usize>()
            > MOST_CACHED_CASES
        {
            cached.clear();
        }
        cached.insert(id, Arc::clone(&spec));
        Ok(spec)
    }
}

/// Stores a target once, and gives its id in `specs`.
pub(crate) fn store(db: &Connection, target: &Target) -> Result<i64> {
    sql::store_packed(db, "specs", target)
}

/// Whether a run had all of a target's cases.
pub(crate) fn ran_unfiltered(db: &Connection, run: RunId, target_id: i64) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM run_targets WHERE run_id = ? AND target_id = ? AND NOT filtered)", (run.0, target_id))
}

impl Lab {
    /// The targets of a run, as they were planned.
    pub fn targets_of(&self, run: RunId) -> Result<Vec<Target>> {
        self.read(|db| {
            crate::runs::RunRow::by_id(db, run)?;
            let ids = db.all(
                "SELECT spec_id FROM run_targets WHERE run_id = ?",
                [run.0],
                |row| row.get(0),
            )?;
            ids.into_iter()
                .map(|id| Ok(self.caches().specs.by_id(db, id)?.target.clone()))
                .collect()
        })
    }
}
