//! Runs in the order of their commits. One that came late stands before the first run that had
//! its commit among its ancestors, and a retry stands with the first try.

use std::cmp::Reverse;

use framelab_model::RunId;
use rusqlite::Connection;

use crate::Result;
use crate::ancestry::commits;
use crate::sql::Db;

/// What [`newest_first`] reads of the run `r`, and the tables that it takes.
pub(super) const COLUMNS: &str = "r.id, r.commit_id, min(r.id, coalesce(f.run_id, r.id), coalesce(m.first_listed_by, r.id)) AS place";
pub(super) const JOINS: &str = "LEFT JOIN commits m ON m.id = r.commit_id
    LEFT JOIN first_runs f ON (f.series, f.release, f.commit_id) = (r.series, iif(r.off_main, r.branch, ''), r.commit_id)";

/// The runs of a query for [`COLUMNS`].
pub(super) fn newest_first(
    db: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
) -> Result<Vec<u32>> {
    let mut runs: Vec<(u32, Option<u32>, u32)> = db.all(sql, params, |row| row.try_into())?;
    runs.sort_unstable_by_key(|&(id, _, place)| Reverse((place, id)));
    for together in runs
        .chunk_by_mut(|one, other| one.2 == other.2)
        .filter(|it| it.len() > 1)
    {
        let listed = commits::listed(db, RunId(together[0].2))?.unwrap_or_default();
        together.sort_by_cached_key(|(_, commit, _)| {
            listed.iter().position(|it| Some(it) == commit.as_ref())
        });
    }
    Ok(runs.into_iter().map(|(id, ..)| id).collect())
}

/// Those from a run on; or, if it is not among them, those with no higher number.
pub(super) fn from(mut runs: Vec<u32>, first: Option<u32>) -> Vec<u32> {
    match runs.iter().position(|&run| Some(run) == first) {
        Some(place) => drop(runs.drain(..place)),
        None => runs.retain(|&run| run <= first.unwrap_or(u32::MAX)),
    }
    runs
}
