//! The runs of one series that may be baselines, arranged so that a run's ancestors are quick to list.

use std::cmp::Reverse;
use std::collections::HashMap;

use framelab_model::RunId;
use rusqlite::Connection;

use crate::Result;
use crate::runs::RunRow;
use crate::sql::Db;

struct Candidate {
    id: RunId,
    /// None on the main branch.
    release: Option<String>,
    /// The run of the same commit before it, by its place among the candidates.
    retries: Option<usize>,
}

/// The runs of one branch, for runs that have no repository. A commit's place in history is then
/// that of its first run, so a retry is compared with what the first try was.
#[derive(Default)]
struct Branch {
    first_runs: HashMap<u32, RunId>,
    /// Each run after the place of its commit, the latest place first.
    placed: Vec<(RunId, RunId)>,
}

pub(super) struct Series {
    candidates: Vec<Candidate>,
    /// By a commit's id, the place of its newest run among the candidates.
    newest_of_commit: Vec<Option<u32>>,
    /// By release branch, and none for the main one.
    branches: HashMap<Option<String>, Branch>,
}

impl Series {
    pub fn read(db: &Connection, name: &str) -> Result<Self> {
        let sql = "SELECT id, commit_id, iif(off_main, branch, NULL) FROM runs
                   WHERE series = ? AND is_baseline ORDER BY id";
        let rows: Vec<(u32, Option<u32>, Option<String>)> =
            db.all(sql, [name], |row| row.try_into())?;
        let commits = rows.iter().filter_map(|(_, commit, _)| *commit).max();
        let mut series = Self {
            candidates: Vec::with_capacity(rows.len()),
            newest_of_commit: vec![None; commits.map_or(0, |last| last as usize + 1)],
            branches: HashMap::new(),
        };
        let sql = "SELECT nullif(release, ''), commit_id, run_id FROM first_runs WHERE series = ?";
        for (release, commit, run) in db.all(sql, [name], |row| row.try_into())? {
            let branch = series.branches.entry(release).or_default();
            branch.first_runs.insert(commit, RunId(run));
        }
        for ((id, commit, release), at) in rows.into_iter().zip(0..) {
            let id = RunId(id);
            let branch = series.branches.entry(release.clone()).or_default();
            let place = commit.map_or(id, |it| {
                *branch
                    .first_runs
                    .entry(it)
                    .and_modify(|first| *first = id.min(*first))
                    .or_insert(id)
            });
            branch.placed.push((place, id));
            let retries = commit.and_then(|it| series.newest_of_commit[it as usize].replace(at));
            series.candidates.push(Candidate {
                id,
                release,
                retries: retries.map(|at| at as usize),
            });
        }
        for branch in series.branches.values_mut() {
            branch.placed.sort_unstable_by_key(|&run| Reverse(run));
        }
        Ok(series)
    }

    /// The release branch whose runs come first for a run. None is the main branch.
    fn followed_by(&self, run: &RunRow) -> Option<String> {
        let base = || {
            run.base
                .clone()
                .filter(|it| self.branches.contains_key(&Some(it.clone())))
        };
        run.release.clone().or_else(base)
    }

    /// The runs of some commits. The main branch follows only itself, and a release branch itself
    /// first, so that what one merges from another is news there. A pull request follows its base,
    /// or any branch if that is not known.
    pub fn by_commits(&self, run: &RunRow, commits: &[u32]) -> Vec<RunId> {
        let followed = self.followed_by(run);
        let follows_any = run.off_main && run.release.is_none() && run.base.is_none();
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for &commit in commits {
            let newest = self
                .newest_of_commit
                .get(commit as usize)
                .copied()
                .flatten();
            let mut next = newest.map(|at| at as usize);
            while let Some(candidate) = next.map(|at| &self.candidates[at]) {
                if follows_any || candidate.release == followed {
                    own.push(candidate.id);
                } else if followed.is_some() {
                    others.push(candidate.id);
                }
                next = candidate.retries;
            }
        }
        own.extend(others);
        own
    }

    /// The earlier runs. A release branch starts from where the main branch was at its first run.
    pub fn by_order(&self, run: &RunRow) -> Vec<RunId> {
        let followed = self.followed_by(run);
        let own = self.branches.get(&followed);
        let first_try = own
            .zip(run.commit_id)
            .and_then(|(it, id)| it.first_runs.get(&id));
        let place = first_try.map_or(run.id, |&first| first.min(run.id));
        let mut earlier = own.map_or_else(Vec::new, |branch| branch.before(place));
        if let (Some(_), Some(main)) = (followed, self.branches.get(&None)) {
            let start = own.and_then(|branch| branch.placed.last());
            earlier.extend(main.before(start.map_or(place, |&(first, _)| first)));
        }
        earlier
    }
}

impl Branch {
    fn before(&self, place: RunId) -> Vec<RunId> {
        let earlier = &self.placed[self.placed.partition_point(|&(it, _)| it >= place)..];
        let runs = earlier.iter().map(|&(_, id)| id);
        runs.filter(|&id| id < place).collect()
    }
}
