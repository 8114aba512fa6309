//! Which change a case makes: its step, and how often its ancestors have come to that output.

use std::collections::HashSet;

use framelab_judge::transition::Transition;
use framelab_model::{Digest, RunId};
use rusqlite::Connection;

use super::evaluate::{Inputs, Judged, load_attempts};
use super::snapshot::AttemptRow;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::outputs::Loader;
use crate::sql::codes::FLAKY;
use crate::sql::{Columns, Db};
use crate::{Lab, Result, names};

/// A change's id, and the round that is part of it.
pub(crate) struct Identity {
    pub id: Digest,
    pub round: u32,
}

/// The verdicts that came to an output. A rejected flake that comes again is the same change, since
/// its case has never left the usual output.
fn arrivals() -> String {
    format!("changes c INDEXED BY changes_by_case CROSS JOIN verdicts v ON v.change_id = c.id
                        WHERE c.case_id = ?1 AND c.new = ?2 AND NOT (c.verdict = {FLAKY} AND c.decision = 'rejected')")
}

/// None for a case that makes no step. `round` spares the count where it is known to hold.
pub(crate) fn identify(
    context: &RunContext<'_>,
    case: &CaseRow,
    judged: &Judged,
    round: Option<u32>,
) -> Result<Option<Identity>> {
    let Some(step) = judged.step else {
        return Ok(None);
    };
    let (db, transition) = (context.db, &step.transition);
    let ancestors = match judged.baseline {
        Some((run, _)) if judged.is_retry => context.ancestors_from(run),
        None if judged.is_retry => &[],
        _ => &context.ancestors,
    };
    let round = match round {
        Some(round) => round,
        None => count_round(db, ancestors, case.id, transition)?,
    };
    for &(change, run) in &judged.released {
        let Some(then) = RunContext::if_kept(context.lab, db, run)? else {
            continue;
        };
        let sql = "SELECT digest FROM changes WHERE id = ?";
        if count_round(db, &then.ancestors, case.id, transition)? == round
            && let Some(id) = db.first(sql, [change], |row| row.digest(0))?
        {
            return Ok(Some(Identity { id, round }));
        }
    }
    let id = transition.id(
        &context.run.series,
        &names::first_key(db, case)?,
        round.into(),
    );
    // Under a mask, one step can be a fix in one run and a change in another. Only the second
    // is news, so they may not share a row.
    let id = if judged.news {
        id
    } else {
        Digest::of(id.as_bytes())
    };
    Ok(Some(Identity { id, round }))
}

/// One more than the round of the ancestors' latest arrival at the new output.
fn count_round(
    db: &Connection,
    ancestors: &[RunId],
    case_id: i64,
    transition: &Transition,
) -> Result<u32> {
    let params = (case_id, transition.new.as_bytes());
    let sql =
        "SELECT EXISTS (SELECT 1 FROM changes WHERE case_id = ? AND new = ? AND round IS NULL)";
    if db.value(sql, params)? {
        // Format 6 kept no rounds, and counted the arrivals.
        let sql = format!("SELECT c.id, v.run_id FROM {}", arrivals());
        let arrivals: Vec<(i64, u32)> = db.all(&sql, params, |row| row.try_into())?;
        let ancestors: HashSet<&RunId> = ancestors.iter().collect();
        let ours = arrivals
            .iter()
            .filter(|(_, run)| ancestors.contains(&RunId(*run)));
        return Ok(ours.map(|(id, _)| id).collect::<HashSet<_>>().len() as u32);
    }
    let sql = format!(
        "SELECT c.round, v.run_id FROM {} ORDER BY c.round DESC",
        arrivals()
    );
    let mut query = db.prepare_cached(&sql)?;
    let (mut rows, mut newest) = (query.query(params)?, None);
    while let Some(row) = rows.next()? {
        let run = RunId(row.get(1)?);
        let newest = *newest.get_or_insert_with(|| ancestors.iter().max());
        if Some(&run) <= newest && ancestors.contains(&run) {
            return Ok(row.get::<_, u32>(0)? + 1);
        }
    }
    Ok(0)
}

/// Finds the changes of format 6 that are a verdict's step. Their ids took in only the first
/// difference of a play that the lab ended, so each is held to what its own result showed.
pub(crate) fn find_released(
    lab: &Lab,
    db: &Connection,
    (run, case): (RunId, &CaseRow),
    inputs: &Inputs,
    judged: &mut Judged,
) -> Result<()> {
    let Some(step) = judged.step.filter(|step| step.has_detail && judged.news) else {
        return Ok(());
    };
    let sql = "SELECT c.id, min(r.id) FROM changes c CROSS JOIN verdicts v ON v.change_id = c.id
               CROSS JOIN runs r ON r.id = v.run_id
               WHERE c.case_id = ? AND c.new = ? AND c.round IS NULL AND c.old IS ? AND c.news
                 AND r.series = (SELECT series FROM runs WHERE id = ?)
               GROUP BY c.id ORDER BY c.decision = 'undecided', c.id";
    let Transition { old, new, .. } = step.transition;
    let params = (
        case.id,
        new.as_bytes(),
        old.as_ref().map(Digest::as_bytes),
        run.0,
    );
    let candidates: Vec<(i64, u32)> = db.all(sql, params, |row| row.try_into())?;
    for (change, run) in candidates {
        let rows = AttemptRow::all(db, RunId(run), case.id)?;
        let attempts = load_attempts(db, &mut Loader::default(), &rows)?;
        let is_alike = || Ok(inputs.step_of(&attempts, judged, lab) == Some(step));
        if !attempts.is_empty() && lab.blobs().unless_outage(is_alike)? {
            judged.released.push((change, RunId(run)));
        }
    }
    Ok(())
}
