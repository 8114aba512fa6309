//! The lab's targets and builds.

use std::collections::BTreeMap;

use framelab_model::{
    Blob, Build, Data, Driver, Outcome, RunId, RunSummary, Target, Threshold, Tree,
};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::Browser;
use super::{Paged, Window};
use crate::catalogue::EditionCheck;
use crate::sql::codes::REMOVED;
use crate::sql::{Columns, Db};
use crate::{Result, runs};

/// A target, as its newest regular or imported run had it.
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

/// The newest run of the target `t` that says how it stands.
const NEWEST_RUN: &str = "(SELECT run_id FROM run_targets INDEXED BY run_targets_by_target CROSS JOIN runs r ON r.id = run_id
    WHERE target_id = t.id AND r.kind IN ('regular', 'import') ORDER BY run_id DESC LIMIT 1)";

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
        let sql = format!(
            "SELECT t.id, rt.run_id, rt.spec_id, rt.filtered FROM targets t
             CROSS JOIN run_targets rt ON rt.run_id = {NEWEST_RUN} AND rt.target_id = t.id
             ORDER BY t.name LIMIT ? OFFSET ?"
        );
        self.lab.read(|db| {
            let params = (window.probe(), window.offset());
            let rows = db.all(&sql, params, |row| <(i64, u32, i64, bool)>::try_from(row))?;
            window
                .by_offset(rows)
                .try_map(|(target_id, run, spec_id, filtered)| {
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
