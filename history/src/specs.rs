//! Targets as each run had them.

use std::collections::HashMap;
use std::sync::Arc;

use framelab_model::{Case, Digest, Note, RunId, Target};
use rusqlite::Connection;

use crate::cache::Cache;
use crate::cases::CaseRow;
use crate::sql::{self, Columns, Db};
use crate::{Error, Lab, Result, names};

/// A stored target, ready to be asked about its cases.
#[derive(Debug)]
pub(crate) struct Spec {
    pub target: Target,
    settings: Digest,
    positions: HashMap<String, usize>,
}

impl Spec {
    /// A case under the name that it has here.
    pub fn case(&self, db: &Connection, case: &CaseRow) -> Result<Option<&Case>> {
        let named = |name: &String| Some(&self.target.cases[*self.positions.get(name)?]);
        match named(&case.key.case) {
            None => Ok(names::of_case(db, case)?.iter().find_map(named)),
            found => Ok(found),
        }
    }

    /// How the conditions of a case differ from those under another spec.
    pub fn differences(&self, db: &Connection, other: &Self, case: &CaseRow) -> Result<Vec<Note>> {
        let data = self.target.data.digest != other.target.data.digest;
        let played = |case: Option<&Case>| {
            case.map(|it| Case {
                was: Vec::new(),
                ..it.clone()
            })
        };
        let settings = self.settings != other.settings
            || played(self.case(db, case)?) != played(other.case(db, case)?);
        Ok(
            [(data, Note::DataDiffers), (settings, Note::SettingsDiffer)]
                .into_iter()
                .filter_map(|(differs, note)| differs.then_some(note))
                .collect(),
        )
    }
}

#[derive(Default)]
pub(crate) struct Specs(Cache<i64, Arc<Spec>, 400>);

impl Specs {
    pub fn clear(&self) {
        self.0.clear();
    }

    /// A target as a run had it, if it had it.
    pub fn of(&self, db: &Connection, run: RunId, target_id: i64) -> Result<Option<Arc<Spec>>> {
        let sql = "SELECT spec_id FROM run_targets WHERE run_id = ? AND target_id = ?";
        db.first(sql, (run.0, target_id), |row| row.get(0))?
            .map(|id| self.by_id(db, id))
            .transpose()
    }

    pub fn by_id(&self, db: &Connection, id: i64) -> Result<Arc<Spec>> {
        if let Some(spec) = self.0.get(&id) {
            return Ok(spec);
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
        self.0.put(id, Arc::clone(&spec));
        Ok(spec)
    }
}

/// Stores a target once, and gives its id in `specs`.
pub(crate) fn store(db: &Connection, target: &Target) -> Result<i64> {
    sql::Json::of(target).store(db, "specs")
}

pub(crate) fn of_run(lab: &Lab, run: RunId) -> Result<Vec<Target>> {
    lab.read(|db| {
        crate::runs::RunRow::by_id(db, run)?;
        let ids = db.all(
            "SELECT spec_id FROM run_targets WHERE run_id = ?",
            [run.0],
            |row| row.get(0),
        )?;
        ids.into_iter()
            .map(|id| Ok(lab.caches().specs.by_id(db, id)?.target.clone()))
            .collect()
    })
}
