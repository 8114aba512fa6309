//! Taking in what workers hand in.

use std::collections::HashSet;
use std::sync::Arc;

use framelab_judge::attempts;
use framelab_model::{
    Again, Blob, CaseKey, CaseResult, Digest, Outcome, Output, Receipt, RunId, Time, Verdict,
};
use rusqlite::Connection;

use crate::cases::CaseRow;
use crate::error::check_length;
use crate::judging::{Bench, Judged};
use crate::outputs::Loader;
use crate::past::VerdictRow;
use crate::sql::{self, Columns, Db};
use crate::{Error, Lab, Result, late, outputs};

const MOST_ATTEMPTS: u32 = 100;

/// One attempt at a case, as the lab keeps it.
#[derive(Debug, Clone)]
pub struct StoredAttempt {
    pub attempt: u32,
    pub output: Arc<Output>,
    /// Whether it is the one that stands for the case.
    pub shown: bool,
    pub millis: u64,
    /// None where the result was reused from another run.
    pub worker: Option<String>,
    pub raw_log: Option<Digest>,
}

impl Lab {
    /// Records and judges a result whose blobs the lab has. The first result for an attempt stands,
    /// unless it only said that the case could not be run.
    pub fn hand_in(&self, result: &CaseResult) -> Result<Receipt> {
        check(result)?;
        self.write(|db| {
            let bench = Bench::new(self, db, result.run)?;
            let case = CaseRow::by_key(db, &result.key)?;
            bench.spec(&case)?;
            bench.run.expect_whole()?;
            expect_uploaded(self, result, result.raw_log.map(Blob::file))?;
            if is_fresh(&bench, &case, result)? {
                record(&bench, &case, result)?;
            } else if let Some(raw_log) = result.raw_log {
                db.run(
                    "UPDATE results SET raw_log = ?4 WHERE (run_id, case_id, attempt) = (?1, ?2, ?3) AND raw_log IS NULL
                     AND output_id = (SELECT id FROM outputs WHERE case_id = ?2 AND digest = ?5)",
                    (result.run.0, case.id, result.attempt, raw_log.as_bytes(), Digest::of_json(&result.output).as_bytes()),
                )?;
            }
            receipt(db, &case, result)
        })
    }

    /// Every attempt at a case in a run.
    pub fn attempts(&self, run: RunId, key: &CaseKey) -> Result<Vec<StoredAttempt>> {
        self.read(|db| {
            let case = CaseRow::by_key(db, key)?;
            let mut shown = VerdictRow::get(db, run, case.id)?.and_then(|row| row.output_id);
            let sql = "SELECT r.attempt, r.output_id, o.packed, r.millis, w.name, r.raw_log
                       FROM results r JOIN outputs o ON o.id = r.output_id LEFT JOIN worker_names w ON w.id = r.worker_id
                       WHERE r.run_id = ? AND r.case_id = ? ORDER BY r.attempt";
            db.all(sql, (run.0, case.id), |row| {
                let output_id: i64 = row.get(1)?;
                Ok(StoredAttempt {
                    attempt: row.get(0)?,
                    shown: shown.take_if(|id| *id == output_id).is_some(),
                    output: Arc::new(row.unpack(2)?),
                    millis: row.get::<_, u32>(3)?.into(),
                    worker: row.get(4)?,
                    raw_log: row.maybe_digest(5)?,
                })
            })
        })
    }
}

fn check(result: &CaseResult) -> Result<()> {
    check_length("a worker's name", &result.worker, 255)?;
    let output = &result.output;
    let mut names = HashSet::new();
    let fault = if !(1..=MOST_ATTEMPTS).contains(&result.attempt) {
        format!("attempts count from 1 to {MOST_ATTEMPTS}")
    } else if let Some(frame) = output
        .frames
        .iter()
        .find(|frame| !names.insert(&frame.name))
    {
        format!("two frames are named {:?}", frame.name)
    } else if output.complete
        && !matches!(
            output.outcome,
            Outcome::Ok | Outcome::Failed | Outcome::Unknown
        )
    {
        format!("a play that is {} is not complete", output.outcome)
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!(
        "the result for {} is refused: {fault}",
        result.key
    )))
}

/// For use within the transaction, so that `gc` cannot take a blob between the check and the row.
fn expect_uploaded(
    lab: &Lab,
    result: &CaseResult,
    blobs: impl IntoIterator<Item = Blob>,
) -> Result<()> {
    match blobs.into_iter().find(|&blob| !lab.blobs().contains(blob)) {
        Some(blob) => Err(Error::Invalid(format!(
            "the result for {} needs the {blob}, which was not uploaded",
            result.key
        ))),
        None => Ok(()),
    }
}

