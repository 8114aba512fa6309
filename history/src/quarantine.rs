//! Cases that are set aside for a time. They run and are judged, but make no news and no baseline.

use framelab_model::{CaseKey, Quarantine, RunId, Time};
use rusqlite::{Connection, Row};

use crate::cases::CaseRow;
use crate::error::check_length;
use crate::sql::Db;
use crate::{Error, Lab, Result};

const MAX_DAYS: i64 = 366;
const SELECT: &str = "SELECT t.name, c.name, q.reason, q.until, q.by FROM quarantines q
                      CROSS JOIN cases c ON c.id = q.case_id CROSS JOIN targets t ON t.id = c.target_id";

/// A lab's quarantines.
#[derive(Debug, Clone, Copy)]
pub struct Quarantines<'a> {
    pub(crate) lab: &'a Lab,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Quarantine> {
    let key = CaseKey::new(row.get::<_, String>(0)?, row.get::<_, String>(1)?);
    Ok(Quarantine::new(
        key,
        row.get(2)?,
        Time(row.get(3)?),
        row.get(4)?,
    ))
}

impl Quarantines<'_> {
    /// It holds for the runs that are planned from now until its end, in place of any that the case has.
    pub fn add(&self, quarantine: &Quarantine) -> Result<()> {
        let Quarantine {
            reason, until, by, ..
        } = quarantine;
        check_length("a reason", reason, 1000)?;
        check_length("a name", by, 255)?;
        if reason.trim().is_empty() {
            return Err(Error::Invalid("a quarantine needs a reason".into()));
        }
        if !(1..=MAX_DAYS * 24 * 3600).contains(&until.0.saturating_sub(Time::now().0)) {
            return Err(Error::Invalid(format!(
                "a quarantine must end within the next {MAX_DAYS} days, and {until} is not in them"
            )));
        }
        self.lab.write(|db| {
            let case = CaseRow::by_key(db, &quarantine.key())?;
            lift(db, case.id)?;
            let sql = "INSERT INTO quarantines (case_id, reason, until, by, after_run)
                       VALUES (?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM runs))";
            db.run(sql, (case.id, reason, until.0, by)).map(drop)
        })
    }

    /// Ends a case's quarantine early. Runs that were planned during it stay as they are.
    pub fn remove(&self, key: &CaseKey) -> Result<()> {
        self.lab
            .write(|db| match lift(db, CaseRow::by_key(db, key)?.id)? {
                0 => Err(Error::NotFound(format!("{key} is not in quarantine"))),
                _ => Ok(()),
            })
    }

    /// Those that held in a run, up to `most`.
    pub fn of_run(&self, run: RunId, most: u32) -> Result<Vec<Quarantine>> {
        let sql = &format!("{SELECT} WHERE q.id IN (SELECT quarantine_id FROM verdicts INDEXED BY verdicts_quarantined WHERE run_id = ? AND quarantine_id IS NOT NULL)
                            ORDER BY t.name, c.name LIMIT ?");
        self.lab.read(|db| db.all(sql, (run.0, most), read))
    }

    /// Those in force, the first to end first.
    pub fn list(&self) -> Result<Vec<Quarantine>> {
        let sql =
            &format!("{SELECT} WHERE q.last_run IS NULL AND q.until > ? ORDER BY q.until, q.id");
        self.lab.read(|db| db.all(sql, [Time::now().0], read))
    }
}

fn lift(db: &Connection, case_id: i64) -> Result<usize> {
    let sql = "UPDATE quarantines SET last_run = (SELECT coalesce(max(id), 0) FROM runs)
               WHERE case_id = ? AND last_run IS NULL AND until > ?";
    db.run(sql, (case_id, Time::now().0))
}

/// The id of the one that holds for a case in a run.
pub(crate) fn in_force(db: &Connection, run: RunId, case_id: i64) -> Result<Option<i64>> {
    let sql = "SELECT q.id FROM quarantines q CROSS JOIN runs r ON r.id = ?1
               WHERE q.case_id = ?2 AND q.after_run < ?1 AND coalesce(q.last_run, ?1) >= ?1
                 AND r.started < q.until AND r.kind = 'regular'";
    db.first(sql, (run.0, case_id), |row| row.get(0))
}

pub(crate) fn by_id(db: &Connection, id: i64) -> Result<Option<Quarantine>> {
    db.first(&format!("{SELECT} WHERE q.id = ?"), [id], read)
}
