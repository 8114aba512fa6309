//! Making a run of each build number, with the frames that a build did not write carried forward.

use std::collections::{BTreeMap, BTreeSet};
use std::time::UNIX_EPOCH;

use framelab_model::{
    Build, BuildKind, Case, CaseKey, CaseResult, Confirm, Digest, Frame, Outcome, Output, Plan,
    PlannedTarget, RunId, RunKind, Target, Verdict,
};
use rusqlite::Connection;
use serde::Serialize;

use super::Imports;
use super::late::{self, Frames};
use super::pictures::{self, Written};
use super::supersede::supersede;
use super::tree::{BuildFolder, Finding, FindingKind, Screenshots, TargetFolder};
use crate::cases::{self, CaseRow};
use crate::judging::Queue;
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Error, Lab, Result};

/// What an import did.
#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub runs: Vec<ImportedRun>,
    /// Folders of a target's build that the lab had already.
    pub known: u64,
    pub findings: Vec<Finding>,
}

/// A run that an import made.
#[derive(Debug, Serialize)]
pub struct ImportedRun {
    pub run: RunId,
    /// ImageDiff's number.
    pub build: u32,
    pub targets: Vec<String>,
    pub cases: u64,
    pub changed: u64,
    /// Frames that the build wrote, and those taken over from earlier builds.
    pub written: u64,
    pub carried: u64,
}

/// A target, as far as the lab has imported it.
struct Progress<'a> {
    name: &'a str,
    folder: &'a TargetFolder,
    /// The digest of what each imported build wrote.
    contents: BTreeMap<u32, Digest>,
    last_run: Option<RunId>,
    /// Whether late frames have been imported since, which rest on that run.
    has_late: bool,
    /// Each movie's frames after the last build.
    movies: BTreeMap<String, Frames>,
}

/// One target's part of a run.
struct Part<'a, 'b> {
    target: &'b mut Progress<'a>,
    folder: &'a BuildFolder,
    written: Written,
    content: Digest,
    /// Where a later build has been imported: the only movies that it is about.
    late: Option<BTreeSet<String>>,
}

impl Part<'_, '_> {
    fn movies(&self) -> impl Iterator<Item = (&String, &Frames)> {
        let movies = self.target.movies.iter();
        movies.filter(|(movie, _)| self.late.as_ref().is_none_or(|it| it.contains(*movie)))
    }
}

impl Imports<'_> {
    /// Imports the builds that the lab lacks, oldest first, and tells `on_run` of each run. If it
    /// is stopped, the next import goes on from there.
    pub fn import(
        &self,
        tree: Screenshots,
        series: &str,
        mut on_run: impl FnMut(&ImportedRun),
    ) -> Result<ImportReport> {
        let mut report = ImportReport {
            findings: tree.findings,
            ..ImportReport::default()
        };
        let mut targets = self.lab.read(|db| {
            tree.targets
                .iter()
                .map(|(name, folder)| Progress::load(db, name, folder, series))
                .collect::<Result<Vec<_>>>()
        })?;
        let numbers: BTreeSet<u32> = tree
            .targets
            .values()
            .flat_map(|target| target.builds.keys().copied())
            .collect();
        for number in numbers {
            let mut parts = Vec::new();
            for target in &mut targets {
                parts.extend(target.advance(self.lab, number, &mut report)?);
            }
            if !parts.is_empty() {
                let run = self.import_run(series, number, &mut parts)?;
                on_run(&run);
                report.runs.push(run);
            }
        }
        Ok(report)
    }

    fn import_run(&self, series: &str, number: u32, parts: &mut [Part]) -> Result<ImportedRun> {
        for part in parts.iter() {
            self.lab
                .read(|db| check_series(db, part.target.name, series))?;
            pictures::store(self.lab.blobs(), part.folder, &part.written)?;
        }
        let run = self.lab.plan(&plan(series, number, parts))?;
        let mut frames = 0;
        for part in parts.iter() {
            for (movie, pictures) in part.movies() {
                frames += pictures.len() as u64;
                self.lab.hand_in(&result(
                    run,
                    CaseKey::new(part.target.name, movie),
                    pictures,
                ))?;
            }
        }
        let mut queue = Queue::new(self.lab);
        self.lab
            .write(|db| record(self.lab, db, (run, number), parts, &mut queue))?;
        queue.finish()?;
        for part in parts.iter_mut() {
            part.target.has_late = part.late.is_some();
            if part.late.is_none() {
                part.target.last_run = Some(run);
            }
        }
        let written = parts
            .iter()
            .flat_map(|part| part.written.values().flatten())
            .count() as u64;
        let counts = self.lab.summary(run)?.counts;
        Ok(ImportedRun {
            run,
            build: number,
            targets: parts
                .iter()
                .map(|part| part.target.name.to_owned())
                .collect(),
            cases: counts.planned,
            changed: counts.of(Verdict::Changed),
            written,
            carried: frames - written,
        })
    }
}

