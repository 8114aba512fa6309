//! Frames that come after a later build was imported. Buildbot numbers builds for each builder, and
//! builders share a target's folder, so only the builds of one movie are in order.

use std::collections::{BTreeMap, BTreeSet};

use framelab_model::{CaseKey, Digest, RunId};
use rusqlite::Connection;

use super::pictures::Written;
use crate::cases::CaseRow;
use crate::sql::Db;
use crate::{Error, Result, outputs};

/// A movie's pictures, by frame.
pub(super) type Frames = BTreeMap<u32, Digest>;

/// The movies of a late folder that the lab does not have as they are written there.
#[derive(Default)]
pub(super) struct Sorted {
    /// No later build has changed them.
    pub in_order: BTreeSet<String>,
    pub overtaken: BTreeSet<String>,
}

/// `movies` are the target's frames after all that has been imported.
pub(super) fn sort(
    db: &Connection,
    (target, number): (&str, u32),
    written: &Written,
    movies: &BTreeMap<String, Frames>,
) -> Result<Sorted> {
    let mut sorted = Sorted::default();
    for movie in written.keys().map(|it| &it.movie).collect::<BTreeSet<_>>() {
        let then = as_of(db, &CaseKey::new(target, movie), number)?;
        let mut own = written.iter().filter(|(name, _)| name.movie == *movie);
        if own.all(|(name, picture)| then.get(&name.number) == picture.as_ref()) {
            continue;
        }
        match movies
            .get(movie)
            .map_or(then.is_empty(), |now| *now == then)
        {
            true => sorted.in_order.insert(movie.clone()),
            false => sorted.overtaken.insert(movie.clone()),
        };
    }
    Ok(sorted)
}

fn as_of(db: &Connection, key: &CaseKey, number: u32) -> Result<Frames> {
    let case = match CaseRow::by_key(db, key) {
        Err(Error::NotFound(_)) => return Ok(Frames::new()),
        found => found?,
    };
    let sql = "SELECT v.output_id FROM (SELECT number, run_id FROM imported_builds WHERE target_id = ?1
                                        UNION ALL SELECT number, run_id FROM late_imports WHERE case_id = ?2) b
               CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (b.run_id, ?2)
               WHERE b.number <= ?3 AND v.output_id NOT NULL ORDER BY b.run_id DESC LIMIT 1";
    let output = db.first(sql, (case.target_id, case.id, number), |row| row.get(0))?;
    output.map_or_else(|| Ok(Frames::new()), |it| frames(db, it))
}

pub(super) fn frames(db: &Connection, output_id: i64) -> Result<Frames> {
    let output = outputs::load(db, output_id)?;
    let frames = output.frames.iter();
    Ok(frames
        .filter_map(|frame| Some((frame.name.parse().ok()?, frame.kept)))
        .collect())
}

/// The run that has a movie as it was in a build, whose own run is `run`.
pub(super) fn run_of(db: &Connection, case_id: i64, number: u32, run: RunId) -> Result<RunId> {
    let sql = "SELECT max(coalesce(max(run_id), 0), ?3) FROM late_imports WHERE case_id = ?1 AND number <= ?2";
    db.value(sql, (case_id, number, run.0)).map(RunId)
}
