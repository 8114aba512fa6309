//! Masks that reviewers draw. Adding or removing one judges the stored results again.

use framelab_model::{CaseKey, Rect, RunId, Threshold, Time};
use rusqlite::{Connection, Row};
use serde::Serialize;
use utoipa::ToSchema;

use crate::cases::{self, CaseRow};
use crate::error::check_length;
use crate::judging::Bench;
use crate::reviews::{LONGEST_NOTE, LONGEST_REVIEWER};
use crate::sql::Db;
use crate::{Error, Lab, Result};

const MOST_MASKS_OF_A_TARGET: u32 = 1000;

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

impl Lab {
    /// Masks a rectangle in one case, or in all of a target, and gives the mask's id.
    pub fn add_mask(
        &self,
        target: &str,
        case: Option<&str>,
        rect: Rect,
        by: &str,
        note: &str,
    ) -> Result<u32> {
        check_length("the note", note, LONGEST_NOTE)?;
        check_length("the reviewer's name", by, LONGEST_REVIEWER)?;
        if rect.width == 0 || rect.height == 0 {
            return Err(Error::Invalid(
                "a mask must be at least one pixel wide and high".into(),
            ));
        }
        self.write_durably(|db| {
            let target_id = cases::target_id(db, target)?;
            let case_id = case
                .map(|case| CaseRow::by_key(db, &CaseKey::new(target, case)))
                .transpose()?
                .map(|case| case.id);
            if db.value::<u32>(
                "SELECT count(*) FROM masks WHERE target_id = ? AND removed IS NULL",
                [target_id],
            )? >= MOST_MASKS_OF_A_TARGET
            {
                return Err(Error::Invalid(format!(
                    "a target may have {MOST_MASKS_OF_A_TARGET} masks: remove one first"
                )));
            }
            let id = db.value(
                "INSERT INTO masks (target_id, case_id, x, y, width, height, note, added_by, added)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                (
                    target_id,
                    case_id,
                    rect.x,
                    rect.y,
                    rect.width,
                    rect.height,
                    note,
                    by,
                    Time::now().0,
                ),
            )?;
            self.judge_again(db, target_id, case_id)?;
            Ok(id)
        })
    }

    /// Lifts a mask. Verdicts that rested on pixels dropped under it are then not exact.
    pub fn remove_mask(&self, id: u32, by: &str) -> Result<()> {
        self.write_durably(|db| {
            let sql = "UPDATE masks SET removed_by = ?, removed = ? WHERE id = ? AND removed IS NULL RETURNING target_id, case_id";
            let (target_id, case_id) = db
                .first(sql, (by, Time::now().0, id), |row| <(i64, Option<i64>)>::try_from(row))?
                .ok_or_else(|| Error::NotFound(format!("the lab has no mask {id}")))?;
            self.judge_again(db, target_id, case_id)
        })
    }

    /// The masks in force on a target and on its cases, oldest first.
    pub fn masks(&self, target: &str) -> Result<Vec<Mask>> {
        self.read(|db| {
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

    /// The threshold by which a case of a run is judged, with the masks that reviewers drew.
    pub fn threshold(&self, run: RunId, key: &CaseKey) -> Result<Threshold> {
        self.read(|db| Bench::new(self, db, run)?.threshold(&CaseRow::by_key(db, key)?))
    }

    /// Judges again each result of a target, or of one case, that a mask can matter to.
    fn judge_again(&self, db: &Connection, target_id: i64, case_id: Option<i64>) -> Result<()> {
        let sql = "SELECT id FROM cases WHERE target_id = ?1 AND coalesce(?2, id) = id
                   AND (SELECT count(*) FROM outputs WHERE case_id = cases.id) > 1";
        let varied: Vec<i64> = db.all(sql, (target_id, case_id), |row| row.get(0))?;
        let runs = db.all(
            "SELECT run_id FROM run_targets WHERE target_id = ? ORDER BY run_id",
            [target_id],
            |row| row.get(0).map(RunId),
        )?;
        // A result that is its baseline's over again is the same under any mask.
        let sql = "SELECT v.case_id FROM json_each(?2) wanted
                   CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (?1, wanted.value)
                   WHERE v.verdict NOT IN (1, 5) AND (v.verdict != 0 OR v.frames_baseline IS NOT NULL OR EXISTS (
                       SELECT 1 FROM results r WHERE (r.run_id, r.case_id) = (?1, v.case_id) AND r.output_id IS NOT
                           (SELECT output_id FROM verdicts WHERE (run_id, case_id) = (v.baseline, v.case_id))))";
        let varied = crate::sql::json(&varied);
        for run in runs {
            let touched: Vec<i64> = db.all(sql, (run.0, &varied), |row| row.get(0))?;
            if !touched.is_empty() {
                let bench = Bench::new(self, db, run)?;
                for id in touched {
                    bench.judge(&CaseRow::by_id(db, id)?)?;
                }
            }
        }
        Ok(())
    }
}
