//! A case's earlier results, by their ids.

use std::borrow::Cow;
use std::collections::HashSet;

use framelab_judge::baseline::{Past, Standing};
use framelab_model::{Decision, RunId, Verdict};
use rusqlite::Connection;

use crate::Result;
use crate::context::RunContext;
use crate::outputs::Loader;
use crate::runs::RunRow;
use crate::sql::codes::FLAKY;
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;

/// Only so many of a case's flaky results are searched for known variants.
const MAX_FLAKES: u32 = 50;
/// Where no chain is on record, only so many quiet results that are not complete are looked at.
const MAX_QUIET_RESULTS: usize = 100;

/// A case's result in a run that really ran it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ResultRow {
    pub run: RunId,
    /// Ids of outputs, the usual one first; but in a rejected flake, the one that was rejected.
    pub variants: Vec<i64>,
    /// The first of them that is a complete play.
    pub complete: Option<i64>,
    pub standing: Standing,
    pub is_rejected_flake: bool,
}

impl ResultRow {
    pub fn get(db: &Connection, run: RunId, case_id: i64) -> Result<Option<Self>> {
        Ok(Self::with_chain(db, run, case_id)?.map(|(result, _)| result))
    }

    /// With the chain that it was itself compared with, where that is on record.
    fn with_chain(
        db: &Connection,
        run: RunId,
        case_id: i64,
    ) -> Result<Option<(Self, Option<Vec<RunId>>)>> {
        let row = VerdictRow::get(db, run, case_id)?.filter(|row| row.outcome.ran());
        let Some((shown, row)) = row.and_then(|row| Some((row.output_id?, row))) else {
            return Ok(None);
        };
        let decision = match row.change_id {
            Some(id) => {
                let sql = "SELECT decision FROM changes WHERE id = ? AND news";
                db.first(sql, [id], |row| row.word::<Decision>(0))?
            }
            None => None,
        };
        let is_flaky = row.verdict == Verdict::Flaky;
        let is_rejected_flake = is_flaky && decision == Some(Decision::Rejected);
        let variants: Vec<(i64, bool)> = if is_flaky {
            // Of variants that came equally often, the one that was news is not the usual one.
            let sql = "SELECT o.id, o.complete FROM results r JOIN outputs o ON o.id = r.output_id
                       WHERE r.run_id = ?1 AND r.case_id = ?2 GROUP BY o.id
                       ORDER BY ?4 AND o.id = ?3 DESC, count(*) DESC, o.id = ?3, min(r.attempt)";
            let params = (run.0, case_id, shown, is_rejected_flake);
            db.all(sql, params, |row| row.try_into())?
        } else {
            let sql = "SELECT id, complete FROM outputs WHERE id = ?";
            db.all(sql, [shown], |row| row.try_into())?
        };
        let result = Self {
            run,
            complete: variants.iter().find(|(_, it)| *it).map(|&(id, _)| id),
            variants: variants.into_iter().map(|(id, _)| id).collect(),
            standing: match decision {
                None => Standing::Quiet,
                Some(Decision::Approved) => Standing::Approved,
                Some(Decision::Rejected | Decision::Undecided) => Standing::Reported,
            },
            is_rejected_flake,
        };
        Ok((!result.variants.is_empty()).then_some((result, row.chain)))
    }

    pub fn load(&self, db: &Connection, loader: &mut Loader) -> Result<Past> {
        let variants = self.variants.iter().map(|&id| loader.load(db, id));
        Ok(Past {
            run: self.run,
            variants: variants.collect::<Result<_>>()?,
        })
    }
}

