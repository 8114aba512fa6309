//! People's decisions on changes. They are only ever appended.

use std::collections::HashSet;

use framelab_model::{Decision, Digest, Review, RunId, Time};
use rusqlite::Connection;

use crate::context::RunContext;
use crate::error::check_length;
use crate::judging::Queue;
use crate::sql::codes::{FLAKY, TIMED_OUT};
use crate::sql::{Columns, Db};
use crate::{Error, Lab, Result, inbox};

pub(crate) const MAX_NOTE_LENGTH: usize = 10_000;
pub(crate) const MAX_REVIEWER_LENGTH: usize = 255;

/// What came of a decision that was made on what its reviewer had seen.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decided {
    /// With the lab's [mark](Lab::review_mark) just after it.
    Made(u32),
    /// This one came in between, so nothing was decided.
    Overtaken(Review),
}

pub(crate) fn review(
    lab: &Lab,
    ids: &[Digest],
    decision: Decision,
    by: &str,
    note: &str,
    guard: Option<(&[Digest], u32)>,
) -> Result<Decided> {
    check_length("the note", note, MAX_NOTE_LENGTH)?;
    check_length("the reviewer's name", by, MAX_REVIEWER_LENGTH)?;
    if by.trim().is_empty() {
        return Err(Error::Invalid(
            "a review needs the name of who made it".into(),
        ));
    }
    let mut queue = Queue::new(lab);
    let decided = lab.write_durably(|db| {
        if let Some(review) = guard.map(|(ids, seen)| newest_since(db, ids, seen)).transpose()?.flatten() {
            return Ok(Decided::Overtaken(review));
        }
        let now = Time::now();
        for id in ids {
            let sql = "UPDATE changes SET decision = ? WHERE digest = ? AND news RETURNING id, case_id";
            let (change, case_id) = db
                .first(sql, (decision.as_str(), id.as_bytes()), |row| <(i64, i64)>::try_from(row))?
                .ok_or_else(|| Error::NotFound(format!("no run makes the change {id}, or it needs no review")))?;
            db.run(
                "INSERT INTO reviews (change_id, decision, reviewer, at, note) VALUES (?, ?, ?, ?, ?)",
                (change, decision.as_str(), by, now.0, note),
            )?;
            // An approval can be what makes an earlier, rejected change count as recovered.
            let sql = "UPDATE changes SET recovered = 0 WHERE case_id = ? AND decision = 'rejected' RETURNING id";
            let rejected: Vec<i64> = db.all(sql, [case_id], |row| row.get(0))?;
            inbox::refresh_all(lab, db, rejected.into_iter().chain([change]))?;
            for run in runs_whose_descendants_depend(lab, db, change)? {
                queue.push_descendants(&RunContext::new(lab, db, run)?, case_id)?;
            }
        }
        mark(db).map(Decided::Made)
    })?;
    queue.finish().map(|()| decided)
}

/// A number that rises with every review.
pub(crate) fn mark(db: &Connection) -> Result<u32> {
    db.value("SELECT coalesce(max(id), 0) FROM reviews", [])
}

/// The newest review of any of some changes, if it came after a [`mark`].
pub(crate) fn newest_since(db: &Connection, ids: &[Digest], seen: u32) -> Result<Option<Review>> {
    let sql = "SELECT c.digest FROM reviews r CROSS JOIN changes c ON c.id = r.change_id WHERE r.id > ? ORDER BY r.id DESC";
    let ids: HashSet<_> = ids.iter().collect();
    let reviewed = db
        .all(sql, [seen], |row| row.digest(0))?
        .into_iter()
        .find(|id| ids.contains(id));
    reviewed.map_or(Ok(None), |id| Ok(all_of(db, id)?.pop()))
}

/// The first runs to make a change whose review is part of later baselines: a flake, whose variants
/// it admits or bars, or a time-out that got less far than earlier ones, which it replaces.
fn runs_whose_descendants_depend(lab: &Lab, db: &Connection, change: i64) -> Result<Vec<RunId>> {
    let sql = &format!("SELECT v.run_id FROM verdicts v CROSS JOIN runs r ON r.id = v.run_id
               WHERE v.change_id = ? AND r.is_baseline AND (v.verdict = {FLAKY} OR v.outcome = {TIMED_OUT} AND EXISTS (
                   SELECT 1 FROM json_each(v.chain) link
                   CROSS JOIN verdicts b ON (b.run_id, b.case_id) = (link.value, v.case_id)
                   CROSS JOIN outputs o ON o.id = b.output_id WHERE NOT o.complete))
               ORDER BY v.run_id");
    let mut first = Vec::new();
    for run in db.all(sql, [change], |row| row.get(0).map(RunId))? {
        let ancestors = RunContext::new(lab, db, run)?.ancestors;
        if !first.iter().any(|earlier| ancestors.contains(earlier)) {
            first.push(run);
        }
    }
    Ok(first)
}

pub(crate) fn all_of(db: &Connection, change: Digest) -> Result<Vec<Review>> {
    let sql = "SELECT r.decision, r.reviewer, r.at, r.note FROM changes c JOIN reviews r ON r.change_id = c.id
               WHERE c.digest = ? ORDER BY r.id";
    db.all(sql, [change.as_bytes()], |row| {
        Ok(Review {
            decision: row.word(0)?,
            by: row.get(1)?,
            at: Time(row.get(2)?),
            note: row.get(3)?,
        })
    })
}

/// The review that stands on a change.
pub(crate) fn in_force(db: &Connection, change: Digest) -> Result<Option<Review>> {
    Ok(all_of(db, change)?
        .pop()
        .filter(|review| review.decision != Decision::Undecided))
}
