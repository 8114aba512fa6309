//! The masks that reviewers have drawn.

use framelab_model::{Rect, Time};
use rusqlite::{Connection, Row};
use serde::Serialize;
use utoipa::ToSchema;

use crate::cases::{self, CaseRow};
use crate::sql::Db;
use crate::{Lab, Result};

/// A mask in force.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Mask {
    pub id: u32,
    pub target: String,
    /// None for the whole target.
    pub case: Option<String>,
    pub rect: Rect,
    pub note: String,
    pub by: String,
    pub at: Time,
}

fn rect(row: &Row<'_>) -> rusqlite::Result<Rect> {
    Ok(Rect {
        x: row.get(0)?,
        y: row.get(1)?,
        width: row.get(2)?,
        height: row.get(3)?,
    })
}

pub(crate) fn in_force(db: &Connection, case: &CaseRow) -> Result<Vec<Rect>> {
    let sql = "SELECT x, y, width, height FROM masks
               WHERE target_id = ?1 AND removed IS NULL AND coalesce(case_id, ?2) = ?2 ORDER BY id";
    db.all(sql, (case.target_id, case.id), rect)
}

pub(crate) fn of_target(lab: &Lab, target: &str) -> Result<Vec<Mask>> {
    lab.read(|db| {
        let sql = "SELECT m.x, m.y, m.width, m.height, m.id, c.name, m.note, m.added_by, m.added
                   FROM masks m LEFT JOIN cases c ON c.id = m.case_id WHERE m.target_id = ? AND m.removed IS NULL ORDER BY m.id";
        db.all(sql, [cases::target_id(db, target)?], |row| {
            Ok(Mask {
                rect: rect(row)?,
                id: row.get(4)?,
                target: target.to_owned(),
                case: row.get(5)?,
                note: row.get(6)?,
                by: row.get(7)?,
                at: Time(row.get(8)?),
            })
        })
    })
}
