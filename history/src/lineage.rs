//! Which runs come before which. Only runs of the main branch are anyone's ancestors, so neither a
//! pull request nor a bisection can move a baseline.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use framelab_model::RunId;
use rusqlite::Connection;

use crate::Result;
use crate::lab::lock;
use crate::runs::RunRow;
use crate::sql::Db;

/// The cache is emptied when its lists are longer than this in all.
const MOST_CACHED_RUNS: usize = 4_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Direction {
    Ancestors,
    Descendants,
}

#[derive(Default)]
struct Cached {
    /// The newest run when the lists were made: a newer one may belong in any of them.
    newest: Option<u32>,
    lists: HashMap<(RunId, Direction), Arc<[RunId]>>,
    length: usize,
}

/// The lists may name runs that `gc` has since removed.
#[derive(Default)]
pub(crate) struct Lineages(Mutex<Cached>);

impl Lineages {
    pub fn clear(&self) {
        *lock(&self.0) = Cached::default();
    }

    /// The runs that may be a run's baselines, nearest first.
    pub fn ancestors(&self, db: &Connection, run: &RunRow) -> Result<Arc<[RunId]>> {
        self.cached(db, (run.id, Direction::Ancestors), || ancestors(db, run))
    }

    /// The runs that have this one among their ancestors, each after its own ancestors.
    pub fn descendants(&self, db: &Connection, run: &RunRow) -> Result<Arc<[RunId]>> {
        if !run.is_baseline {
            return Ok(Arc::default());
        }
        self.cached(db, (run.id, Direction::Descendants), || {
            let sql = "SELECT id FROM runs WHERE series = ? AND id >= ?";
            let first = first_possible_descendant(db, run)?;
            let mut found = Vec::new();
            for id in db.all(sql, (&run.series, first.0), |row| row.get(0).map(RunId))? {
                let ancestors = self.ancestors(db, &RunRow::by_id(db, id)?)?;
                if let Some(distance) = ancestors.iter().position(|&ancestor| ancestor == run.id) {
                    found.push((distance, id));
                }
            }
            found.sort_unstable();
            Ok(found.into_iter().map(|(_, id)| id).collect())
        })
    }

    /// Whether `earlier` is among the ancestors of `run`.
    pub fn descends(&self, db: &Connection, run: RunId, earlier: RunId) -> Result<bool> {
        Ok(self
            .ancestors(db, &RunRow::by_id(db, run)?)?
            .contains(&earlier))
    }

    fn cached(
        &self,
        db: &Connection,
        key: (RunId, Direction),
        make: impl FnOnce() -> Result<Vec<RunId>>,
    ) -> Result<Arc<[RunId]>> {
        let newest = db.value("SELECT max(id) FROM runs", [])?;
        {
            let cached = lock(&self.0);
            if let Some(list) = cached.lists.get(&key).filter(|_| cached.newest == newest) {
                return Ok(Arc::clone(list));
            }
        }
        let list: Arc<[RunId]> = make()?.into();
        let mut cached = lock(&self.0);
        if cached.newest != newest || cached.length > MOST_CACHED_RUNS {
            *cached = Cached {
                newest,
                ..Cached::default()
            };
        }
        cached.length += list.len() + 1;
        cached.lists.insert(key, Arc::clone(&list));
        Ok(list)
    }
}

/// No run with a lower number has this one among its ancestors.
pub(crate) fn first_possible_descendant(db: &Connection, run: &RunRow) -> Result<RunId> {
    let sql =
        "SELECT min(?1 + 1, coalesce((SELECT first_listed_by FROM commits WHERE id = ?2), ?1 + 1))";
    db.value(sql, (run.id.0, run.commit_id)).map(RunId)
}

fn ancestors(db: &Connection, run: &RunRow) -> Result<Vec<RunId>> {
    let sql = "SELECT id, commit_id FROM runs WHERE series = ? AND is_baseline ORDER BY id";
    let candidates = db.all(sql, [&run.series], |row| {
        Ok((RunId(row.get(0)?), row.get::<_, Option<u32>>(1)?))
    })?;
    let mut by_commit: HashMap<u32, Vec<RunId>> = HashMap::new();
    for &(id, commit) in &candidates {
        if let Some(commit) = commit {
            by_commit.entry(commit).or_default().push(id);
        }
    }
    let listed: Option<Vec<u8>> = db.first(
        "SELECT commits FROM run_ancestors WHERE run_id = ?",
        [run.id.0],
        |row| row.get(0),
    )?;
    if let Some(listed) = listed {
        let commits = listed
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| u32::from_le_bytes(bytes));
        let runs = commits.filter_map(|commit| by_commit.get(&commit));
        return Ok(runs.flat_map(|runs| runs.iter().rev().copied()).collect());
    }
    // With no repository, a commit's place in history is that of its first run. So a retry is
    // compared with what the first try was, however many runs lie between.
    let place = |id: RunId, commit: Option<u32>| {
        commit
            .and_then(|commit| by_commit.get(&commit))
            .map_or(id, |runs| runs[0].min(id))
    };
    let own_place = place(run.id, run.commit_id);
    let mut earlier: Vec<_> = candidates
        .iter()
        .filter(|(id, _)| *id < own_place)
        .collect();
    earlier.sort_by_key(|&&(id, commit)| Reverse((place(id, commit), id)));
    Ok(earlier.into_iter().map(|&(id, _)| id).collect())
}

/// Records a run's ancestor commits. A commit is not its own ancestor, whatever the list says.
pub(crate) fn store(
    db: &Connection,
    run: RunId,
    own: Option<&str>,
    ancestors: &[String],
) -> Result<()> {
    let mut listed = Vec::with_capacity(ancestors.len() * 4);
    for hash in ancestors.iter().filter(|hash| Some(hash.as_str()) != own) {
        let sql = "SELECT id FROM commits WHERE hash = ? AND first_listed_by IS NOT NULL";
        let id: u32 = match db.first(sql, [hash], |row| row.get(0))? {
            Some(id) => id,
            None => db.value(
                "INSERT INTO commits (hash, first_listed_by) VALUES (?1, ?2)
                 ON CONFLICT DO UPDATE SET first_listed_by = ?2 RETURNING id",
                (hash, run.0),
            )?,
        };
        listed.extend(id.to_le_bytes());
    }
    db.run("INSERT INTO run_ancestors VALUES (?, ?)", (run.0, listed))
        .map(drop)
}
