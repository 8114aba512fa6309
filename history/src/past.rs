//! A case's earlier results, in the form that `judge` takes them.

use std::iter;

use framelab_judge::baseline::{Baseline, Past};
use framelab_model::{Outcome, RunId, Verdict};
use rusqlite::Connection;

use crate::Result;
use crate::lineage::Lineages;
use crate::outputs::Loader;
use crate::runs::RunRow;
use crate::sql::{Columns, Db};

/// Only so many of a case's flaky results are searched for known variants.
const MOST_FLAKES: u32 = 50;

/// A row of `verdicts`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct VerdictRow {
    pub verdict: Verdict,
    pub outcome: Outcome,
    pub output_id: Option<i64>,
    pub baseline: Option<RunId>,
    pub frames_baseline: Option<RunId>,
    pub comparison_id: Option<i64>,
    pub change_id: Option<i64>,
    pub notes: u32,
}

impl VerdictRow {
    pub fn get(db: &Connection, run: RunId, case_id: i64) -> Result<Option<Self>> {
        let sql = "SELECT verdict, outcome, output_id, baseline, coalesce(frames_baseline, baseline), comparison_id, change_id, notes
                   FROM verdicts WHERE run_id = ? AND case_id = ?";
        db.first(sql, (run.0, case_id), |row| {
            Ok(Self {
                verdict: row.verdict(0)?,
                outcome: row.outcome(1)?,
                output_id: row.get(2)?,
                baseline: row.maybe_run(3)?,
                frames_baseline: row.maybe_run(4)?,
                comparison_id: row.get(5)?,
                change_id: row.get(6)?,
                notes: row.get(7)?,
            })
        })
    }
}

/// A case's result in a run, if that run really ran it.
pub(crate) fn result(
    db: &Connection,
    loader: &mut Loader,
    run: RunId,
    case_id: i64,
) -> Result<Option<Past>> {
    let Some(row) = VerdictRow::get(db, run, case_id)?.filter(|row| row.outcome.ran()) else {
        return Ok(None);
    };
    let ids: Vec<i64> = match row.verdict {
        // Of variants that came equally often, the one that was news is not the usual one.
        Verdict::Flaky => db.all(
            "SELECT output_id FROM results WHERE run_id = ?1 AND case_id = ?2
             GROUP BY output_id ORDER BY count(*) DESC, output_id = ?3, min(attempt)",
            (run.0, case_id, row.output_id),
            |row| row.get(0),
        )?,
        _ => row.output_id.into_iter().collect(),
    };
    let variants = ids
        .into_iter()
        .map(|id| loader.load(db, id))
        .collect::<Result<Vec<_>>>()?;
    Ok((!variants.is_empty()).then_some(Past { run, variants }))
}

/// A case's baseline in a run, among that run's ancestors, nearest first.
pub(crate) fn baseline(
    db: &Connection,
    lineages: &Lineages,
    loader: &mut Loader,
    run: RunId,
    ancestors: &[RunId],
    case_id: i64,
) -> Result<Option<Baseline>> {
    let mut left = ancestors.iter();
    let mut look = |&run| result(db, loader, run, case_id).transpose();
    let nearest = match left.next().and_then(&mut look) {
        None if !is_first(db, run, case_id)? => left.find_map(look),
        found => found,
    };
    let Some(nearest) = nearest.transpose()? else {
        return Ok(None);
    };
    // Real target lists hold hundreds of cases that do not play to their end. For those, a search
    // of the history would be longer in every run.
    let sql = "SELECT EXISTS (SELECT 1 FROM outputs WHERE case_id = ? AND complete)";
    let is_complete = nearest.variants.iter().any(|output| output.complete);
    if is_complete || !db.value::<bool>(sql, [case_id])? {
        return Ok(Some(Baseline::only(nearest)));
    }
    let left = left.as_slice();
    let left = &left[searched_by(db, lineages, nearest.run, case_id, left)?..];
    let further = left
        .iter()
        .filter_map(|&run| result(db, loader, run, case_id).transpose());
    Baseline::choose(iter::once(Ok(nearest)).chain(further))
}

/// How many of `ancestors`, from the first, a run has already searched in vain for a complete play.
fn searched_by(
    db: &Connection,
    lineages: &Lineages,
    run: RunId,
    case_id: i64,
    ancestors: &[RunId],
) -> Result<usize> {
    let found = VerdictRow::get(db, run, case_id)?.and_then(|row| row.frames_baseline);
    let own = lineages.ancestors(db, &RunRow::by_id(db, run)?)?;
    let shared = iter::zip(own.iter(), ancestors).take_while(|(one, other)| one == other);
    let place = shared
        .map(|(&run, _)| Some(run))
        .position(|run| run == found);
    Ok(place.unwrap_or(0))
}

/// Whether a case has produced anything outside one run. If not, it has no baseline to look for.
fn is_first(db: &Connection, run: RunId, case_id: i64) -> Result<bool> {
    db.value(
        "SELECT NOT EXISTS (SELECT 1 FROM outputs WHERE case_id = ?1 AND first_run != ?2)
                AND (SELECT max(id) FROM runs) = ?2",
        (case_id, run.0),
    )
}

/// The ancestors' results in which attempts at a case disagreed, the latest first.
pub(crate) fn flakes(
    db: &Connection,
    loader: &mut Loader,
    ancestors: &[RunId],
    case_id: i64,
) -> Result<Vec<Past>> {
    let sql = "SELECT run_id FROM verdicts v INDEXED BY verdicts_flaky WHERE case_id = ? AND verdict = 4
               AND EXISTS (SELECT 1 FROM results r WHERE (r.run_id, r.case_id) = (v.run_id, v.case_id) AND attempt > 1)
               ORDER BY run_id DESC LIMIT ?";
    let runs = db.all(sql, (case_id, MOST_FLAKES), |row| row.get(0).map(RunId))?;
    let ours = runs.into_iter().filter(|run| ancestors.contains(run));
    ours.filter_map(|run| result(db, loader, run, case_id).transpose())
        .collect()
}
