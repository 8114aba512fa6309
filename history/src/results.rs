//! Taking in what workers hand in.

use std::collections::HashSet;
use std::sync::Arc;

use framelab_judge::attempts;
use framelab_model::{
    Again, Blob, CaseKey, CaseResult, Digest, Outcome, Output, Receipt, RunId, Submission, Time,
    Verdict,
};
use rusqlite::Connection;

use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::error::check_length;
use crate::judging::{self, AttemptRow, Inputs, Judged, Queue, Snapshot, identity};
use crate::outputs::Loader;
use crate::sql::codes::NOT_RUN;
use crate::sql::{self, Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Error, Lab, Result, backtraces, costs, outputs, sandboxes};

const MAX_ATTEMPTS: u32 = 100;
/// So much of a run's budget of attempts is not spent on notes.
const KEPT_FOR_NEWS: u32 = 15;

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

pub(crate) fn attempts(lab: &Lab, run: RunId, key: &CaseKey) -> Result<Vec<StoredAttempt>> {
    lab.read(|db| {
        let case = CaseRow::by_key(db, key)?;
        let mut shown = VerdictRow::get(db, run, case.id)?.and_then(|row| row.output_id);
        let sql = "SELECT r.attempt, r.output_id, r.millis, w.name, r.raw_log
                       FROM results r LEFT JOIN worker_names w ON w.id = r.worker_id
                       WHERE r.run_id = ? AND r.case_id = ? ORDER BY r.attempt";
        let rows = db.all(sql, (run.0, case.id), |row| {
            let millis: u32 = row.get(2)?;
            Ok((
                row.get(0)?,
                row.get(1)?,
                millis,
                row.get(3)?,
                row.maybe_digest(4)?,
            ))
        })?;
        let mut loader = Loader::default();
        let load = |(attempt, output_id, millis, worker, raw_log)| {
            Ok(StoredAttempt {
                attempt,
                shown: shown.take_if(|id| *id == output_id).is_some(),
                output: loader.load(db, output_id)?,
                millis: u64::from(millis),
                worker,
                raw_log,
            })
        };
        rows.into_iter().map(load).collect()
    })
}

/// Where a result comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Owner,
    Worker,
    /// An earlier run.
    Reuse,
}

/// A result on its way in.
pub(crate) struct Intake<'a> {
    lab: &'a Lab,
    submission: &'a Submission,
    result: &'a CaseResult,
    output: Arc<Output>,
    digest: Digest,
    source: Source,
}

/// How far one transaction got with it.
pub(crate) enum Progress {
    Done(Receipt),
    /// Its output is stored, and judging that takes files, or has later verdicts judged again.
    ToEvaluate(CaseRow, AttemptRow),
}

/// Records a result, judges it, and judges again what rests on it.
pub(crate) fn take_in(lab: &Lab, submission: &Submission, source: Source) -> Result<Receipt> {
    let intake = Intake::new(lab, submission, source)?;
    let (mut queue, mut prepared) = (Queue::new(lab), None);
    loop {
        match lab.write(|db| intake.commit(db, prepared.take(), Some(&mut queue)))? {
            Progress::Done(receipt) => return queue.finish().map(|()| receipt),
            Progress::ToEvaluate(case, attempt) => prepared = intake.evaluate(&case, attempt)?,
        }
    }
}

impl<'a> Intake<'a> {
    pub fn new(lab: &'a Lab, submission: &'a Submission, source: Source) -> Result<Self> {
        let result = &submission.result;
        check(result)?;
        let sandbox = submission.sandbox.as_deref().unwrap_or_default();
        check_length("a sandbox's description", sandbox, sandboxes::MAX_LENGTH)?;
        Ok(Self {
            lab,
            submission,
            result,
            output: Arc::new(result.output.clone()),
            digest: Digest::of_json(&result.output),
            source,
        })
    }

    fn loader(&self, attempt: AttemptRow) -> Loader {
        Loader::knowing(attempt.output_id, Arc::clone(&self.output))
    }

    /// With no lock held.
    fn evaluate(&self, case: &CaseRow, attempt: AttemptRow) -> Result<Option<(Snapshot, Judged)>> {
        let (lab, run) = (self.lab, self.result.run);
        let loaded = lab.read(|db| {
            let context = RunContext::new(lab, db, run)?;
            let load = |snapshot| {
                let inputs = Inputs::load(&context, case, &snapshot, &mut self.loader(attempt))?;
                Ok((snapshot, inputs))
            };
            Snapshot::take(
                &context,
                case,
                Some((attempt, costs::of_submission(self.submission))),
            )?
            .map(load)
            .transpose()
        })?;
        let Some((snapshot, inputs)) = loaded else {
            return Ok(None);
        };
        let mut judged = inputs.evaluate(lab)?;
        lab.read(|db| identity::find_released(lab, db, (run, case), &inputs, &mut judged))?;
        Ok(Some((snapshot, judged)))
    }