/// Whether a result tells the lab something that it does not know.
fn is_fresh(bench: &Bench<'_>, case: &CaseRow, result: &CaseResult) -> Result<bool> {
    let key = (bench.run.id.0, case.id);
    if !VerdictRow::get(bench.db, bench.run.id, case.id)?.is_some_and(|row| row.outcome.ran()) {
        bench
            .db
            .run("DELETE FROM results WHERE (run_id, case_id) = (?, ?)", key)?;
        return Ok(true);
    }
    let sql = "SELECT EXISTS (SELECT 1 FROM results WHERE (run_id, case_id, attempt) = (?, ?, ?))";
    Ok(result.output.outcome.ran()
        && !bench
            .db
            .value::<bool>(sql, (key.0, key.1, result.attempt))?)
}

fn record(bench: &Bench<'_>, case: &CaseRow, result: &CaseResult) -> Result<()> {
    let (db, run) = (bench.db, bench.run.id);
    // An output that is stored already keeps its blobs from `gc`.
    let admit = || expect_uploaded(bench.lab, result, result.output.blobs());
    let output_id = outputs::store(db, case.id, run, &result.output, admit)?;
    db.run(
        "INSERT INTO results (run_id, case_id, attempt, output_id, millis, worker_id, under_load, raw_log) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            run.0,
            case.id,
            result.attempt,
            output_id,
            u32::try_from(result.millis).unwrap_or(u32::MAX),
            sql::intern(db, "worker_names", "name", &result.worker)?,
            result.under_load,
            result.raw_log.as_ref().map(Digest::as_bytes),
        ),
    )?;
    db.run(
        "UPDATE runs SET updated = ?2 WHERE id = ?1 AND updated != ?2",
        (run.0, Time::now().0),
    )?;
    let mut loader = Loader::knowing(output_id, result.output.clone());
    let Some(judged) = bench.judge_with(&mut loader, case)? else {
        let sql = "UPDATE verdicts SET outcome = ?, output_id = ? WHERE (run_id, case_id) = (?, ?)";
        return db
            .run(
                sql,
                (result.output.outcome.code(), output_id, run.0, case.id),
            )
            .map(drop);
    };
    if let Some(again) = grant_attempt(bench, &judged)? {
        let sql = "UPDATE results SET again = ? WHERE (run_id, case_id, attempt) = (?, ?, ?)";
        db.run(
            sql,
            (
                if again == Again::Alone { 2 } else { 1 },
                run.0,
                case.id,
                result.attempt,
            ),
        )?;
    }
    late::pass_on(bench, case)
}

/// Asks for a further attempt where one is called for and the run's budget has one left.
fn grant_attempt(bench: &Bench<'_>, judged: &Judged) -> Result<Option<Again>> {
    let before = judged
        .baseline
        .as_ref()
        .map(|baseline| baseline.nearest.variants[0].outcome);
    let Some(again) = attempts::again(
        &judged.attempts,
        judged.verdict,
        before,
        bench.run.confirm_attempts,
    ) else {
        return Ok(None);
    };
    let sql =
        "UPDATE runs SET confirm_budget = confirm_budget - 1 WHERE id = ? AND confirm_budget > 0";
    Ok((bench.db.run(sql, [bench.run.id.0])? == 1).then_some(again))
}

/// Made from what is stored, so that a result which is sent twice gets the same answer.
fn receipt(db: &Connection, case: &CaseRow, result: &CaseResult) -> Result<Receipt> {
    let sql = "SELECT v.verdict, coalesce(c.news AND r.raw_log IS NULL AND r.attempt IS NOT NULL, 0),
                      iif(EXISTS (SELECT 1 FROM results WHERE (run_id, case_id) = (?1, ?2) AND attempt > ?3), 0, coalesce(r.again, 0))
               FROM verdicts v LEFT JOIN changes c ON c.id = v.change_id
               LEFT JOIN results r ON (r.run_id, r.case_id, r.attempt) = (?1, ?2, ?3)
               WHERE (v.run_id, v.case_id) = (?1, ?2)";
    let receipt = db.first(sql, (result.run.0, case.id, result.attempt), |row| {
        Ok(Receipt {
            verdict: row.verdict(0)?,
            wants_raw_log: row.get(1)?,
            again: match row.get::<_, u8>(2)? {
                0 => None,
                1 => Some(Again::Confirm),
                _ => Some(Again::Alone),
            },
        })
    })?;
    Ok(receipt.unwrap_or(Receipt {
        verdict: Verdict::NotRun,
        wants_raw_log: false,
        again: None,
    }))
}