impl<'a> Progress<'a> {
    fn load(
        db: &Connection,
        name: &'a str,
        folder: &'a TargetFolder,
        series: &str,
    ) -> Result<Self> {
        let mut progress = Self {
            name,
            folder,
            contents: BTreeMap::new(),
            last_run: None,
            has_late: false,
            movies: BTreeMap::new(),
        };
        let Some(target_id) = cases::find_target(db, name)? else {
            return Ok(progress);
        };
        let sql = "SELECT number, content, run_id FROM imported_builds WHERE target_id = ? ORDER BY number";
        for (number, content, run) in db.all(sql, [target_id], |row| {
            Ok((row.get(0)?, row.digest(1)?, row.maybe_run(2)?))
        })? {
            progress.contents.insert(number, content);
            progress.last_run = run.or(progress.last_run);
        }
        if folder.builds.keys().next_back() > progress.contents.keys().next_back() {
            check_series(db, name, series)?;
        }
        // From the lab and not from the tree, whose old builds may have been deleted since.
        let Some(run) = progress.last_run else {
            return Ok(progress);
        };
        for case in CaseRow::of_target(db, target_id)? {
            let newest = late::run_of(db, case.id, u32::MAX, run)?;
            progress.has_late |= newest != run;
            if let Some(output) =
                VerdictRow::get(db, newest, case.id)?.and_then(|row| row.output_id)
            {
                progress
                    .movies
                    .insert(case.key.case, late::frames(db, output)?);
            }
        }
        Ok(progress)
    }

    /// Takes in a build's frames, if the target has that build and the lab should get it.
    fn advance(
        &mut self,
        lab: &Lab,
        number: u32,
        report: &mut ImportReport,
    ) -> Result<Option<Part<'a, '_>>> {
        let Some(folder) = self.folder.builds.get(&number) else {
            return Ok(None);
        };
        let mut written = pictures::identify_all(folder, &mut report.findings);
        let content = Digest::of_json(&written.iter().collect::<Vec<_>>());
        if self.contents.get(&number) == Some(&content) {
            report.known += 1;
            return Ok(None);
        }
        let last = self.contents.keys().next_back().copied();
        let mut late = None;
        if last > Some(number) || last == Some(number) && self.has_late {
            let sorted =
                lab.read(|db| late::sort(db, (self.name, number), &written, &self.movies))?;
            if let Some(movie) = sorted.overtaken.first() {
                let reason = format!(
                    "{movie:?} is new or has changed in it, and a later build of that movie is imported already; \
                     only a new lab can take those frames"
                );
                report
                    .findings
                    .push(Finding::new(FindingKind::Skipped, &folder.path, reason));
            }
            if sorted.in_order.is_empty() {
                lab.write(|db| note_content(db, self.name, number, content, None))?;
                return Ok(None);
            }
            written.retain(|name, _| sorted.in_order.contains(&name.movie));
            late = Some(sorted.in_order);
        }
        for (name, picture) in &written {
            match picture {
                Some(picture) => drop(
                    self.movies
                        .entry(name.movie.clone())
                        .or_default()
                        .insert(name.number, *picture),
                ),
                // It was written because it differed, so the old picture must not stand for it.
                None => drop(
                    self.movies
                        .get_mut(&name.movie)
                        .map(|frames| frames.remove(&name.number)),
                ),
            }
        }
        if self.movies.is_empty() {
            return Ok(None);
        }
        self.contents.insert(number, content);
        Ok(Some(Part {
            target: self,
            folder,
            written,
            content,
            late,
        }))
    }
}

/// Records that a late folder has been looked at. A build that has a run keeps it.
fn note_content(
    db: &Connection,
    target: &str,
    number: u32,
    content: Digest,
    run: Option<RunId>,
) -> Result<()> {
    let sql = "INSERT INTO imported_builds VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET content = ?3, run_id = coalesce(run_id, ?4)";
    let row = (
        cases::target_id(db, target)?,
        number,
        content.as_bytes(),
        run.map(|it| it.0),
    );
    db.run(sql, row).map(drop)
}