    /// Without a queue, it leaves a result that later verdicts may rest on.
    pub fn commit(
        &self,
        db: &Connection,
        prepared: Option<(Snapshot, Judged)>,
        queue: Option<&mut Queue<'_>>,
    ) -> Result<Progress> {
        let result = self.result;
        let context = RunContext::new(self.lab, db, result.run)?;
        let case = CaseRow::by_key(db, &result.key)?;
        context.spec(&case)?;
        context.run.expect_whole()?;
        self.expect_uploaded(result.raw_log.map(Blob::file))?;
        if !self.is_wanted(db, &case)? {
            self.add_raw_log(db, &case)?;
            return receipt(db, &case, result).map(Progress::Done);
        }
        // An output that is stored already keeps its blobs from `gc`.
        let admit = || self.expect_uploaded(self.output.blobs());
        let attempt = AttemptRow {
            output_id: outputs::store(db, case.id, result.run, (&self.output, self.digest), admit)?,
            under_load: result.under_load,
            is_reused: self.source == Source::Reuse,
        };
        if queue.is_none() && Queue::has_descendants(&context, case.id)? {
            return Ok(Progress::ToEvaluate(case, attempt));
        }
        let further = self
            .output
            .outcome
            .ran()
            .then(|| (attempt, costs::of_submission(self.submission)));
        let judged = match (Snapshot::take(&context, &case, further)?, prepared) {
            (None, _) => None,
            (Some(now), Some((then, judged))) if now == then => Some(judged),
            // Nearly every result is of these kinds, which are quick to judge.
            (Some(now), _)
                if now.is_repeat() || now.is_first() && self.output.outcome == Outcome::Ok =>
            {
                let inputs = Inputs::load(&context, &case, &now, &mut self.loader(attempt))?;
                Some(inputs.evaluate(self.lab)?)
            }
            (Some(_), _) => return Ok(Progress::ToEvaluate(case, attempt)),
        };
        let again = match &judged {
            Some(judged) if !attempt.is_reused => grant_attempt(&context, judged)?,
            _ => None,
        };
        self.record(db, &case, attempt, again)?;
        if let Some(judged) = &judged {
            judging::store(&context, &case, judged, false)?;
            if let Some(queue) = queue {
                queue.push_descendants(&context, case.id)?;
            }
        } else {
            let sql =
                "UPDATE verdicts SET outcome = ?, output_id = ? WHERE (run_id, case_id) = (?, ?)";
            db.run(
                sql,
                (
                    self.output.outcome.code(),
                    attempt.output_id,
                    result.run.0,
                    case.id,
                ),
            )?;
        }
        receipt(db, &case, result).map(Progress::Done)
    }

