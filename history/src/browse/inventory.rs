//! The lab's targets and builds.

use std::collections::BTreeMap;

use framelab_model::{
    Blob, Build, Data, Driver, Outcome, RunId, RunSummary, Target, Threshold, Tree,
};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::Browser;
use super::{Paged, Window, order};
use crate::catalogue::EditionCheck;
use crate::sql::codes::REMOVED;
use crate::sql::{Columns, Db};
use crate::{Result, runs};

/// A target, as the latest commit of the main branch had it.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct TargetEntry {
    pub id: String,
    pub run: RunId,
    /// Whether that run left cases out on purpose.
    pub filtered: bool,
    pub cases: usize,
    /// Only those that occur.
    pub outcomes: BTreeMap<Outcome, u32>,
    pub edition: Option<String>,
    /// The edition as the catalogue has it, and whether the data is known to differ from it.
    pub edition_check: Option<EditionCheck>,
    pub data: Data,
    pub driver: Driver,
    pub threshold: Threshold,
    /// Masks in force that reviewers drew.
    pub drawn_masks: u32,
}

/// A build that has been run.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct BuildEntry {
    pub build: Build,
    pub runs: u32,
    pub newest_run: RunSummary,
}

/// Of a target's newest runs on the main branch, the one of the latest commit says how it stands.
const MAX_CANDIDATES: u32 = 20;

/// The run that says how a target stands. Only one that has never run on the main branch goes by another.
fn standing_run(db: &Connection, target_id: i64) -> Result<Option<u32>> {
    let sql = format!(
        "SELECT {} FROM run_targets rt INDEXED BY run_targets_by_target CROSS JOIN runs r ON r.id = rt.run_id {}
         WHERE rt.target_id = ? AND r.kind IN ('regular', 'import') AND r.off_main = ? ORDER BY rt.run_id DESC LIMIT {MAX_CANDIDATES}",
        order::COLUMNS,
        order::JOINS
    );
    let newest = |off_main: bool| {
        Ok(order::newest_first(db, &sql, (target_id, off_main))?
            .first()
            .copied())
    };
    newest(false)?.map_or_else(|| newest(true), |run| Ok(Some(run)))
}

impl Browser<'_> {
    /// The id of every target, in order.
    pub fn target_ids(&self) -> Result<Vec<String>> {
        self.lab.read(|db| {
            db.all("SELECT name FROM targets ORDER BY name", [], |row| {
                row.get(0)
            })
        })
    }

    /// Targets, in order of their ids.
    pub fn list_targets(&self, window: Window) -> Result<Paged<TargetEntry>> {
        let sql = "SELECT t.id FROM targets t WHERE EXISTS (
                       SELECT 1 FROM run_targets INDEXED BY run_targets_by_target CROSS JOIN runs r ON r.id = run_id
                       WHERE target_id = t.id AND r.kind IN ('regular', 'import'))
                   ORDER BY t.name LIMIT ? OFFSET ?";
        self.lab.read(|db| {
            let rows = db.all(sql, (window.probe(), window.offset()), |row| row.get(0))?;
            window
                .by_offset(rows)
                .try_map(|target_id| {
                    let sql = "SELECT run_id, spec_id, filtered FROM run_targets WHERE (run_id, target_id) = (?, ?)";
                    let params = (standing_run(db, target_id)?, target_id);
                    let (run, spec_id, filtered) = db.query_row(sql, params, |row| <(u32, i64, bool)>::try_from(row))?;
                    let spec = self.lab.caches().specs.by_id(db, spec_id)?;
                    let masks =
                        "SELECT count(*) FROM masks WHERE target_id = ? AND removed IS NULL";
                    Ok(TargetEntry {
                        id: spec.target.id.clone(),
                        run: RunId(run),
                        filtered,
                        cases: spec.target.cases.len(),
                        outcomes: outcomes(db, run, target_id)?,
                        edition: spec.target.edition.clone(),
                        edition_check: self.check_data(&spec.target)?,
                        data: spec.target.data.clone(),
                        driver: spec.target.driver.clone(),
                        threshold: spec.target.threshold.clone(),
                        drawn_masks: db.value(masks, [target_id])?,
                    })
                })
        })
    }

    /// Holds the data that ran against its edition. The game's files need not be on this machine,
    /// so this goes by whole-file sums, where the entry has them and the lab has the list of files.
    fn check_data(&self, target: &Target) -> Result<Option<EditionCheck>> {
        let Some(edition) = &target.edition else {
            return Ok(None);
        };
        let mut check = self.lab.editions().check_edition(edition, None)?;
        let tree = target.data.digest.and_then(|digest| {
            let listing = self.lab.blobs().read(Blob::file(digest)).ok()?;
            serde_json::from_slice::<Tree>(&listing).ok()
        });
        if let (None, Some(tree)) = (&check.warning, tree) {
            let is_absent = |sum: &str| {
                sum.parse()
                    .is_ok_and(|sum| tree.files.iter().all(|file| file.digest != sum))
            };
            let files = self.lab.editions().edition(edition)?.entry.files;
            let lacking = files
                .iter()
                .filter(|file| file.sha256.as_deref().is_some_and(is_absent));
            let names: Vec<_> = lacking
                .map(|file| framelab_detection::name::display(&file.name))
                .collect();
            check.warning = (!names.is_empty()).then(|| {
                format!(
                    "the data no longer matches its edition: {} changed or went missing",
                    names.join(" and ")
                )
            });
        }
        Ok(Some(check))
    }

    /// Builds, the newest first.
    pub fn list_builds(&self, window: Window) -> Result<Paged<BuildEntry>> {
        let sql = "SELECT id FROM builds b WHERE id <= ? AND EXISTS (SELECT 1 FROM runs WHERE build_id = b.id)
                   ORDER BY id DESC LIMIT ?";
        self.lab.read(|db| {
            let ids = db.all(sql, (window.newest(), window.probe()), |row| row.get(0))?;
            window.by_id(ids).try_map(|id| {
                let newest = db.value("SELECT max(id) FROM runs WHERE build_id = ?", [id])?;
                let newest_run = runs::summary(db, RunId(newest))?;
                Ok(BuildEntry {
                    build: newest_run.build.clone(),
                    runs: db.value("SELECT count(*) FROM runs WHERE build_id = ?", [id])?,
                    newest_run,
                })
            })
        })
    }
}

fn outcomes(db: &Connection, run: u32, target_id: i64) -> Result<BTreeMap<Outcome, u32>> {
    let sql = &format!("SELECT v.outcome, count(*) FROM cases c CROSS JOIN verdicts v ON (v.run_id, v.case_id) = (?, c.id)
               WHERE c.target_id = ? AND v.verdict != {REMOVED} GROUP BY v.outcome");
    let counts = db.all(sql, (run, target_id), |row| {
        Ok((row.outcome(0)?, row.get(1)?))
    })?;
    Ok(counts.into_iter().collect())
}
