//! What attempts cost: the columns of `results`, a case's history, and a run's slowdown.

use framelab_judge::cost::{self, HISTORY, Measured};
use framelab_model::{Comparison, Cost, CostChange, Note, RunId, Slowdown, Submission};
use rusqlite::{Connection, Row};

use crate::Result;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::sql::codes::{FLAKY, SAME};
use crate::sql::{self, Columns, Db};

/// A case's history is looked for in so many runs from its baseline on.
const MAX_RUNS: usize = 4 * HISTORY;
/// Of a row `r` of `results`.
const COLUMNS: &str = "r.cpu_millis, r.peak_kib, r.pace_micros, r.seeded";

fn read(row: &Row<'_>, at: usize) -> rusqlite::Result<Cost> {
    let mut cost = Cost::default();
    cost.cpu_millis = row.get(at)?;
    cost.peak_bytes = u64::from(row.get::<_, u32>(at + 1)?) << 10;
    (cost.pace_micros, cost.seeded) = (row.get(at + 2)?, row.get(at + 3)?);
    Ok(cost)
}

fn kib(bytes: u64) -> u32 {
    u32::try_from(bytes >> 10).unwrap_or(u32::MAX)
}

/// A submission's cost as it will be read back. Only that of a complete play says anything.
pub(crate) fn of_submission(submission: &Submission) -> Option<Measured> {
    let stored = |cost: &Cost| {
        let mut cost = cost.clone();
        (cost.peak_bytes, cost.memory_mib) = (u64::from(kib(cost.peak_bytes)) << 10, Vec::new());
        cost
    };
    let cost = submission
        .cost
        .as_ref()
        .filter(|_| submission.result.output.complete)?;
    Some(Measured::new(
        stored(cost),
        submission.turn.as_ref().map(stored),
    ))
}

/// Adds it to the result's row.
pub(crate) fn store(db: &Connection, case_id: i64, submission: &Submission) -> Result<()> {
    let (result, Some(cost)) = (&submission.result, &submission.cost) else {
        return Ok(());
    };
    let samples = cost.memory_mib.iter().take(Cost::MAX_SAMPLES);
    let samples: Vec<u8> = samples.flat_map(|it| it.to_le_bytes()).collect();
    let turn = of_submission(submission).and_then(|it| it.turn);
    db.run(
        "UPDATE results SET (cpu_millis, peak_kib, pace_micros, seeded, memory, turn) = (?, ?, ?, ?, ?, ?)
         WHERE (run_id, case_id, attempt) = (?, ?, ?)",
        (cost.cpu_millis, kib(cost.peak_bytes), cost.pace_micros, cost.seeded, samples, turn.as_ref().map(sql::json), result.run.0, case_id, result.attempt),
    )
    .map(drop)
}

/// Of a case's complete plays in a run.
pub(crate) fn of_attempts(db: &Connection, run: RunId, case_id: i64) -> Result<Vec<Measured>> {
    let sql = &format!(
        "SELECT {COLUMNS}, r.turn FROM results r CROSS JOIN outputs o ON o.id = r.output_id
         WHERE (r.run_id, r.case_id) = (?, ?) AND r.cpu_millis IS NOT NULL AND o.complete ORDER BY r.attempt"
    );
    db.all(sql, (run.0, case_id), |row| {
        Ok(Measured::new(read(row, 0)?, row.maybe_json(4)?))
    })
}

/// The first attempt's, for a report.
pub(crate) fn of_case(db: &Connection, run: RunId, case_id: i64) -> Result<Option<Cost>> {
    let sql = &format!(
        "SELECT {COLUMNS}, r.memory FROM results r WHERE (r.run_id, r.case_id) = (?, ?) AND r.cpu_millis IS NOT NULL
         ORDER BY r.attempt"
    );
    db.first(sql, (run.0, case_id), |row| {
        let mut cost = read(row, 0)?;
        let samples: Vec<u8> = row.get(4)?;
        cost.memory_mib = samples
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u16::from_le_bytes)
            .collect();
        Ok(cost)
    })
}

