//! Judging stored results again, one short transaction at a time.

use std::collections::HashSet;

use framelab_model::{ChangeKind, Comparison, Note, Rect, RunId, Verdict};
use rusqlite::Connection;

use super::evaluate::Inputs;
use super::snapshot::Snapshot;
use super::store::store;
use super::{absent, identity};
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::outputs::Loader;
use crate::sql::codes::{FLAKY, SAME};
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Lab, Result, ancestry};

/// Rows that are looked at in one read.
const BATCH: u32 = 256;

/// Judges a case of a run again, and says whether that may alter later verdicts. If so,
/// `on_change` is part of the transaction.
pub(super) fn one(
    lab: &Lab,
    run: RunId,
    case: &CaseRow,
    rounds_hold: bool,
    mut on_change: impl FnMut(&RunContext<'_>) -> Result<()>,
) -> Result<bool> {
    loop {
        let loaded = lab.read(|db| {
            let Some(context) = RunContext::if_kept(lab, db, run)? else {
                return Ok(None);
            };
            let load = |snapshot| {
                let inputs = Inputs::load(&context, case, &snapshot, &mut Loader::default())?;
                Ok((snapshot, inputs))
            };
            Snapshot::take(&context, case, None)?.map(load).transpose()
        })?;
        let mut prepared = None;
        if let Some((snapshot, inputs)) = loaded {
            let mut judged = inputs.evaluate(lab)?;
            lab.read(|db| identity::find_released(lab, db, (run, case), &inputs, &mut judged))?;
            prepared = Some((snapshot, judged));
        }
        let stored = lab.write(|db| {
            let Some(context) = RunContext::if_kept(lab, db, run)? else {
                return Ok(Some(false));
            };
            let has_changed = match (Snapshot::take(&context, case, None)?, &prepared) {
                (Some(now), Some((then, judged))) if now == *then => {
                    store(&context, case, judged, rounds_hold)?
                }
                (Some(_), _) => return Ok(None),
                (None, _) => match VerdictRow::get(db, run, case.id)? {
                    Some(row) if row.verdict == Verdict::NotRun => false,
                    _ => absent::judge(&context, case)?,
                },
            };
            if has_changed {
                on_change(&context)?;
            }
            Ok(Some(has_changed))
        })?;
        if let Some(has_changed) = stored {
            return Ok(has_changed);
        }
    }
}

/// Judges a case again in the descendants of a run, each after its own ancestors.
pub(super) fn descendants(lab: &Lab, run: RunId, case: &CaseRow) -> Result<()> {
    let mut seen = HashSet::new();
    // Runs that are planned meanwhile may have been judged on verdicts that were still stale.
    loop {
        let due = lab.read(|db| {
            let Some(context) = RunContext::if_kept(lab, db, run)? else {
                return Ok(Vec::new());
            };
            let all = context.descendants()?;
            let unseen: Vec<RunId> = all.iter().copied().filter(|&it| seen.insert(it)).collect();
            let mut due = Vec::new();
            for later in unseen {
                if !is_shielded(db, later, case, &seen)? {
                    due.push(later);
                }
            }
            Ok(due)
        })?;
        if due.is_empty() {
            return Ok(());
        }
        for later in due {
            one(lab, later, case, false, |_| Ok(()))?;
        }
    }
}

/// Whether a verdict rests only on a complete result in one of the `nearer` runs, which it repeats.
fn is_shielded(
    db: &Connection,
    run: RunId,
    case: &CaseRow,
    nearer: &HashSet<RunId>,
) -> Result<bool> {
    let sql = &format!(
        "SELECT b.run_id FROM verdicts v
               CROSS JOIN verdicts b ON (b.run_id, b.case_id) = (v.baseline, v.case_id)
               CROSS JOIN runs r ON r.id = v.run_id
               WHERE (v.run_id, v.case_id) = (?, ?) AND v.verdict = {SAME} AND v.chain IS NULL
                 AND v.frames_baseline IS NULL AND b.verdict != {FLAKY} AND r.commit_id IS NOT NULL
                 AND NOT EXISTS (SELECT 1 FROM verdicts f INDEXED BY verdicts_flaky
                                 WHERE f.case_id = v.case_id AND f.verdict = {FLAKY})"
    );
    let baseline = db.first(sql, (run.0, case.id), |row| row.get(0).map(RunId))?;
    Ok(baseline.is_some_and(|baseline| nearer.contains(&baseline)))
}

/// Judges again each of a case's results that a mask can alter, and what rests on those that it
/// has. `added` is the one mask that is new, if that is all that happened. `queue_descendants` is called for
/// a changed verdict that a run with a lower number may rest on.
pub(super) fn masked(
    lab: &Lab,
    case: &CaseRow,
    added: Option<Rect>,
    mut any_changed: bool,
    queue_descendants: &mut dyn FnMut(&RunContext<'_>) -> Result<()>,
) -> Result<()> {
    let mut after = RunId(0);
    loop {
        let batch = lab.read(|db| revisable(db, case, after, added))?;
        let Some(&(last, ..)) = batch.last() else {
            return Ok(());
        };
        after = last;
        for (run, is_touched, rests_on_others) in batch {
            if is_touched || any_changed && rests_on_others {
                any_changed |= one(lab, run, case, !any_changed, |context| {
                    match ancestry::first_possible_descendant(context.db, &context.run)? {
                        first if first < run => queue_descendants(context),
                        _ => Ok(()),
                    }
                })?;
            }
        }
    }
}

/// The next runs in which a case's verdict may depend on masks: each with whether the mask can
/// alter it, and whether it rests on more than its baseline's output.
fn revisable(
    db: &Connection,
    case: &CaseRow,
    after: RunId,
    added: Option<Rect>,
) -> Result<Vec<(RunId, bool, bool)>> {
    let sql = &format!(
        "SELECT EXISTS (SELECT 1 FROM verdicts INDEXED BY verdicts_flaky WHERE case_id = ? AND verdict = {FLAKY})"
    );
    // A flaky case is compared with more variants than its stored comparison tells of.
    let has_flakes: bool = db.value(sql, [case.id])?;
    let sql = "SELECT run_id FROM verdicts INDEXED BY verdicts_revisable
               WHERE case_id = ? AND run_id > ? AND (measured OR change_id IS NOT NULL OR chain IS NOT NULL)
               ORDER BY run_id LIMIT ?";
    let mut found = Vec::new();
    for run in db.all(sql, (case.id, after.0, BATCH), |row| row.get(0).map(RunId))? {
        let Some(row) = VerdictRow::get(db, run, case.id)? else {
            continue;
        };
        let is_touched = match added {
            _ if !row.is_measured => false,
            Some(mask) if !has_flakes => can_alter(db, &row, mask)?,
            _ => true,
        };
        let rests_on_others = row.change_id.is_some() || row.chain.is_some() || has_flakes;
        found.push((run, is_touched, rests_on_others));
    }
    Ok(found)
}

/// Whether a new mask covers any pixel that a verdict counted, or any that it did not know.
fn can_alter(db: &Connection, row: &VerdictRow, mask: Rect) -> Result<bool> {
    if Note::from_bits(row.notes).contains(&Note::NotExact) {
        return Ok(true);
    }
    let sql = "SELECT packed FROM comparisons WHERE id = ?";
    let comparison: Option<Comparison> = db.first(sql, [row.comparison_id], |row| row.unpack(0))?;
    // A playthrough lists only some of the pictures that differ.
    if comparison.as_ref().is_some_and(|it| it.play.is_some()) {
        return Ok(true);
    }
    let overlaps = |it: &Rect| {
        it.x < mask.right() && mask.x < it.right() && it.y < mask.bottom() && mask.y < it.bottom()
    };
    let changes = comparison.iter().flat_map(|it| &it.frame_changes);
    let mut paired =
        changes.filter(|it| matches!(it.kind, ChangeKind::Pixels | ChangeKind::Resized));
    Ok(paired.any(|change| change.regions.iter().any(overlaps)))
}
