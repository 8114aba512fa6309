//! From ImageDiff's targets, builds and movies to the lab's runs and cases. A target that was not
//! imported has its runs on the main branch as its builds, under their own numbers.

use std::collections::HashMap;

use framelab_model::{CaseKey, Digest, Outcome, RunId};
use rusqlite::Connection;

use super::FrameName;
use super::{Imports, late};
use crate::cases::{self, CaseRow};
use crate::context::RunContext;
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;
use crate::{Error, Result, compare, outputs, reports};

/// A build as ImageDiff's addresses name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NumberedBuild {
    pub number: u32,
    pub run: RunId,
}

/// A case in one build.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub outcome: Outcome,
    /// The last earlier build that has the case.
    pub before: Option<u32>,
    /// Whether its frames differ from that build's.
    pub differs: bool,
}

/// Some builds of a target in a row, and what each case did in each.
#[derive(Debug)]
pub struct Timeline {
    pub builds: Vec<NumberedBuild>,
    /// By stored name, with a place for each build.
    pub cases: Vec<(String, Vec<Option<Step>>)>,
}

impl Imports<'_> {
    /// A target's builds, oldest first.
    pub fn numbered_builds(&self, target: &str) -> Result<Vec<NumberedBuild>> {
        self.lab
            .read(|db| builds(db, cases::target_id(db, target)?))
    }

    /// The runs that hold a build number, each with its targets.
    pub fn runs_of_build(&self, number: u32) -> Result<Vec<(RunId, String)>> {
        let sql = "SELECT i.run_id, group_concat(t.name, ', ' ORDER BY t.name) FROM imported_builds i JOIN targets t ON t.id = i.target_id
                   WHERE i.number = ?1 AND i.run_id IS NOT NULL GROUP BY i.run_id
                   UNION ALL SELECT id, '' FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM imported_builds)";
        self.lab
            .read(|db| db.all(sql, [number], |row| Ok((RunId(row.get(0)?), row.get(1)?))))
    }

    /// The cases of any target that have this name, as stored or as shown.
    pub fn cases_named(&self, movie: &str) -> Result<Vec<CaseKey>> {
        let sql = "SELECT t.name, c.name FROM cases c JOIN targets t ON t.id = c.target_id WHERE ?1 IN (c.name, c.display) ORDER BY 1, 2";
        self.lab.read(|db| {
            db.all(sql, [movie], |row| {
                Ok(CaseKey {
                    target: row.get(0)?,
                    case: row.get(1)?,
                })
            })
        })
    }

    /// The run of a target's build.
    pub fn run_of_build(&self, target: &str, number: u32) -> Result<RunId> {
        let build = self
            .numbered_builds(target)?
            .into_iter()
            .find(|build| build.number == number);
        build
            .map(|build| build.run)
            .ok_or_else(|| Error::NotFound(format!("the target {target:?} has no build {number}")))
    }

    /// The run that has a movie as it was in a build. That is the build's own, unless the movie's
    /// builder was behind.
    pub fn run_of_movie(&self, key: &CaseKey, number: u32) -> Result<RunId> {
        let run = self.run_of_build(&key.target, number)?;
        self.lab
            .read(|db| late::run_of(db, CaseRow::by_key(db, key)?.id, number, run))
    }

    /// The picture of a frame in a build, whether that build wrote it or it was carried forward.
    pub fn screenshot(&self, target: &str, number: u32, frame: &FrameName) -> Result<Digest> {
        let key = CaseKey::new(target, &frame.movie);
        let run = self.run_of_movie(&key, number)?;
        let output = self.lab.read(|db| {
            let row = VerdictRow::get(db, run, CaseRow::by_key(db, &key)?.id)?;
            row.and_then(|row| row.output_id)
                .map(|id| outputs::load(db, id))
                .transpose()
        })?;
        let name = frame.number.to_string();
        let found = output
            .iter()
            .flat_map(|output| &output.frames)
            .find(|frame| frame.name == name);
        found
            .map(|frame| frame.kept)
            .ok_or_else(|| Error::NotFound(format!("build {number} has no frame {name} of {key}")))
    }

    /// A target's builds from position `skip`, at most `count` of them. Each case is compared with
    /// the last build that had it, however long before.
    pub fn timeline(&self, target: &str, skip: usize, count: usize) -> Result<Timeline> {
        self.lab.read(|db| {
            let target_id = cases::target_id(db, target)?;
            let all = builds(db, target_id)?;
            let (earlier, shown) = all.split_at(skip.min(all.len()));
            let shown = &shown[..count.min(shown.len())];
            let results = shown
                .iter()
                .map(|&build| results(db, build, target_id))
                .collect::<Result<Vec<_>>>()?;
            let mut known = CaseRow::of_target(db, target_id)?;
            known.retain(|case| results.iter().any(|results| results.contains_key(&case.id)));
            known.sort_by(|a, b| a.key.cmp(&b.key));
            let mut cases = Vec::new();
            for case in known {
                let mut last = last_result(db, earlier, &case)?;
                let mut steps = Vec::new();
                for (&build, results) in shown.iter().zip(&results) {
                    let Some(&(run, outcome, output)) = results.get(&case.id) else {
                        steps.push(None);
                        continue;
                    };
                    let build = NumberedBuild { run, ..build };
                    let differs = match last {
                        Some((before, then)) if then != output => {
                            self.frames_differ(db, before.run, build.run, &case)?
                        }
                        _ => false,
                    };
                    steps.push(Some(Step {
                        outcome,
                        before: last.map(|(before, _)| before.number),
                        differs,
                    }));
                    last = Some((build, output));
                }
                cases.push((case.key.case, steps));
            }
            Ok(Timeline {
                builds: shown.to_vec(),
                cases,
            })
        })
    }

    fn frames_differ(
        &self,
        db: &Connection,
        old: RunId,
        new: RunId,
        case: &CaseRow,
    ) -> Result<bool> {
        // The stored verdict spares decoding, where it was reached against the same run.
        let stored = VerdictRow::get(db, new, case.id)?;
        if let Some(row) = stored.filter(|row| row.frames_baseline == Some(old)) {
            return Ok(!reports::comparison(db, row.comparison_id)?
                .frame_changes
                .is_empty());
        }
        let report = compare::compare_case(&RunContext::new(self.lab, db, new)?, old, case)?;
        Ok(report.is_none_or(|report| !report.comparison.frame_changes.is_empty()))
    }
}

