//! Adding and lifting masks, which judges the stored results again.

use framelab_model::{CaseKey, Rect, RunId, Threshold, Time};
use rusqlite::Connection;

use crate::cases::{self, CaseRow};
use crate::context::RunContext;
use crate::error::check_length;
use crate::judging::{Queue, Scope};
use crate::reviews::{MAX_NOTE_LENGTH, MAX_REVIEWER_LENGTH};
use crate::sql::Db;
use crate::{Error, Lab, Result};

const MAX_MASKS_OF_A_TARGET: u32 = 1000;

pub(crate) fn add(
    lab: &Lab,
    target: &str,
    case: Option<&str>,
    rect: Rect,
    by: &str,
    note: &str,
) -> Result<u32> {
    check_length("the note", note, MAX_NOTE_LENGTH)?;
    check_length("the reviewer's name", by, MAX_REVIEWER_LENGTH)?;
    if rect.width == 0 || rect.height == 0 {
        return Err(Error::Invalid(
            "a mask must be at least one pixel wide and high".into(),
        ));
    }
    let mut queue = Queue::new(lab);
    let id = lab.write_durably(|db| {
        let target_id = cases::target_id(db, target)?;
        let case_id = case
            .map(|case| CaseRow::by_key(db, &CaseKey::new(target, case)))
            .transpose()?
            .map(|case| case.id);
        if db.value::<u32>(
            "SELECT count(*) FROM masks WHERE target_id = ? AND removed IS NULL",
            [target_id],
        )? >= MAX_MASKS_OF_A_TARGET
        {
            return Err(Error::Invalid(format!(
                "a target may have {MAX_MASKS_OF_A_TARGET} masks: remove one first"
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
        queue_cases(db, &mut queue, (target_id, case_id), Scope::Masked(rect))?;
        Ok(id)
    })?;
    queue.finish().map(|()| id)
}

pub(crate) fn remove(lab: &Lab, id: u32, by: &str) -> Result<()> {
    let mut queue = Queue::new(lab);
    lab.write_durably(|db| {
        let sql = "UPDATE masks SET removed_by = ?, removed = ? WHERE id = ? AND removed IS NULL RETURNING target_id, case_id";
        let (target_id, case_id) = db
            .first(sql, (by, Time::now().0, id), |row| <(i64, Option<i64>)>::try_from(row))?
            .ok_or_else(|| Error::NotFound(format!("the lab has no mask {id}")))?;
        queue_cases(db, &mut queue, (target_id, case_id), Scope::Measured)
    })?;
    queue.finish()
}

pub(crate) fn threshold(lab: &Lab, run: RunId, key: &CaseKey) -> Result<Threshold> {
    lab.read(|db| RunContext::new(lab, db, run)?.threshold(&CaseRow::by_key(db, key)?))
}

/// Queues one case, or each of a target's, if it has ever shown two things.
fn queue_cases(
    db: &Connection,
    queue: &mut Queue<'_>,
    (target_id, case_id): (i64, Option<i64>),
    scope: Scope,
) -> Result<()> {
    let sql = "SELECT id FROM cases WHERE target_id = ?1 AND coalesce(?2, id) = id
               AND EXISTS (SELECT 1 FROM outputs WHERE case_id = cases.id LIMIT 1 OFFSET 1)";
    let varied: Vec<i64> = db.all(sql, (target_id, case_id), |row| row.get(0))?;
    varied
        .into_iter()
        .try_for_each(|case| queue.push(db, case, scope))
}
