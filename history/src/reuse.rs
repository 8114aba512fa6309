//! Taking over results whose build, libraries, data and settings are unchanged.

use framelab_model::{CaseResult, Extent, RunId, Submission, Verdict};

use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Lab, Result, costs, outputs, results};

/// Only so many of a build's newest runs are searched.
const MAX_SOURCES: u32 = 20;

/// Gives each planned case the result that it had in the newest run under the same conditions.
pub(crate) fn take_over(lab: &Lab, run: RunId, planned: &[CaseRow]) -> Result<()> {
    let sql = "SELECT r.id FROM runs ours CROSS JOIN runs r ON r.build_id = ours.build_id
               WHERE ours.id = ?1 AND r.id != ?1 AND r.kind != 'import'
                 AND r.origin ->> 'environment' IS ours.origin ->> 'environment'
               ORDER BY r.id DESC LIMIT ?2";
    let sources = lab.read(|db| db.all(sql, (run.0, MAX_SOURCES), |row| row.get(0).map(RunId)))?;
    for case in planned.iter().filter(|_| !sources.is_empty()) {
        if let Some(result) =
            lab.read(|db| find(&RunContext::new(lab, db, run)?, &sources, case))?
        {
            results::take_in(lab, &result, results::Source::Reuse)?;
        }
    }
    Ok(())
}

fn find(context: &RunContext<'_>, sources: &[RunId], case: &CaseRow) -> Result<Option<Submission>> {
    let (db, now) = (context.db, context.spec(case)?);
    for &source in sources {
        let is_alike = now.target.data.digest.is_some() && context.is_alike(source, case)?;
        let row = VerdictRow::get(db, source, case.id)?.filter(|row| is_alike && row.outcome.ran());
        let Some((verdict, Some(output_id))) = row.map(|row| (row.verdict, row.output_id)) else {
            continue;
        };
        // A flake or a time-out may go another way next time, and dropped pixels were held to a
        // baseline that need not be this run's.
        let output = outputs::load(db, output_id)?;
        let is_exact = output.dropped_under.is_none()
            && output.traces.iter().all(|trace| trace.seen == trace.kept);
        if !is_exact || verdict == Verdict::Flaky || output.extent() == Extent::Cut {
            return Ok(None);
        }
        // The worker held its pictures to their references under the masks of that time.
        let sql = "SELECT EXISTS (SELECT 1 FROM masks WHERE target_id = ?1 AND coalesce(case_id, ?2) = ?2
                                  AND coalesce(removed, added) >= (SELECT started FROM runs WHERE id = ?3))";
        if !output.references.is_empty() && db.value(sql, (case.target_id, case.id, source.0))? {
            return Ok(None);
        }
        let sql =
            "SELECT millis, raw_log FROM results WHERE (run_id, case_id, output_id) = (?, ?, ?)";
        let result = db.first(sql, (source.0, case.id, output_id), |row| {
            Ok(CaseResult {
                run: context.run.id,
                key: case.key.clone(),
                attempt: 1,
                output: std::sync::Arc::unwrap_or_clone(output),
                millis: row.get::<_, u32>(0)?.into(),
                worker: String::new(),
                under_load: false,
                raw_log: row.maybe_digest(1)?,
            })
        })?;
        // Without its cost, a result that was news for that would come back quiet.
        let costs = costs::of_attempts(db, source, case.id)?.into_iter();
        let cost = costs.map(|it| it.cost).min_by_key(|cost| cost.cpu_millis);
        return Ok(result.map(|result| {
            let mut submission = Submission::from(result);
            submission.cost = cost;
            submission
        }));
    }
    Ok(None)
}
