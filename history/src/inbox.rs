//! Which changes the inbox lists.

use framelab_judge::transition;
use framelab_model::{Decision, Digest, Outcome, RunId, Verdict};
use rusqlite::Connection;

use crate::runs::RunRow;
use crate::sql::codes::{NOT_RUN, SAME};
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Lab, Result, ancestry, costs, outputs};

/// A rejected flake has recovered once this many runs in a row have not shown it.
const STEADY_RUNS: u32 = 20;

/// The rejected changes of a case that the inbox still lists.
pub(crate) fn rejected_of(db: &Connection, case_id: i64) -> Result<Vec<i64>> {
    let sql = "SELECT id FROM changes INDEXED BY changes_rejected WHERE case_id = ? AND listed_run IS NOT NULL AND decision = 'rejected'";
    db.all(sql, [case_id], |row| row.get(0))
}

struct ChangeRow {
    id: i64,
    case_id: i64,
    verdict: Verdict,
    old: Option<Digest>,
    /// Whether the two outputs differ in something that their signatures hold.
    is_told_by_signature: bool,
    news: bool,
    decision: Decision,
    recovered: bool,
}

/// Works out again whether the inbox lists these changes. One that no run makes any more, and
/// that nobody has reviewed, is forgotten.
pub(crate) fn refresh_all(
    lab: &Lab,
    db: &Connection,
    ids: impl IntoIterator<Item = i64>,
) -> Result<()> {
    for id in ids {
        let sql = "SELECT case_id, verdict, old, news, decision, recovered, old IS NOT new FROM changes WHERE id = ?";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(ChangeRow {
                id,
                case_id: row.get(0)?,
                verdict: row.verdict(1)?,
                old: row.maybe_digest(2)?,
                is_told_by_signature: row.get(6)?,
                news: row.get(3)?,
                decision: row.word(4)?,
                recovered: row.get(5)?,
            })
        };
        if let Some(change) = db.first(sql, [id], read)? {
            refresh(lab, db, &change)?;
        }
    }
    Ok(())
}

fn refresh(lab: &Lab, db: &Connection, change: &ChangeRow) -> Result<()> {
    // The first run of the main branch that makes it; failing that, the first of a release branch,
    // or the newest of another.
    let sql = "SELECT r.id, r.in_inbox, NOT r.is_baseline FROM verdicts v JOIN runs r ON r.id = v.run_id WHERE v.change_id = ?
               ORDER BY r.in_inbox DESC, r.off_main, NOT r.is_baseline, iif(r.is_baseline, r.id, -r.id) LIMIT 1";
    let seen = db.first(sql, [change.id], |row| <(u32, bool, bool)>::try_from(row))?;
    let mut recovered = change.recovered;
    let listed = match (seen, change.decision) {
        (None, _) => {
            db.run("DELETE FROM changes WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM reviews WHERE change_id = ?1)", [change.id])?;
            None
        }
        (Some((run, true, _)), Decision::Undecided) if change.news => Some(run),
        (Some((run, true, false)), Decision::Rejected) => {
            recovered = recovered || has_recovered(lab, db, change, RunId(run))?;
            (!recovered).then_some(run)
        }
        _ => None,
    };
    db.run(
        "UPDATE changes SET listed_run = ?, recovered = ? WHERE id = ?",
        (listed, recovered, change.id),
    )
    .map(drop)
}

/// Whether a branch has come right since the run that made a rejected change: it is back
/// at the old output, the failure is fixed, or someone has approved what it became.
///
/// This is asked in every run for every open regression, so it looks only at the case's latest
/// results and at those that were not `same`.
fn has_recovered(lab: &Lab, db: &Connection, change: &ChangeRow, since: RunId) -> Result<bool> {
    let since = RunRow::by_id(db, since)?;
    let follows = |run, earlier| lab.caches().ancestry.descends(db, run, earlier);
    let sql = &format!("SELECT v.run_id FROM verdicts v INDEXED BY verdicts_eventful CROSS JOIN runs r ON r.id = v.run_id
               WHERE v.case_id = ?1 AND v.verdict != {SAME} AND v.verdict != {NOT_RUN} AND v.run_id >= ?2 AND (?4 IS NULL OR v.verdict = ?4)
               AND r.series = ?3 AND r.is_baseline AND iif(r.off_main, r.branch, NULL) IS ?5 ORDER BY v.run_id DESC");
    let is_flake = change.verdict == Verdict::Flaky;
    let first = ancestry::first_possible_descendant(db, &since)?;
    let only = is_flake.then_some(Verdict::Flaky.code());
    let params = (change.case_id, first.0, &since.series, only, &since.release);
    let events = db.all(sql, params, |row| row.get(0).map(RunId))?;
    let latest = |most: u32| {
        let sql = &format!("SELECT r.id FROM runs r INDEXED BY runs_as_baselines
                   CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (r.id, ?1)
                   WHERE r.id >= ?2 AND r.series = ?3 AND r.is_baseline AND iif(r.off_main, r.branch, NULL) IS ?5
                     AND v.verdict != {NOT_RUN} ORDER BY r.id DESC LIMIT ?4");
        let params = (change.case_id, first.0, &since.series, most, &since.release);
        db.all(sql, params, |row| row.get(0).map(RunId))
    };

    if is_flake {
        let mut last_shown = since.id;
        for &run in &events {
            if follows(run, since.id)? {
                last_shown = run;
                break;
            }
        }
        let mut steady = 0;
        // Runs of older commits may lie among the latest.
        for run in latest(5 * STEADY_RUNS)? {
            if steady == STEADY_RUNS || events.contains(&run) {
                break;
            }
            steady += u32::from(follows(run, last_shown)?);
        }
        return Ok(steady == STEADY_RUNS);
    }
    for run in latest(1)?.into_iter().chain(events) {
        if let Some(row) = VerdictRow::get(db, run, change.case_id)?
            && is_recovery(db, change, [since.id, run], &row)?
            && follows(run, since.id)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_recovery(
    db: &Connection,
    change: &ChangeRow,
    [since, run]: [RunId; 2],
    row: &VerdictRow,
) -> Result<bool> {
    let is_back = match row.output_id {
        None => false,
        Some(id) if change.is_told_by_signature => {
            Some(transition::signature(&*outputs::load(db, id)?)) == change.old
        }
        Some(id) => db.value(
            "SELECT EXISTS (SELECT 1 FROM verdicts v CROSS JOIN verdicts b ON (b.run_id, b.case_id) = (v.baseline, v.case_id)
                            WHERE (v.run_id, v.case_id, b.output_id) = (?, ?, ?))",
            (since.0, change.case_id, id),
        )?,
    };
    let was_failure = matches!(change.verdict, Verdict::Broken | Verdict::New);
    let approved = "SELECT EXISTS (SELECT 1 FROM changes WHERE id = ? AND decision = 'approved')";
    Ok(is_back && costs::is_back(db, change.case_id, since, run)?
        || was_failure && row.verdict == Verdict::Fixed && row.outcome == Outcome::Ok
        || db.value(approved, [row.change_id])?)
}
