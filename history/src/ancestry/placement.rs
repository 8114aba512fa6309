//! Runs that the lab can place under none of the runs that it has. All their cases are `new`,
//! which must not pass for "nothing changed".

use framelab_model::{Plan, RunId, RunKind, Verdict};
use rusqlite::Connection;

use super::Ancestry;
use crate::Result;
use crate::runs::RunRow;
use crate::sql::Db;

/// Why a run that has just been planned has no ancestor, unless it has one or is the first.
pub(crate) fn doubt(
    db: &Connection,
    ancestry: &Ancestry,
    run: &RunRow,
    plan: &Plan,
) -> Result<Option<String>> {
    // With no commit, a list of no ancestors asks for a fresh start.
    let has_no_history = plan.revision.ancestors.is_none() || run.commit_id.is_none();
    let needs_no_place = has_no_history && !run.off_main;
    if plan.kind != RunKind::Regular || needs_no_place || is_placed(db, ancestry, run)? {
        return Ok(None);
    }
    // The first run of the main branch may well come after those of other branches.
    let sql = "SELECT id, is_baseline, commit_id IS NOT NULL FROM runs
               WHERE series = ?1 AND id < ?2 AND (is_baseline AND (?3 OR NOT off_main) OR ?4 AND kind = 'regular')
                 AND iif(?5 IS NULL, build_id != ?6, commit_id IS NOT ?5)
               ORDER BY 2 DESC, 3 DESC, 1 DESC";
    let params = (
        &run.series,
        run.id.0,
        run.off_main,
        !run.is_baseline,
        run.commit_id,
        run.build_id,
    );
    for (other, is_baseline, has_commit) in db.all(sql, params, |row| row.try_into())? {
        if ancestry.descends(db, RunId(other), run.id)?
            || ancestry.descends(db, run.id, RunId(other))?
        {
            continue;
        }
        let series = &run.series;
        let cause = match (is_baseline, has_commit) {
            (false, _) => {
                "none is of the main branch: run that first, or name it with --main-branch"
            }
            (true, false) => {
                "they have no commit: run an earlier commit with --repo, or use `compare`"
            }
            (true, true) if run.is_shallow => {
                "none is of a commit that this shallow clone knows: fetch more of its history"
            }
            (true, true) => "none is of an ancestor of this commit: run one, or use `compare`",
        };
        return Ok(Some(format!(
            "there is no baseline, although the series {series:?} has earlier runs; {cause}"
        )));
    }
    Ok(None)
}

/// A filtered run that could not be placed itself is no start for the cases that it left out.
const IS_A_START: &str =
    "SELECT EXISTS (SELECT 1 FROM runs WHERE id = ? AND NOT (filtered AND unplaced IS NOT NULL))";

fn is_placed(db: &Connection, ancestry: &Ancestry, run: &RunRow) -> Result<bool> {
    for ancestor in ancestry.ancestors(db, run)?.iter() {
        if db.value(IS_A_START, [ancestor.0])? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether an ancestor has been run in full since a run was planned without any.
pub(crate) fn is_settled(db: &Connection, run: &RunRow) -> Result<bool> {
    let sql =
        "SELECT coalesce(NOT max(verdict = ?), 0) FROM run_counts WHERE run_id = ? AND cases > 0";
    for ancestor in Ancestry::default().ancestors(db, run)?.iter() {
        if db.value(IS_A_START, [ancestor.0])?
            && db.value(sql, (Verdict::NotRun.code(), ancestor.0))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
