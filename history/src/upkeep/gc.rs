//! Keeping a lab within an age, a count of runs or a size.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use framelab_model::{Blob, BlobKind, RunId, Time};
use rusqlite::Connection;
use serde::Serialize;

use super::Upkeep;
use super::{holdings, sweep, trim};
use crate::blobs::{FRESH, Stored};
use crate::database::Reserve;
use crate::lab::DATABASE;
use crate::sql::Db;
use crate::sql::codes::NOT_RUN;
use crate::{Error, Lab, Result};

/// An incomplete run that has had a result within this time may still be under way.
const UNDER_WAY_SECONDS: i64 = 24 * 3600;
/// An unused blob that is younger than this may belong to a result or a build on its way.
const GRACE: Duration = FRESH.saturating_mul(6);
/// On the way to a size, the runs that may go are taken in so many steps.
const STEPS: usize = 8;

/// What to keep. A run goes if any of these says so.
#[derive(Debug, Clone, Copy, Default)]
pub struct Retention {
    pub age: Option<Duration>,
    /// In each series.
    pub runs: Option<u32>,
    pub bytes: Option<u64>,
}

/// What `gc` did, or would do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Collected {
    pub removed_runs: Vec<RunId>,
    /// Runs that lost only cases without news.
    pub trimmed_runs: Vec<RunId>,
    pub removed_blobs: usize,
    pub bytes_before: u64,
    pub bytes_after: u64,
    /// A sentence for each build or game whose list of files cannot be read. While there is one,
    /// no file goes that could be its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unlisted: Vec<String>,
}

/// One collection. A dry run does all the same to a copy of the database, and unlinks nothing.
struct Collector<'a> {
    /// The lab whose blobs are counted.
    lab: &'a Lab,
    /// The lab whose database is changed.
    rows: &'a Lab,
    is_dry: bool,
    /// Those that are left. Listing a bucket is slow, so it is done once, with no lock held.
    stored: Vec<Stored>,
    removed: HashSet<Blob>,
    unlisted: BTreeSet<String>,
}

impl Upkeep<'_> {
    /// Removes old runs, and the blobs that only they needed. It keeps the newest run of each
    /// series, runs and uploads under way, every baseline, and every undecided or reviewed change.
    pub fn gc(&self, retention: Retention, dry_run: bool) -> Result<Collected> {
        let _held = self.upkeep_lock(File::lock)?;
        // Rows that cannot be read would have their files taken for unused.
        let finding: String = self.lab.read(|db| db.value("PRAGMA quick_check(1)", []))?;
        if finding != "ok" {
            return Err(Error::Invalid(format!(
                "the database is damaged, so nothing was removed: {finding}"
            )));
        }
        let collect = |rows: &Lab| {
            Collector {
                lab: self.lab,
                rows,
                is_dry: dry_run,
                stored: self.lab.blobs().stored()?,
                removed: HashSet::new(),
                unlisted: BTreeSet::new(),
            }
            .collect(retention)
        };
        if dry_run {
            let scratch = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
            self.copy_database(&scratch.path().join(DATABASE))?;
            let copy = Lab::open(scratch.path())?;
            return collect(&copy);
        }
        let reserve = Reserve::of(self.lab.dir());
        reserve.give_up();
        let collected = collect(self.lab);
        reserve.keep();
        collected
    }
}