/// The results among which `judge` chooses a case's chain: nearest first, up to a complete play.
/// A rejected flake is no baseline.
pub(crate) fn candidates(
    context: &RunContext<'_>,
    ancestors: &[RunId],
    case_id: i64,
) -> Result<Vec<ResultRow>> {
    let db = context.db;
    let (mut found, mut quiet) = (Vec::<ResultRow>::new(), 0);
    let (mut left, mut at) = (Cow::Borrowed(ancestors), 0);
    while let Some(&run) = left.get(at) {
        at += 1;
        let result = ResultRow::with_chain(db, run, case_id)?;
        let Some((result, chain)) = result.filter(|(it, _)| !it.is_rejected_flake) else {
            if at == 1 && found.is_empty() && is_first(db, context.run.id, case_id)? {
                break;
            }
            continue;
        };
        if result.complete.is_some() {
            found.push(result);
            break;
        }
        // Real target lists hold hundreds of cases that do not play to their end. For those, a
        // search of the history would be longer in every run.
        if let (Cow::Borrowed(_), Some(chain)) = (&left, chain)
            && let Some(rest) = not_searched(context, (run, case_id), chain, &left[at..])?
        {
            (left, at) = (Cow::Owned(rest), 0);
        }
        let is_quiet = result.standing == Standing::Quiet;
        let is_repeat = found.iter().any(|it| it.variants == result.variants);
        if !is_quiet || !is_repeat && quiet < MAX_QUIET_RESULTS {
            quiet += usize::from(is_quiet);
            found.push(result);
        }
    }
    Ok(found)
}

/// Of `rest`, the runs in a result's chain and those that were not its ancestors. None if `gc`
/// has taken some of the chain, which must then be found anew.
fn not_searched(
    context: &RunContext<'_>,
    (run, case_id): (RunId, i64),
    chain: Vec<RunId>,
    rest: &[RunId],
) -> Result<Option<Vec<RunId>>> {
    for &link in &chain {
        if VerdictRow::get(context.db, link, case_id)?.is_none() {
            return Ok(None);
        }
    }
    let ancestry = &context.lab.caches().ancestry;
    let searched = ancestry.ancestors(context.db, &RunRow::by_id(context.db, run)?)?;
    if *searched == *rest {
        return Ok(Some(chain));
    }
    let searched: HashSet<&RunId> = searched.iter().filter(|it| !chain.contains(it)).collect();
    let rest = rest.iter().filter(|run| !searched.contains(run));
    Ok(Some(rest.copied().collect()))
}

/// Whether a case has produced nothing outside one run, and so has no baseline to look for.
fn is_first(db: &Connection, run: RunId, case_id: i64) -> Result<bool> {
    db.value(
        "SELECT NOT EXISTS (SELECT 1 FROM outputs WHERE case_id = ?1 AND first_run != ?2)
                AND (SELECT max(id) FROM runs) = ?2",
        (case_id, run.0),
    )
}

/// The ancestors' results in which attempts at a case disagreed, nearest first.
pub(crate) fn flakes(db: &Connection, ancestors: &[RunId], case_id: i64) -> Result<Vec<ResultRow>> {
    let sql = &format!("SELECT run_id FROM verdicts v INDEXED BY verdicts_flaky WHERE case_id = ? AND verdict = {FLAKY}
               AND EXISTS (SELECT 1 FROM results r WHERE (r.run_id, r.case_id) = (v.run_id, v.case_id) AND attempt > 1)");
    let runs = db.all(sql, [case_id], |row| row.get(0).map(RunId))?;
    if runs.is_empty() {
        return Ok(Vec::new());
    }
    let runs: HashSet<RunId> = runs.into_iter().collect();
    let ours = ancestors.iter().filter(|run| runs.contains(run));
    ours.take(MAX_FLAKES as usize)
        .filter_map(|&run| ResultRow::get(db, run, case_id).transpose())
        .collect()
}

/// The output whose frames a worker compares with: the complete play, or else the one with most
/// frames since the latest news.
pub(crate) fn output_for_worker(context: &RunContext<'_>, case_id: i64) -> Result<Option<i64>> {
    let results = candidates(context, &context.ancestors, case_id)?;
    if let Some(complete) = results.last().and_then(|result| result.complete) {
        return Ok(Some(complete));
    }
    let news = results.iter().position(|it| it.standing != Standing::Quiet);
    let recent = &results[..news.map_or(results.len(), |at| at + 1)];
    let sql = "SELECT coalesce((SELECT length FROM tracks WHERE id = pictures), 0) FROM outputs WHERE id = ?";
    let mut longest = None;
    for &id in recent.iter().flat_map(|result| &result.variants) {
        let length: i64 = context.db.value(sql, [id])?;
        if longest.is_none_or(|(most, _)| length > most) {
            longest = Some((length, id));
        }
    }
    Ok(longest.map(|(_, id)| id))
}
