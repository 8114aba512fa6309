//! Runs as a whole: their rows and their summaries.

use framelab_model::{Build, Counts, Decision, Origin, RunId, RunSummary, Time, Verdict};
use rusqlite::Connection;

use crate::ancestry::placement;
use crate::sql::{Columns, Db};
use crate::{Error, Lab, Result};

/// What judging needs to know of a run.
#[derive(Debug, Clone)]
pub(crate) struct RunRow {
    pub id: RunId,
    pub series: String,
    pub build_id: i64,
    pub commit_id: Option<u32>,
    pub is_baseline: bool,
    pub shards: u32,
    pub confirm_attempts: u32,
    pub is_trimmed: bool,
    pub off_main: bool,
    /// The release branch whose baselines it is among.
    pub release: Option<String>,
    /// The branch that a pull request is to be merged into.
    pub base: Option<String>,
    pub is_shallow: bool,
    /// It has neither a commit nor a repository, so only its build tells that it is a retry.
    pub is_known_by_build: bool,
    pub list: Option<String>,
    pub is_filtered: bool,
}

impl RunRow {
    pub fn by_id(db: &Connection, id: RunId) -> Result<Self> {
        let sql = "SELECT series, build_id, commit_id, is_baseline, shards, confirm_attempts, trimmed > 0,
                          off_main, iif(off_main AND is_baseline, branch, NULL), shallow,
                          commit_id IS NULL AND kind = 'regular' AND NOT EXISTS (SELECT 1 FROM run_ancestors WHERE run_id = ?1),
                          list, filtered, base
                   FROM runs WHERE id = ?1";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(Self {
                id,
                series: row.get(0)?,
                build_id: row.get(1)?,
                commit_id: row.get(2)?,
                is_baseline: row.get(3)?,
                shards: row.get(4)?,
                confirm_attempts: row.get(5)?,
                is_trimmed: row.get(6)?,
                off_main: row.get(7)?,
                release: row.get(8)?,
                is_shallow: row.get(9)?,
                is_known_by_build: row.get(10)?,
                list: row.get(11)?,
                is_filtered: row.get(12)?,
                base: row.get(13)?,
            })
        };
        db.first(sql, [id.0], read)?.ok_or_else(|| no_such_run(id))
    }

    /// Refuses a run that has lost cases to `gc`, for work that would take them for absent.
    pub fn expect_whole(&self) -> Result<()> {
        if self.is_trimmed {
            return Err(Error::Invalid(format!(
                "`framelab gc` has dropped the results of run {}'s quiet cases, and left only those that had news, which is not enough for this",
                self.id
            )));
        }
        Ok(())
    }
}

pub(crate) fn no_such_run(run: RunId) -> Error {
    Error::NotFound(format!(
        "the lab has no run {run}; `framelab runs` lists those that it has"
    ))
}

pub(crate) fn summary(db: &Connection, run: RunId) -> Result<RunSummary> {
    let counts = counts(db, run)?;
    let sql = "SELECT r.series, r.kind, r.label, b.digest, b.exe, b.kind, c.hash, r.subject, r.branch,
                      r.off_main, r.repo_url, r.url, r.shards, r.started, r.updated
               FROM runs r JOIN builds b ON b.id = r.build_id LEFT JOIN commits c ON c.id = r.commit_id
               WHERE r.id = ?";
    let read = |row: &rusqlite::Row<'_>| {
        Ok(RunSummary {
            run,
            complete: counts.is_complete(),
            status: counts.status(),
            counts,
            series: row.get(0)?,
            kind: row.word(1)?,
            label: row.get(2)?,
            build: Build {
                digest: row.digest(3)?,
                exe: row.get(4)?,
                kind: row.word(5)?,
            },
            commit: row.get(6)?,
            subject: row.get(7)?,
            branch: row.get(8)?,
            off_main: row.get(9)?,
            repo_url: row.get(10)?,
            url: row.get(11)?,
            shards: row.get(12)?,
            started: Time(row.get(13)?),
            updated: Time(row.get(14)?),
        })
    };
    db.first(sql, [run.0], read)?
        .ok_or_else(|| no_such_run(run))
}