impl Collector<'_> {
    fn collect(mut self, retention: Retention) -> Result<Collected> {
        let trimmed = |lab: &Lab| {
            lab.read(|db| {
                db.all("SELECT id, trimmed FROM runs", [], |row| {
                    <(u32, u32)>::try_from(row)
                })
            })
        };
        let (before, bytes_before) = (trimmed(self.rows)?, self.bytes()?);
        let (mut chosen, others): (Vec<_>, Vec<_>) = self
            .rows
            .read(|db| candidates(db, retention))?
            .into_iter()
            .partition(|(_, is_due)| *is_due);
        let mut steps = others.chunks(others.len().div_ceil(STEPS).max(1));
        let bytes_after = loop {
            self.remove(&chosen.iter().map(|(run, _)| *run).collect::<Vec<_>>())?;
            let bytes = self.bytes()?;
            match steps
                .next()
                .filter(|_| retention.bytes.is_some_and(|most| bytes > most))
            {
                Some(step) => chosen.extend(step),
                None => break bytes,
            }
        };
        let after: BTreeSet<_> = trimmed(self.rows)?.into_iter().collect();
        let is_there = |run: u32| after.range((run, 0)..=(run, u32::MAX)).next().is_some();
        let touched = before
            .iter()
            .filter(|state| !after.contains(state))
            .map(|&(run, _)| RunId(run));
        let (trimmed_runs, removed_runs) = touched.partition(|run| is_there(run.0));
        Ok(Collected {
            removed_runs,
            trimmed_runs,
            removed_blobs: self.removed.len(),
            bytes_before,
            bytes_after,
            unlisted: self.unlisted.into_iter().collect(),
        })
    }

    fn remove(&mut self, runs: &[RunId]) -> Result<()> {
        let left: HashSet<RunId> = self
            .rows
            .read(|db| db.all("SELECT id FROM runs", [], |row| row.get(0).map(RunId)))?
            .into_iter()
            .collect();
        let runs: Vec<RunId> = runs
            .iter()
            .copied()
            .filter(|run| left.contains(run))
            .collect();
        trim::trim(self.rows, &runs)?;
        let rows = self.rows;
        rows.empty_log()?;
        // The rows go first, for good: if files went with them and the commit failed, rows would
        // be left without their files.
        let of_old_results = rows.write(|db| {
            let blobs = holdings::of_results(db)?;
            trim::drop_unused_rows(db).map(|()| blobs)
        })?;
        rows.empty_log()?;
        rows.write(|db| self.sweep(db, &of_old_results))?;
        rows.write(|db| {
            db.all("PRAGMA incremental_vacuum", [], |_| Ok(()))
                .map(drop)
        })
    }

    /// Removes unused blobs. It holds the write lock, under which a result's blobs are checked too,
    /// so no result can come to rest on a blob as it goes.
    fn sweep(&mut self, db: &Connection, of_old_results: &HashSet<Blob>) -> Result<()> {
        let lab = self.lab;
        let mut needed = holdings::of_results(db)?;
        holdings::add_bases(lab, &mut needed)?;
        let inputs = || Ok([holdings::of_inputs(lab, db)?, lab.fleet().pushed_inputs()?]);
        for inputs in lab.blobs().unless_outage(inputs)? {
            needed.extend(inputs.blobs);
            self.unlisted.extend(inputs.unlisted);
        }
        let is_busy: bool = db.value(
            &format!("SELECT EXISTS (SELECT 1 FROM runs r WHERE {})", under_way()),
            [Time::now().0 - UNDER_WAY_SECONDS],
        )?;
        let is_stale = |time: SystemTime| time.elapsed().is_ok_and(|age| age > GRACE);
        let is_free = |&Stored { blob, kept, .. }: &Stored| {
            let is_of_result = of_old_results.contains(&blob);
            let is_known =
                self.unlisted.is_empty() || is_of_result || blob.kind == BlobKind::Picture;
            !needed.contains(&blob) && (is_known && is_stale(kept) || !is_busy && is_of_result)
        };
        let removed = sweep::remove(lab.blobs(), &self.stored, is_free, self.is_dry)?;
        self.removed.extend(removed);
        self.stored.retain(|it| !self.removed.contains(&it.blob));
        let gone: Vec<_> = self
            .removed
            .iter()
            .filter(|blob| blob.kind == BlobKind::Picture)
            .map(|blob| blob.digest)
            .collect();
        db.run(
            "DELETE FROM case_pictures WHERE picture IN (SELECT unhex(value) FROM json_each(?))",
            [crate::sql::json(&gone)],
        )?;
        // What a killed process left half written.
        for entry in fs::read_dir(self.lab.blobs().incoming())
            .into_iter()
            .flatten()
            .flatten()
        {
            if !self.is_dry
                && entry
                    .metadata()
                    .and_then(|it| it.modified())
                    .is_ok_and(is_stale)
            {
                fs::remove_file(entry.path()).map_err(Error::io(&entry.path()))?;
            }
        }
        Ok(())
    }

    fn bytes(&self) -> Result<u64> {
        let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let database = self
            .rows
            .read(|db| db.value::<i64>(sql, []))?
            .unsigned_abs();
        Ok(database + self.stored.iter().map(|it| it.bytes).sum::<u64>())
    }
}

/// A condition on `runs r`, whose parameter is the time before which a run counts as given up.
fn under_way() -> String {
    format!(
        "r.updated > ?1 AND NOT r.trimmed AND EXISTS (SELECT 1 FROM run_counts WHERE run_id = r.id AND verdict = {NOT_RUN} AND cases > 0)"
    )
}

/// The runs that may go, oldest first, and whether each is past the age or the count.
fn candidates(db: &Connection, retention: Retention) -> Result<Vec<(RunId, bool)>> {
    let now = Time::now().0;
    let too_old = retention
        .age
        .map(|age| now.saturating_sub_unsigned(age.as_secs()));
    let sql = format!(
        "SELECT id, coalesce(started <= ?2, 0) OR coalesce(place > ?3, 0)
         FROM (SELECT *, row_number() OVER (PARTITION BY series ORDER BY id DESC) AS place FROM runs) r
         WHERE place > 1 AND NOT ({}) ORDER BY id", under_way()
    );
    db.all(
        &sql,
        (now - UNDER_WAY_SECONDS, too_old, retention.runs),
        |row| Ok((RunId(row.get(0)?), row.get(1)?)),
    )
}
