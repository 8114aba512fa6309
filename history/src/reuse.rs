//! Taking over results whose build, data and settings are unchanged.

use framelab_model::{RunId, Verdict};

use crate::cases::CaseRow;
use crate::judging::Bench;
use crate::past::VerdictRow;
use crate::sql::Db;
use crate::{Result, late, outputs};

/// Only so many of a build's newest runs are searched.
const MOST_SOURCES: u32 = 20;

/// Gives each planned case the result that it had in the newest run under the same conditions.
pub(crate) fn take_over(bench: &Bench<'_>, planned: &[CaseRow]) -> Result<()> {
    let sql = "SELECT id FROM runs WHERE build_id = ? AND id != ? AND kind != 'import' ORDER BY id DESC LIMIT ?";
    let sources = bench.db.all(
        sql,
        (bench.run.build_id, bench.run.id.0, MOST_SOURCES),
        |row| row.get(0).map(RunId),
    )?;
    for case in planned {
        let Some((source, output_id)) = find(bench, &sources, case)? else {
            continue;
        };
        bench.db.run(
            "INSERT INTO results (run_id, case_id, attempt, output_id, millis, under_load, raw_log)
             SELECT ?1, case_id, 1, output_id, millis, 0, raw_log FROM results
             WHERE run_id = ?2 AND case_id = ?3 AND output_id = ?4 LIMIT 1",
            (bench.run.id.0, source.0, case.id, output_id),
        )?;
        bench.judge(case)?;
        late::pass_on(bench, case)?;
    }
    Ok(())
}

fn find(bench: &Bench<'_>, sources: &[RunId], case: &CaseRow) -> Result<Option<(RunId, i64)>> {
    let now = bench.spec(case)?;
    for &source in sources {
        let then = bench
            .lab
            .caches()
            .specs
            .of(bench.db, source, case.target_id)?;
        let alike = then.is_some_and(|then| {
            now.target.data.digest.is_some() && now.differences(&then, &case.key.case).is_empty()
        });
        let row =
            VerdictRow::get(bench.db, source, case.id)?.filter(|row| alike && row.outcome.ran());
        let Some(VerdictRow {
            verdict,
            output_id: Some(output_id),
            ..
        }) = row
        else {
            continue;
        };
        // A flake or a time-out may go another way next time, and dropped pixels were held to a
        // baseline that need not be this run's.
        let output = outputs::load(bench.db, output_id)?;
        let is_exact = output.dropped_under.is_none()
            && output.traces.iter().all(|trace| trace.seen == trace.kept);
        let is_repeatable =
            verdict != Verdict::Flaky && (output.complete || !output.ended.is_cut());
        return Ok((is_exact && is_repeatable).then_some((source, output_id)));
    }
    Ok(None)
}