fn counts(db: &Connection, run: RunId) -> Result<Counts> {
    let sql = "SELECT trimmed, filtered, unplaced FROM runs WHERE id = ?";
    let found = db.first(sql, [run.0], |row| row.try_into())?;
    let (trimmed, filtered, unplaced): (u32, bool, Option<String>) = found.unwrap_or_default();
    let mut counts = Counts {
        trimmed: trimmed.into(),
        filtered,
        quarantined: db
            .value::<u32>(
                "SELECT count(*) FROM verdicts INDEXED BY verdicts_quarantined WHERE run_id = ? AND quarantine_id IS NOT NULL",
                [run.0],
            )?
            .into(),
        ..Counts::default()
    };
    let sql =
        "SELECT verdict, outcome, in_doubt, cases FROM run_counts WHERE run_id = ? AND cases > 0";
    db.all(sql, [run.0], |row| {
        counts.add_cases(
            row.verdict(0)?,
            row.outcome(1)?,
            row.get(2)?,
            row.get::<_, u32>(3)?.into(),
        );
        Ok(())
    })?;
    if let Some(reason) = unplaced.filter(|_| counts.of(Verdict::New) > 0)
        && !placement::is_settled(db, &RunRow::by_id(db, run)?)?
    {
        counts.set_unplaced(reason);
    }
    if counts
        .verdicts
        .keys()
        .any(|verdict| !matches!(verdict, Verdict::Same | Verdict::NotRun))
    {
        let sql = "SELECT c.decision, count(*) FROM verdicts v INDEXED BY verdicts_with_change
                   JOIN changes c ON c.id = v.change_id
                   WHERE v.run_id = ? AND v.change_id IS NOT NULL AND c.news GROUP BY c.decision";
        db.all(sql, [run.0], |row| {
            counts.add_news(row.word::<Decision>(0)?, row.get::<_, u32>(1)?.into());
            Ok(())
        })?;
    }
    Ok(counts)
}

pub(crate) fn latest_runs(lab: &Lab, series: Option<&str>, most: u32) -> Result<Vec<RunSummary>> {
    lab.read(|db| {
        let sql = "SELECT id FROM runs WHERE ?1 IS NULL OR series = ?1 ORDER BY id DESC LIMIT ?2";
        let ids = db.all(sql, (series, most), |row| row.get(0).map(RunId))?;
        ids.into_iter().map(|run| summary(db, run)).collect()
    })
}

pub(crate) fn find_run(lab: &Lab, text: &str) -> Result<RunId> {
    lab.read(|db| {
        if let Some(run) = db.first(
            "SELECT id FROM runs WHERE CAST(id AS TEXT) = ?",
            [text],
            |row| row.get(0),
        )? {
            return Ok(RunId(run));
        }
        let newest = |condition: &str| {
            let sql = format!(
                "SELECT coalesce(max(r.id) FILTER (WHERE NOT r.filtered),
                                 max(r.id) FILTER (WHERE r.kind = 'regular'), max(r.id))
                 FROM runs r LEFT JOIN commits c ON c.id = r.commit_id
                 WHERE {condition} GROUP BY iif(r.label = ?1, 0, c.id) ORDER BY 1 DESC"
            );
            db.all(&sql, [text], |row| row.get(0).map(RunId))
        };
        if let Some(&run) = newest("r.label = ?1")?.first() {
            return of_longest_list(db, run);
        }
        let number = text.to_lowercase();
        let number = number.trim_start_matches("imagediff").trim_start().trim_start_matches("build").trim_start();
        let sql = "SELECT max(run_id) FROM imported_builds WHERE CAST(number AS TEXT) = ? AND run_id IN (SELECT id FROM runs)";
        if let Some(run) = db.value(sql, [number])? {
            return Ok(RunId(run));
        }
        let latest: Option<u32> = db.value("SELECT max(id) FROM runs", [])?;
        if let Some(run) = latest.filter(|_| text == "latest") {
            return Ok(RunId(run));
        }
        let commits =
            newest("c.hash = ?1 OR length(?1) >= 6 AND substr(c.hash, 1, length(?1)) = ?1")?;
        match commits[..] {
            [run] => of_longest_list(db, run),
            [] => Err(Error::NotFound(format!(
                "the lab has no run with the number, label or commit {text:?}; \
                 `framelab runs` lists those that it has"
            ))),
            _ => Err(Error::Invalid(format!(
                "more than one commit starts with {text:?}: give more of it"
            ))),
        }
    })
}

/// Of the lists that a run's build was run on under the same name, the newest run of the longest.
fn of_longest_list(db: &Connection, run: RunId) -> Result<RunId> {
    let sql = "SELECT id FROM (
                   SELECT max(r.id) AS id FROM runs ours CROSS JOIN runs r ON r.build_id = ours.build_id
                   WHERE ours.id = ?1 AND (r.id = ?1 OR r.id < ?1 AND r.list != ours.list AND NOT r.filtered)
                     AND (r.series, r.label, r.commit_id) IS (ours.series, ours.label, ours.commit_id)
                   GROUP BY r.list)
               ORDER BY (SELECT sum(cases) FROM run_counts WHERE run_id = id) DESC, id DESC LIMIT 1";
    db.value(sql, [run.0]).map(RunId)
}

pub(crate) fn origin(lab: &Lab, run: RunId) -> Result<Origin> {
    let json: String = lab.read(|db| {
        db.first("SELECT origin FROM runs WHERE id = ?", [run.0], |row| {
            row.get(0)
        })?
        .ok_or_else(|| no_such_run(run))
    })?;
    Ok(serde_json::from_str(&json).unwrap_or_default())
}

pub(crate) fn ancestors_of(lab: &Lab, run: RunId) -> Result<Vec<RunId>> {
    lab.read(|db| {
        Ok(lab
            .caches()
            .ancestry
            .ancestors(db, &RunRow::by_id(db, run)?)?
            .to_vec())
    })
}