fn builds(db: &Connection, target_id: i64) -> Result<Vec<NumberedBuild>> {
    let sql =
        "SELECT number, run_id FROM imported_builds WHERE target_id = ?1 AND run_id IS NOT NULL
               UNION ALL SELECT r.id, r.id FROM run_targets t CROSS JOIN runs r ON r.id = t.run_id
               WHERE t.target_id = ?1 AND r.is_baseline AND r.kind != 'import'
                 AND NOT EXISTS (SELECT 1 FROM imported_builds WHERE target_id = ?1)
               ORDER BY 1";
    db.all(sql, [target_id], |row| {
        Ok(NumberedBuild {
            number: row.get(0)?,
            run: RunId(row.get(1)?),
        })
    })
}

/// The run, outcome and output of each of a target's cases that a build has.
fn results(
    db: &Connection,
    build: NumberedBuild,
    target_id: i64,
) -> Result<HashMap<i64, (RunId, Outcome, i64)>> {
    let sql = "SELECT c.id, v.run_id, v.outcome, v.output_id FROM cases c CROSS JOIN verdicts v ON v.case_id = c.id
               AND v.run_id = (SELECT max(coalesce(max(run_id), 0), ?1) FROM late_imports WHERE case_id = c.id AND number <= ?2)
               WHERE c.target_id = ?3 AND v.output_id IS NOT NULL";
    let rows = db.all(sql, (build.run.0, build.number, target_id), |row| {
        Ok((
            row.get(0)?,
            (RunId(row.get(1)?), row.outcome(2)?, row.get(3)?),
        ))
    })?;
    Ok(rows
        .into_iter()
        .filter(|(_, (_, outcome, _))| outcome.ran())
        .collect())
}

fn last_result(
    db: &Connection,
    builds: &[NumberedBuild],
    case: &CaseRow,
) -> Result<Option<(NumberedBuild, i64)>> {
    for &build in builds.iter().rev() {
        let run = late::run_of(db, case.id, build.number, build.run)?;
        let build = NumberedBuild { run, ..build };
        let row = VerdictRow::get(db, build.run, case.id)?.filter(|row| row.outcome.ran());
        if let Some(output) = row.and_then(|row| row.output_id) {
            return Ok(Some((build, output)));
        }
    }
    Ok(None)
}
