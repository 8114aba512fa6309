//! Targets and cases by name, and the numbers that other tables know them by.

use framelab_model::CaseKey;
use rusqlite::{Connection, Row};

use crate::sql::Db;
use crate::{Error, Result};

/// A row of `cases`.
#[derive(Debug, Clone)]
pub(crate) struct CaseRow {
    pub id: i64,
    pub target_id: i64,
    pub key: CaseKey,
    pub display: String,
}

/// The columns that [`CaseRow::read`] expects first, from `cases c` and `targets t`.
pub(crate) const CASE_COLUMNS: &str = "c.id, c.target_id, t.name, c.name, c.display";

impl CaseRow {
    pub fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            target_id: row.get(1)?,
            key: CaseKey {
                target: row.get(2)?,
                case: row.get(3)?,
            },
            display: row.get(4)?,
        })
    }

    fn select(
        db: &Connection,
        condition: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT {CASE_COLUMNS} FROM cases c JOIN targets t ON t.id = c.target_id WHERE {condition}"
        );
        db.all(&sql, params, Self::read)
    }

    pub fn by_key(db: &Connection, key: &CaseKey) -> Result<Self> {
        let names = (&key.target, &key.case);
        let missing = || Error::NotFound(format!("the lab has no case {key}"));
        if let Some(found) = Self::select(db, "t.name = ? AND c.name = ?", names)?.pop() {
            return Ok(found);
        }
        let renamed = "c.target_id = ?1 AND (c.name = ?2 OR c.id IN (SELECT case_id FROM former_names WHERE name = ?2))
                       ORDER BY c.name = ?2, c.id DESC";
        let target_id = find_target(db, &key.target)?.ok_or_else(missing)?;
        Self::select(db, renamed, (target_id, &key.case))?
            .pop()
            .ok_or_else(missing)
    }

    pub fn by_id(db: &Connection, id: i64) -> Result<Self> {
        Self::select(db, "c.id = ?", [id])?
            .pop()
            .ok_or_else(|| Error::NotFound(format!("the lab has no case number {id}")))
    }

    /// Every case that a target has ever had.
    pub fn of_target(db: &Connection, target_id: i64) -> Result<Vec<Self>> {
        Self::select(db, "c.target_id = ?", [target_id])
    }

    /// The planned and removed cases of a run, in order of target and name.
    pub fn of_run(db: &Connection, run: framelab_model::RunId) -> Result<Vec<Self>> {
        Self::select(
            db,
            "c.id IN (SELECT case_id FROM verdicts WHERE run_id = ?) ORDER BY t.name, c.name",
            [run.0],
        )
    }

    /// Those that a run of their target would lose if it lacked them.
    pub fn expected_of_target(db: &Connection, target_id: i64) -> Result<Vec<Self>> {
        Self::select(
            db,
            "c.target_id = ? AND NOT c.set_aside AND NOT t.set_aside",
            [target_id],
        )
    }
}

/// By its name, or else by a former one.
pub(crate) fn find_target(db: &Connection, name: &str) -> Result<Option<i64>> {
    let sql = "SELECT coalesce((SELECT id FROM targets WHERE name = ?1),
                               (SELECT min(target_id) FROM former_names WHERE name = ?1 AND case_id IS NULL))";
    db.value(sql, [name])
}

pub(crate) fn target_id(db: &Connection, name: &str) -> Result<i64> {
    find_target(db, name)?.ok_or_else(|| Error::NotFound(format!("the lab has no target {name:?}")))
}
