//! The ancestor commits that a run lists, so that the server needs no repository.

use std::collections::HashSet;

use framelab_model::RunId;
use rusqlite::Connection;

use crate::Result;
use crate::runs::RunRow;
use crate::sql::Db;

/// A shallow clone's list is continued up to this length, which is that of a full clone's.
const MAX_CONTINUED: usize = 20_000;
/// It is continued from so many of the nearest commits that have a run: each parent of a merge.
const MAX_SOURCES: usize = 8;

/// Ids of `commits`, nearest first. None for a run that had no repository.
pub(crate) fn listed(db: &Connection, run: RunId) -> Result<Option<Vec<u32>>> {
    let sql = "SELECT commits FROM run_ancestors WHERE run_id = ?";
    db.first(sql, [run.0], |row| {
        let (ids, _) = row.get_ref(0)?.as_blob().unwrap_or_default().as_chunks();
        Ok(ids.iter().copied().map(u32::from_le_bytes).collect())
    })
}

fn write(db: &Connection, run: RunId, commits: &[u32]) -> Result<()> {
    let bytes: Vec<u8> = commits.iter().flat_map(|id| id.to_le_bytes()).collect();
    let sql = "REPLACE INTO run_ancestors VALUES (?, ?)";
    db.run(sql, (run.0, bytes)).map(drop)
}

/// Records a run's ancestor commits. A commit is not its own ancestor, whatever the list says.
///
/// A shallow clone's list goes on with what the runs of its commits listed, whichever is planned
/// first. This gives the earlier runs whose lists it has made longer.
pub(crate) fn store(db: &Connection, run: &RunRow, hashes: &[String]) -> Result<Vec<RunId>> {
    let mut commits = Vec::with_capacity(hashes.len());
    for hash in hashes {
        let sql = "SELECT id FROM commits WHERE hash = ? AND first_listed_by IS NOT NULL";
        commits.push(match db.first(sql, [hash], |row| row.get(0))? {
            Some(id) => id,
            None => db.value(
                "INSERT INTO commits (hash, first_listed_by) VALUES (?1, ?2)
                 ON CONFLICT DO UPDATE SET first_listed_by = ?2 RETURNING id",
                (hash, run.id.0),
            )?,
        });
    }
    commits.retain(|&id| Some(id) != run.commit_id);
    if run.is_shallow {
        let lists = lists_of_runs(db, &commits)?;
        let across_gap = across_gap(db, run, &commits, !lists.is_empty())?;
        for further in across_gap.iter().chain(&lists) {
            append(&mut commits, run.commit_id, further);
        }
    }
    write(db, run.id, &commits)?;
    continue_descendants(db, run, &commits)
}

/// What the runs of the nearest of these commits listed, the longest list first: of two parents,
/// one may descend from the other.
fn lists_of_runs(db: &Connection, commits: &[u32]) -> Result<Vec<Vec<u32>>> {
    let sql = "SELECT r.id FROM runs r JOIN run_ancestors a ON a.run_id = r.id
               WHERE r.commit_id = ? ORDER BY length(a.commits) DESC LIMIT 1";
    let mut lists = Vec::new();
    for commit in commits {
        if let Some(run) = db.first(sql, [commit], |row| row.get(0).map(RunId))? {
            lists.extend(listed(db, run)?);
        }
        if lists.len() == MAX_SOURCES {
            break;
        }
    }
    lists.sort_by_key(|list| std::cmp::Reverse(list.len()));
    Ok(lists)
}

/// Where no commit of a shallow clone has a run on its branch, the ancestors that the branch's
/// newest run can tell of.
fn across_gap(
    db: &Connection,
    run: &RunRow,
    commits: &[u32],
    has_lists: bool,
) -> Result<Option<Vec<u32>>> {
    let branch = run.release.as_ref().or(run.base.as_ref());
    let sql = "SELECT r.id, r.commit_id FROM runs r JOIN run_ancestors a ON a.run_id = r.id
               WHERE r.series = ?1 AND r.is_baseline AND r.id < ?2 AND r.commit_id IS NOT NULL
                 AND (r.off_main AND r.branch = ?3 OR NOT r.off_main AND ?4 IS NULL)
               ORDER BY r.off_main DESC, r.id DESC LIMIT 1";
    let params = (&run.series, run.id.0, branch, &run.release);
    let Some((newest, head)) = db.first(sql, params, |row| <(u32, u32)>::try_from(row))? else {
        return Ok(None);
    };
    let mut line = vec![head];
    line.extend(listed(db, RunId(newest))?.unwrap_or_default());
    let sql = "SELECT EXISTS (SELECT 1 FROM runs WHERE commit_id = ?1 AND series = ?2 AND is_baseline),
                      EXISTS (SELECT 1 FROM first_runs WHERE series = ?2 AND release IN ('', ?3) AND commit_id = ?1)";
    for &commit in commits {
        match db.first(sql, (commit, &run.series, branch), |row| row.try_into())? {
            Some((true, _)) => return Ok(None),
            // `gc` has taken its run, and with that its list.
            Some((false, true)) => {
                return Ok(line
                    .iter()
                    .position(|&it| it == commit)
                    .map(|at| line.split_off(at)));
            }
            _ => {}
        }
    }
    // A merge after a commit that was not run: its other parent leads to an older baseline, and
    // would hide what the branch has become since.
    let is_head = run.is_baseline && !run.commit_id.is_some_and(|own| line.contains(&own));
    Ok((is_head && has_lists).then_some(line))
}

fn continue_descendants(db: &Connection, run: &RunRow, commits: &[u32]) -> Result<Vec<RunId>> {
    let sql = "SELECT id, commit_id FROM runs WHERE shallow AND id < ?1
               AND id >= (SELECT first_listed_by FROM commits WHERE id = ?2)";
    let shallow: Vec<(u32, Option<u32>)> =
        db.all(sql, (run.id.0, run.commit_id), |row| row.try_into())?;
    let mut continued = Vec::new();
    for (id, own) in shallow {
        let mut theirs = listed(db, RunId(id))?.unwrap_or_default();
        let descends = run.commit_id.is_some_and(|commit| theirs.contains(&commit));
        if descends && append(&mut theirs, own, commits) {
            write(db, RunId(id), &theirs)?;
            continued.push(RunId(id));
        }
    }
    Ok(continued)
}

/// Says whether the list has grown.
fn append(commits: &mut Vec<u32>, own: Option<u32>, further: &[u32]) -> bool {
    let known: HashSet<u32> = commits.iter().copied().chain(own).collect();
    let (before, room) = (commits.len(), MAX_CONTINUED.saturating_sub(commits.len()));
    commits.extend(further.iter().filter(|id| !known.contains(id)).take(room));
    commits.len() > before
}
