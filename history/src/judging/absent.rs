//! Cases that a run does not have. One that has left its list is `removed`; one that a filter left
//! out, or that belongs to another list, is no loss.

use std::path::Path;

use framelab_model::{RunId, Verdict};
use rusqlite::Connection;

use super::evaluate::Judged;
use super::retry::LastTry;
use super::store::store;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::outputs::Loader;
use crate::past::ResultRow;
use crate::runs::RunRow;
use crate::sql::Db;
use crate::verdicts::VerdictRow;
use crate::{Error, Result, inbox};

/// How much of a target a run was meant to have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Coverage {
    /// It has the target, with all its cases.
    Target,
    /// It lacks the target, and has all of its own list.
    List,
    /// A filter, or `gc`, may be why it lacks a case.
    Partial,
}

fn coverage(db: &Connection, run: &RunRow, target_id: i64) -> Result<Coverage> {
    let sql = "SELECT filtered FROM run_targets WHERE run_id = ? AND target_id = ?";
    Ok(
        match db.first(sql, (run.id.0, target_id), |row| row.get(0))? {
            Some(false) => Coverage::Target,
            None if run.list.is_some() && !run.is_filtered && !run.is_trimmed => Coverage::List,
            Some(true) | None => Coverage::Partial,
        },
    )
}

/// Whether none of these ancestors ran a run's list, which may then be an older one that has moved.
fn has_new_list(context: &RunContext<'_>, ancestors: &[RunId]) -> Result<bool> {
    let sql = "SELECT list IS ? FROM runs WHERE id = ?";
    for ancestor in ancestors {
        if context
            .db
            .first(sql, (&context.run.list, ancestor.0), |row| row.get(0))?
            == Some(true)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a run would have a case that an earlier run had, unless the case has left its list.
pub(crate) fn is_owed(
    context: &RunContext<'_>,
    ancestors: &[RunId],
    earlier: &RunRow,
    case: &CaseRow,
) -> Result<bool> {
    let (db, run) = (context.db, &context.run);
    let has_target = match coverage(db, run, case.target_id)? {
        Coverage::Partial => return Ok(false),
        coverage => coverage == Coverage::Target,
    };
    let names = run.list.as_ref().zip(earlier.list.as_ref());
    if names.map_or(has_target, |(ours, theirs)| ours == theirs) {
        return Ok(true);
    }
    // Only a run on this machine has the path of its target file.
    let path = |run: &RunRow| {
        db.value::<Option<String>>(
            "SELECT origin ->> 'targets' FROM runs WHERE id = ?",
            [run.id.0],
        )
    };
    let paths = path(run)?.zip(path(earlier)?);
    if paths.as_ref().is_some_and(|(ours, theirs)| ours == theirs) {
        return Ok(true);
    }
    let is_gone = paths.is_some_and(|(_, theirs)| !Path::new(&theirs).exists());
    let is_namesake = names
        .is_some_and(|(ours, theirs)| Path::new(ours).file_name() == Path::new(theirs).file_name());
    let shares_a_target = || {
        let sql = "SELECT EXISTS (SELECT 1 FROM run_targets a JOIN run_targets b USING (target_id) WHERE (a.run_id, b.run_id) = (?, ?))";
        db.value::<bool>(sql, (run.id.0, earlier.id.0))
    };
    let may_have_moved = is_namesake && has_target || is_gone && shares_a_target()?;
    Ok(may_have_moved && has_new_list(context, ancestors)?)
}

/// The targets that a run lacks, and that its list may have had.
pub(crate) fn lacking_targets(context: &RunContext<'_>) -> Result<Vec<i64>> {
    let run = &context.run;
    if run.list.is_none() || run.is_filtered {
        return Ok(Vec::new());
    }
    let is_new = has_new_list(context, &context.ancestors)?;
    let sql = "SELECT id FROM targets t WHERE id NOT IN (SELECT target_id FROM run_targets WHERE run_id = ?1)
               AND EXISTS (SELECT 1 FROM run_targets rt CROSS JOIN runs r ON r.id = rt.run_id
                           WHERE rt.target_id = t.id AND r.series = ?2 AND r.is_baseline
                             AND (?4 OR coalesce(r.list, ?3) = ?3))";
    context
        .db
        .all(sql, (run.id.0, &run.series, &run.list, is_new), |row| {
            row.get(0)
        })
}

/// Decides whether a case that the run does not have is `removed`, and stores that. It says
/// whether the verdict has changed.
pub(crate) fn judge(context: &RunContext<'_>, case: &CaseRow) -> Result<bool> {
    let (db, run) = (context.db, context.run.id);
    if coverage(db, &context.run, case.target_id)? == Coverage::Partial {
        return Ok(false);
    }
    let last_try = LastTry::find(context, case.id)?.filter(|it| it.row.verdict == Verdict::Removed);
    let kept_baseline = last_try
        .filter(|it| it.keeps_baseline)
        .and_then(|it| it.row.baseline);
    let ancestors = kept_baseline.map_or(&*context.ancestors, |it| context.ancestors_from(it));
    if let Some(last) = last_result(context, ancestors, case)? {
        let judged = Judged {
            is_retry: kept_baseline.is_some(),
            ..Judged::removed(&last.load(db, &mut Loader::default())?)
        };
        return store(context, case, &judged, false);
    }
    let sql = "DELETE FROM verdicts WHERE run_id = ? AND case_id = ? RETURNING change_id";
    let changes: Vec<Option<i64>> = db.all(sql, (run.0, case.id), |row| row.get(0))?;
    inbox::refresh_all(context.lab, db, changes.iter().copied().flatten())?;
    Ok(!changes.is_empty())
}

/// A case's nearest result in the run's list, unless the case had left that list since.
fn last_result(
    context: &RunContext<'_>,
    ancestors: &[RunId],
    case: &CaseRow,
) -> Result<Option<ResultRow>> {
    let db = context.db;
    for &ancestor in ancestors {
        let earlier = match RunRow::by_id(db, ancestor) {
            Err(Error::NotFound(_)) => continue,
            found => found?,
        };
        if !is_owed(context, ancestors, &earlier, case)? {
            continue;
        }
        if let Some(last) = ResultRow::get(db, ancestor, case.id)? {
            return Ok(Some(last));
        }
        let had_left = match VerdictRow::get(db, ancestor, case.id)? {
            Some(row) => row.verdict == Verdict::Removed,
            None => coverage(db, &earlier, case.target_id)? != Coverage::Partial,
        };
        if had_left {
            break;
        }
    }
    Ok(None)
}