    /// Whether the result tells the lab something that it does not know. It is refused if the lab
    /// did not ask.
    fn is_wanted(&self, db: &Connection, case: &CaseRow) -> Result<bool> {
        let CaseResult { run, attempt, .. } = *self.result;
        let sql = &format!("SELECT r.attempt, r.again != 0 FROM results r
                   CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (r.run_id, r.case_id)
                   WHERE r.run_id = ? AND r.case_id = ? AND v.verdict != {NOT_RUN} ORDER BY r.attempt DESC");
        let last = db.first(sql, (run.0, case.id), |row| row.try_into())?;
        let (made, wants_another): (u32, bool) = last.unwrap_or((0, true));
        if attempt <= made || made > 0 && !self.output.outcome.ran() {
            return Ok(false);
        }
        let is_asked_for = attempt == made + 1 && wants_another;
        if self.source == Source::Worker && !is_asked_for {
            return Err(refusal(
                self.result,
                &format!("the lab did not ask for attempt {attempt}"),
            ));
        }
        Ok(true)
    }

    /// For use within the transaction, so that `gc` cannot take a blob between the check and the row.
    fn expect_uploaded(&self, blobs: impl IntoIterator<Item = Blob>) -> Result<()> {
        match self.lab.blobs().first_absent(blobs)? {
            Some(blob) => Err(Error::Invalid(format!(
                "the result for {} needs the {blob}, which was not uploaded",
                self.result.key
            ))),
            None => Ok(()),
        }
    }

    fn add_raw_log(&self, db: &Connection, case: &CaseRow) -> Result<()> {
        let CaseResult { run, attempt, .. } = *self.result;
        if let Some(raw_log) = self.result.raw_log {
            let added = db.run(
                "UPDATE results SET raw_log = ?4 WHERE (run_id, case_id, attempt) = (?1, ?2, ?3) AND raw_log IS NULL
                 AND output_id = (SELECT id FROM outputs WHERE case_id = ?2 AND digest = ?5)",
                (run.0, case.id, attempt, raw_log.as_bytes(), self.digest.as_bytes()),
            )?;
            if let Some(backtrace) = self.submission.backtrace.as_ref().filter(|_| added > 0) {
                backtraces::store(db, (run, case.id, attempt), backtrace)?;
            }
        }
        Ok(())
    }

    /// It replaces a result that only said that the case could not be run.
    fn record(
        &self,
        db: &Connection,
        case: &CaseRow,
        attempt: AttemptRow,
        again: Option<Again>,
    ) -> Result<()> {
        let result = self.result;
        let sql = &format!("DELETE FROM results WHERE (run_id, case_id) = (?1, ?2)
                   AND (SELECT verdict FROM verdicts WHERE (run_id, case_id) = (?1, ?2)) = {NOT_RUN}");
        db.run(sql, (result.run.0, case.id))?;
        let worker =
            (!attempt.is_reused).then(|| sql::intern(db, "worker_names", "name", &result.worker));
        db.run(
            "INSERT INTO results (run_id, case_id, attempt, output_id, millis, worker_id, under_load, again, raw_log)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                result.run.0,
                case.id,
                result.attempt,
                attempt.output_id,
                u32::try_from(result.millis).unwrap_or(u32::MAX),
                worker.transpose()?,
                result.under_load,
                AGAIN.iter().position(|&it| it == again).unwrap_or(0) as i64,
                result.raw_log.as_ref().map(Digest::as_bytes),
            ),
        )?;
        costs::store(db, case.id, self.submission)?;
        if !attempt.is_reused && self.output.outcome.ran() {
            sandboxes::store(db, self.submission)?;
        }
        let sql = "UPDATE runs SET updated = ?2 WHERE id = ?1 AND updated != ?2";
        db.run(sql, (result.run.0, Time::now().0)).map(drop)
    }
}

/// What a receipt asked for is stored as its place here.
const AGAIN: [Option<Again>; 3] = [None, Some(Again::Confirm), Some(Again::Alone)];

fn refusal(result: &CaseResult, reason: &str) -> Error {
    Error::Invalid(format!(
        "the result for {} is refused: {reason}",
        result.key
    ))
}

fn check(result: &CaseResult) -> Result<()> {
    check_length("a worker's name", &result.worker, 255)?;
    let output = &result.output;
    let mut names = HashSet::new();
    let can_be_complete = matches!(
        output.outcome,
        Outcome::Ok | Outcome::Failed | Outcome::Unknown
    );
    let fault = if !(1..=MAX_ATTEMPTS).contains(&result.attempt) {
        format!("attempts count from 1 to {MAX_ATTEMPTS}")
    } else if let Some(frame) = output
        .frames
        .iter()
        .find(|frame| !names.insert(&frame.name))
    {
        format!("two frames are named {:?}", frame.name)
    } else if output.complete && !can_be_complete {
        format!("a play that is {} is not complete", output.outcome)
    } else {
        return Ok(());
    };
    Err(refusal(result, &fault))
}

/// Asks for a further attempt where one is called for and the run's budget has one left.
fn grant_attempt(context: &RunContext<'_>, judged: &Judged) -> Result<Option<Again>> {
    let before = judged.baseline.map(|(_, outcome)| outcome);
    let most = context.run.confirm_attempts;
    let (again, reserve) = match attempts::again(&judged.attempts, judged.verdict, before, most) {
        _ if judged.quarantine_id.is_some() && !judged.news => return Ok(None),
        Some(again) => (again, 0),
        None if judged.is_cost_unsure && judged.attempts.len() <= most as usize => {
            (Again::Confirm, KEPT_FOR_NEWS)
        }
        None => return Ok(None),
    };
    let sql =
        "UPDATE runs SET confirm_budget = confirm_budget - 1 WHERE id = ? AND confirm_budget > ?";
    Ok((context.db.run(sql, [context.run.id.0, reserve])? == 1).then_some(again))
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
            again: AGAIN
                .get(usize::from(row.get::<_, u8>(2)?))
                .copied()
                .flatten(),
        })
    })?;
    Ok(receipt.unwrap_or(Receipt {
        verdict: Verdict::NotRun,
        wants_raw_log: false,
        again: None,
    }))
}