/// The attempts of a case's results in `runs`, which start with its baseline: back to where the case
/// last became something else, or got other data or settings.
pub(crate) fn history(
    context: &RunContext<'_>,
    case: &CaseRow,
    runs: &[RunId],
) -> Result<Vec<Vec<Cost>>> {
    let is_alike = runs.first().map(|&run| context.is_alike(run, case));
    if is_alike.transpose()? != Some(true) {
        return Ok(Vec::new());
    }
    let conditions = Note::to_bits(&[Note::DataDiffers, Note::SettingsDiffer]);
    let sql = format!(
        "SELECT v.run_id, v.verdict NOT IN ({SAME}, {FLAKY}) OR v.notes & {conditions},
                r.cpu_millis IS NOT NULL AND o.complete, {COLUMNS}
         FROM json_each(?1) a CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (a.value, ?2)
         CROSS JOIN results r ON (r.run_id, r.case_id) = (v.run_id, v.case_id)
         CROSS JOIN outputs o ON o.id = r.output_id WHERE v.quarantine_id IS NULL"
    );
    let mut query = context.db.prepare_cached(&sql)?;
    let mut rows = query.query((sql::json(&&runs[..runs.len().min(MAX_RUNS)]), case.id))?;
    let (mut results, mut last) = (Vec::<Vec<Cost>>::new(), None);
    while let Some(row) = rows.next()? {
        let this: (u32, bool) = (row.get(0)?, row.get(1)?);
        if last != Some(this) {
            if results.len() == HISTORY || last.is_some_and(|(_, is_start)| is_start) {
                break;
            }
            results.push(Vec::new());
            last = Some(this);
        }
        if let (true, Some(attempts)) = (row.get(2)?, results.last_mut()) {
            attempts.push(read(row, 3)?);
        }
    }
    Ok(results)
}

/// It reads a row for each case of the run.
pub(crate) fn slowdown(db: &Connection, run: RunId) -> Result<Option<Slowdown>> {
    let sql = &format!(
        "SELECT {COLUMNS}, {} FROM verdicts v
         CROSS JOIN results r ON (r.run_id, r.case_id, r.attempt) = (v.run_id, v.case_id, 1)
         CROSS JOIN results b ON (b.run_id, b.case_id, b.attempt) = (v.baseline, v.case_id, 1)
         WHERE v.run_id = ?1 AND v.verdict = {SAME} AND v.notes = 0 AND v.chain IS NULL
           AND r.cpu_millis IS NOT NULL AND b.cpu_millis IS NOT NULL
           AND v.baseline NOT IN (SELECT id FROM runs WHERE build_id = (SELECT build_id FROM runs WHERE id = ?1))",
        COLUMNS.replace("r.", "b.")
    );
    let pairs = db.all(sql, [run.0], |row| Ok((read(row, 4)?, read(row, 0)?)))?;
    Ok(cost::slowdown(pairs.iter().map(|(old, new)| (old, new))))
}

/// The rises that were a case's news in a run.
pub(crate) fn rises(db: &Connection, run: RunId, case_id: i64) -> Result<Vec<CostChange>> {
    let sql = "SELECT c.packed FROM verdicts v CROSS JOIN comparisons c ON c.id = v.comparison_id
               WHERE (v.run_id, v.case_id) = (?, ?)";
    let comparison = db.first(sql, (run.0, case_id), |row| row.unpack::<Comparison>(0))?;
    Ok(comparison.unwrap_or_default().cost_changes)
}

/// Whether any rises of the run `since` are undone in a later one.
pub(crate) fn is_back(db: &Connection, case_id: i64, since: RunId, run: RunId) -> Result<bool> {
    let rises = rises(db, since, case_id)?;
    Ok(rises.is_empty()
        || cost::is_undone(
            &rises,
            &of_attempts(db, since, case_id)?,
            &of_attempts(db, run, case_id)?,
        ))
}