/// Baselines stay within a series and go by the order of runs.
fn check_series(db: &Connection, name: &str, series: &str) -> Result<()> {
    let sql = "SELECT r.series FROM run_targets t CROSS JOIN runs r ON r.id = t.run_id
               WHERE t.target_id = (SELECT id FROM targets WHERE name = ?1)
                 AND iif(r.kind = 'import', r.series != ?2, r.series = ?2) ORDER BY r.id LIMIT 1";
    let cause = match db.first(sql, (name, series), |row| row.get::<_, String>(0))? {
        None => return Ok(()),
        Some(other) if other == series => format!(
            "has been run in the series {series:?}, and older pictures would become its baselines; give another --series"
        ),
        Some(other) => format!("was imported into the series {other:?}; give that as --series"),
    };
    Err(Error::Invalid(format!("the target {name:?} {cause}")))
}

fn plan(series: &str, number: u32, parts: &[Part]) -> Plan {
    let identity: Vec<_> = parts
        .iter()
        .map(|part| (part.target.name, part.content, part.target.last_run))
        .collect();
    let digest = Digest::of_json(&(series, number, identity));
    let targets = parts.iter().map(|part| PlannedTarget {
        target: Target {
            id: part.target.name.to_owned(),
            cases: part.movies().map(|(movie, _)| Case::named(movie)).collect(),
            ..Target::default()
        },
        filtered: part.late.is_some(),
    });
    // Nothing is known of the engine, and a script is the kind whose digest promises nothing.
    let build = Build {
        digest,
        exe: "ImageDiff".to_owned(),
        kind: BuildKind::Script,
    };
    Plan {
        series: series.to_owned(),
        kind: RunKind::Import,
        label: Some(format!("ImageDiff build {number}")),
        confirm: Confirm {
            attempts: 0,
            budget: Some(0),
        },
        key: Some(format!("imagediff-{digest}")),
        ..Plan::new(build, targets.collect())
    }
}

fn result(run: RunId, key: CaseKey, pictures: &Frames) -> CaseResult {
    let frames = pictures
        .iter()
        .map(|(number, &picture)| Frame::exact(number.to_string(), picture));
    CaseResult {
        run,
        key,
        attempt: 1,
        output: Output {
            frames: frames.collect(),
            ..Output::bare(Outcome::Unknown)
        },
        millis: 0,
        worker: "ImageDiff".to_owned(),
        under_load: false,
        raw_log: None,
    }
}

/// Marks a run's builds as imported, and dates the run by their folders.
fn record(
    lab: &Lab,
    db: &Connection,
    (run, number): (RunId, u32),
    parts: &[Part],
    queue: &mut Queue<'_>,
) -> Result<()> {
    for part in parts {
        if let Some(movies) = &part.late {
            for movie in movies {
                let case = CaseRow::by_key(db, &CaseKey::new(part.target.name, movie))?;
                db.run(
                    "INSERT OR REPLACE INTO late_imports VALUES (?, ?, ?)",
                    (case.id, number, run.0),
                )?;
            }
            note_content(db, part.target.name, number, part.content, Some(run))?;
            continue;
        }
        let target_id = cases::target_id(db, part.target.name)?;
        let sql =
            "SELECT run_id FROM imported_builds WHERE (target_id, number) = (?, ?) AND run_id != ?";
        if let Some(earlier) = db.first(sql, (target_id, number, run.0), |row| row.get(0))? {
            supersede(lab, db, target_id, RunId(earlier), run, queue)?;
        }
        db.run(
            "INSERT OR REPLACE INTO imported_builds VALUES (?, ?, ?, ?)",
            (target_id, number, part.content.as_bytes(), run.0),
        )?;
    }
    let times = parts.iter().filter_map(|part| {
        part.folder
            .path
            .metadata()
            .ok()?
            .modified()
            .ok()?
            .duration_since(UNIX_EPOCH)
            .ok()
    });
    if let Some(time) = times.max() {
        let sql =
            "UPDATE runs SET started = min(started, ?2), updated = min(started, ?2) WHERE id = ?1";
        db.run(sql, (run.0, time.as_secs().cast_signed()))?;
    }
    Ok(())
}
