//! Verdicts that must be worked out again, and who does that if the process that should is killed.

use std::fs::{File, TryLockError};

use framelab_model::{Rect, RunId, Verdict};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::rejudge;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::lab::{lock_file, open_lock};
use crate::sql::{self, Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Error, Lab, Result};

/// Held shared by every process that has queued work, so that nobody takes that for abandoned.
const LOCK_FILE: &str = "rejudging.lock";

/// Which of a case's verdicts. It is stored.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scope {
    /// Those in a run and in its descendants.
    Run(RunId),
    Descendants(RunId),
    /// Those that this new mask can alter.
    Masked(Rect),
    /// Those that any mask can alter.
    Measured,
}

struct Job {
    id: i64,
    case_id: i64,
    scope: Scope,
}

/// The work that one call has queued. It is added in the transaction that causes it, and done
/// after that, before the call returns.
pub(crate) struct Queue<'a> {
    lab: &'a Lab,
    jobs: Vec<Job>,
    lock: Option<File>,
}

impl<'a> Queue<'a> {
    pub fn new(lab: &'a Lab) -> Self {
        Self {
            lab,
            jobs: Vec::new(),
            lock: None,
        }
    }

    pub fn push(&mut self, db: &Connection, case_id: i64, scope: Scope) -> Result<()> {
        if self.lock.is_none() {
            let path = self.lab.dir().join(LOCK_FILE);
            self.lock = Some(lock_file(&path, File::lock_shared)?);
        }
        let sql = "INSERT INTO rejudgements (case_id, scope) VALUES (?, ?) RETURNING id";
        let id = db.value(sql, (case_id, sql::json(&scope)))?;
        self.jobs.push(Job { id, case_id, scope });
        Ok(())
    }

    /// For a case whose verdict has changed in a run that may have descendants.
    pub fn push_descendants(&mut self, context: &RunContext<'_>, case_id: i64) -> Result<()> {
        if !Self::has_descendants(context, case_id)? {
            return Ok(());
        }
        self.push(context.db, case_id, Scope::Descendants(context.run.id))
    }

    /// Whether a later verdict can rest on a case's. One that still waits for its result cannot.
    pub fn has_descendants(context: &RunContext<'_>, case_id: i64) -> Result<bool> {
        for &run in context.descendants()?.iter() {
            let row = VerdictRow::get(context.db, run, case_id)?;
            if row.is_none_or(|row| row.verdict != Verdict::NotRun) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Does the work. To be called with no transaction open.
    pub fn finish(self) -> Result<()> {
        self.work(false)
    }

    /// Does the work that killed processes have left, if no live one has any.
    pub fn recover(lab: &'a Lab) -> Result<()> {
        let read = |db: &Connection| {
            db.all(
                "SELECT id, case_id, scope FROM rejudgements ORDER BY id",
                [],
                |row| {
                    Ok(Job {
                        id: row.get(0)?,
                        case_id: row.get(1)?,
                        scope: row.json(2)?,
                    })
                },
            )
        };
        if lab.read(read)?.is_empty() {
            return Ok(());
        }
        let file = open_lock(&lab.dir().join(LOCK_FILE))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(()),
            locked => locked.map_err(|error| Error::io(lab.dir())(error.into()))?,
        }
        let jobs = lab.read(read)?;
        file.lock_shared().map_err(Error::io(lab.dir()))?;
        let lock = Some(file);
        Self { lab, jobs, lock }.work(true)
    }

    fn work(mut self, is_resumed: bool) -> Result<()> {
        let lab = self.lab;
        let mut done = 0;
        while let Some(&Job { id, case_id, scope }) = self.jobs.get(done) {
            let case = &lab.read(|db| CaseRow::by_id(db, case_id))?;
            match scope {
                Scope::Run(run) => {
                    rejudge::one(lab, run, case, false, |_| Ok(()))?;
                    rejudge::descendants(lab, run, case)?;
                }
                Scope::Descendants(run) => rejudge::descendants(lab, run, case)?,
                Scope::Masked(_) | Scope::Measured => {
                    let added = match scope {
                        Scope::Masked(rect) => Some(rect),
                        _ => None,
                    };
                    let mut queue_descendants =
                        |it: &RunContext<'_>| self.push_descendants(it, case_id);
                    rejudge::masked(lab, case, added, is_resumed, &mut queue_descendants)?;
                }
            }
            lab.write(|db| db.run("DELETE FROM rejudgements WHERE id = ?", [id]))?;
            done += 1;
        }
        Ok(())
    }
}
