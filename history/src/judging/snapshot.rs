//! All that a verdict rests on, by id: cheap to read, and to read again under the write lock.

use framelab_judge::cost::Measured;
use framelab_model::{Cost, RunId, Threshold};
use rusqlite::Connection;

use super::retry::LastTry;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::past::{self, ResultRow};
use crate::sql::Db;
use crate::sql::codes::NOT_RUN;
use crate::{Result, costs, quarantine};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct AttemptRow {
    pub output_id: i64,
    pub under_load: bool,
    pub is_reused: bool,
}

impl AttemptRow {
    /// A case's attempts in a run. None are given for a case that no engine has run.
    pub fn all(db: &Connection, run: RunId, case_id: i64) -> Result<Vec<Self>> {
        let sql = &format!("SELECT r.output_id, r.under_load, r.worker_id IS NULL FROM verdicts v
                   CROSS JOIN results r ON (r.run_id, r.case_id) = (v.run_id, v.case_id)
                   WHERE v.run_id = ? AND v.case_id = ? AND v.verdict != {NOT_RUN} ORDER BY r.attempt");
        db.all(sql, (run.0, case_id), |row| {
            Ok(Self {
                output_id: row.get(0)?,
                under_load: row.get(1)?,
                is_reused: row.get(2)?,
            })
        })
    }
}

/// What a case did in some ancestors.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Earlier {
    pub results: Vec<ResultRow>,
    pub flakes: Vec<ResultRow>,
    pub costs: Vec<Vec<Cost>>,
}

impl Earlier {
    fn read(
        context: &RunContext<'_>,
        ancestors: &[RunId],
        case: &CaseRow,
        has_cost: bool,
    ) -> Result<Self> {
        let results = past::candidates(context, ancestors, case.id)?;
        let from_nearest = results
            .first()
            .filter(|_| has_cost)
            .map(|it| context.ancestors_from(it.run));
        Ok(Self {
            costs: from_nearest
                .map_or(Ok(Vec::new()), |runs| costs::history(context, case, runs))?,
            results,
            flakes: past::flakes(context.db, ancestors, case.id)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Snapshot {
    /// Never empty.
    pub(super) attempts: Vec<AttemptRow>,
    /// Of those that are complete plays.
    pub(super) costs: Vec<Measured>,
    pub(super) quarantine_id: Option<i64>,
    pub(super) earlier: Earlier,
    /// For a retry of a build that had news, what that was compared with.
    pub(super) before_first_try: Option<Earlier>,
    /// The change that a flake made in the try before this one.
    pub(super) flake_of_last_try: Option<i64>,
    /// Whether a mask could give or take the news of the try before this one.
    pub(super) was_measured: bool,
    pub(super) threshold: Threshold,
}

impl Snapshot {
    /// Of a case's stored attempts and a further one. None if there are none.
    pub fn take(
        context: &RunContext<'_>,
        case: &CaseRow,
        further: Option<(AttemptRow, Option<Measured>)>,
    ) -> Result<Option<Self>> {
        let mut attempts = AttemptRow::all(context.db, context.run.id, case.id)?;
        let mut costs = match attempts.is_empty() {
            true => Vec::new(),
            false => costs::of_attempts(context.db, context.run.id, case.id)?,
        };
        if let Some((attempt, cost)) = further {
            attempts.push(attempt);
            costs.extend(cost);
        }
        if attempts.is_empty() {
            return Ok(None);
        }
        let last_try = LastTry::find(context, case.id)?;
        let has_cost = !costs.is_empty();
        let read = |ancestors| Earlier::read(context, ancestors, case, has_cost);
        let kept = last_try
            .as_ref()
            .filter(|it| it.keeps_baseline && it.flake.is_none());
        let before = |it: &LastTry| {
            read(
                it.row
                    .baseline
                    .map_or(&[], |run| context.ancestors_from(run)),
            )
        };
        Ok(Some(Self {
            attempts,
            costs,
            quarantine_id: quarantine::in_force(context.db, context.run.id, case.id)?,
            earlier: read(&context.ancestors)?,
            before_first_try: kept.map(before).transpose()?,
            flake_of_last_try: last_try.as_ref().and_then(|it| it.flake),
            was_measured: last_try.is_some_and(|it| it.row.is_measured),
            threshold: context.threshold(case)?,
        }))
    }

    /// Whether it is one attempt with the very output of its one complete baseline, so that
    /// judging it reads no file.
    pub fn is_repeat(&self) -> bool {
        match (&self.attempts[..], &self.earlier.results[..]) {
            ([only], [nearest]) => {
                nearest.variants == [only.output_id]
                    && nearest.complete.is_some()
                    && self.before_first_try.is_none()
            }
            _ => false,
        }
    }

    /// Whether it is one attempt with nothing to compare with.
    pub fn is_first(&self) -> bool {
        self.attempts.len() == 1 && self.earlier.results.is_empty()
    }
}
