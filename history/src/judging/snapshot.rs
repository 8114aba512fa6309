//! All that a verdict rests on, by id: cheap to read, and to read again under the write lock.

use framelab_model::{RunId, Threshold};
use rusqlite::Connection;

use crate::Result;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::past::{self, ResultRow};
use crate::sql::Db;
use crate::sql::codes::NOT_RUN;
use crate::verdicts::VerdictRow;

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
}

impl Earlier {
    fn read(context: &RunContext<'_>, ancestors: &[RunId], case_id: i64) -> Result<Self> {
        Ok(Self {
            results: past::candidates(context, ancestors, case_id)?,
            flakes: past::flakes(context.db, ancestors, case_id)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Snapshot {
    /// Never empty.
    pub(super) attempts: Vec<AttemptRow>,
    pub(super) earlier: Earlier,
    /// For a retry of a build that had news, what that was compared with.
    pub(super) before_first_try: Option<Earlier>,
    /// Whether a mask could give or take the news of the try before this one.
    pub(super) was_measured: bool,
    pub(super) threshold: Threshold,
}

impl Snapshot {
    /// Of a case's stored attempts and a further one. None if there are none.
    pub fn take(
        context: &RunContext<'_>,
        case: &CaseRow,
        further: Option<AttemptRow>,
    ) -> Result<Option<Self>> {
        let mut attempts = AttemptRow::all(context.db, context.run.id, case.id)?;
        attempts.extend(further);
        if attempts.is_empty() {
            return Ok(None);
        }
        let last_try = last_try(context, case.id)?;
        let kept_baseline = match &last_try {
            Some(row) if had_news(context.db, row)? && follows_another_build(context)? => {
                row.baseline
            }
            _ => None,
        };
        let read = |ancestors| Earlier::read(context, ancestors, case.id);
        Ok(Some(Self {
            attempts,
            earlier: read(&context.ancestors)?,
            before_first_try: kept_baseline
                .map(|run| read(context.ancestors_from(run)))
                .transpose()?,
            was_measured: last_try.is_some_and(|row| row.is_measured),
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

/// In a run that has no commit, a case's verdict in the latest ancestor of the same build.
pub(super) fn last_try(context: &RunContext<'_>, case_id: i64) -> Result<Option<VerdictRow>> {
    let run = &context.run;
    if !run.is_known_by_build {
        return Ok(None);
    }
    let sql = &format!(
        "SELECT r.id FROM runs r INDEXED BY runs_by_build
               CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (r.id, ?1)
               WHERE r.build_id = ?2 AND r.id < ?3 AND r.series = ?4 AND r.is_baseline
                 AND iif(r.off_main, r.branch, NULL) IS ?5 AND v.verdict != {NOT_RUN}
               ORDER BY r.id DESC LIMIT 1"
    );
    let params = (case_id, run.build_id, run.id.0, &run.series, &run.release);
    match context.db.first(sql, params, |row| row.get(0).map(RunId))? {
        Some(earlier) => VerdictRow::get(context.db, earlier, case_id),
        None => Ok(None),
    }
}

fn had_news(db: &Connection, row: &VerdictRow) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM changes WHERE id = ? AND news)";
    Ok(row.change_id.is_some() && db.value(sql, [row.change_id])?)
}

/// A series that has had only one build has made no step between builds for a retry to keep.
pub(super) fn follows_another_build(context: &RunContext<'_>) -> Result<bool> {
    let run = &context.run;
    let sql = "SELECT EXISTS (SELECT 1 FROM runs WHERE series = ? AND is_baseline AND id < ? AND build_id != ?)";
    context.db.value(sql, (&run.series, run.id.0, run.build_id))
}
