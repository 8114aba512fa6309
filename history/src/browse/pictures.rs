//! The history of one case: the pictures that it has shown, and the runs in which it was not `same`.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use framelab_model::{CaseKey, CaseReport, Digest, Output, RunId, RunSummary};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::Browser;
use super::runs::summary_if_kept;
use super::{Paged, Window};
use crate::cases::CaseRow;
use crate::sql::codes::{NOT_RUN, SAME};
use crate::sql::{Columns, Db};
use crate::{Result, reports, runs};

/// A picture of a case, and where it first appeared.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Appearance {
    pub picture: Digest,
    /// The first frame that showed it.
    pub frame: String,
    pub first_run: RunId,
    /// Null if that run has been removed.
    pub summary: Option<RunSummary>,
}

/// A run in which a case was not `same`.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Event {
    pub run: RunSummary,
    pub report: CaseReport,
}

/// Notes the pictures of an output that a case has not had before.
pub(crate) fn index_pictures(
    db: &Connection,
    case_id: i64,
    run: RunId,
    output: &Output,
) -> Result<()> {
    let sql = "INSERT INTO case_pictures (case_id, picture, first_run, frame, place) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT DO UPDATE SET (first_run, frame, place) = (?3, ?4, ?5) WHERE ?3 < first_run";
    let mut seen = HashSet::new();
    for (frame, place) in output.frames.iter().zip(0u32..) {
        if seen.insert(frame.kept) {
            db.run(
                sql,
                (case_id, frame.kept.as_bytes(), run.0, &frame.name, place),
            )?;
        }
    }
    Ok(())
}

impl Browser<'_> {
    /// Every picture that a case has shown, the newest first.
    pub fn case_pictures(&self, key: &CaseKey, window: Window) -> Result<Paged<Appearance>> {
        let sql = "SELECT picture, frame, first_run FROM case_pictures WHERE case_id = ?
                   ORDER BY first_run DESC, place, picture LIMIT ? OFFSET ?";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(Appearance {
                picture: row.digest(0)?,
                frame: row.get(1)?,
                first_run: RunId(row.get(2)?),
                summary: None,
            })
        };
        self.lab.read(|db| {
            let params = (
                CaseRow::by_key(db, key)?.id,
                window.probe(),
                window.offset(),
            );
            let mut page = window.by_offset(db.all(sql, params, read)?);
            let mut summaries = HashMap::new();
            for appearance in &mut page.items {
                let run = appearance.first_run;
                if let Entry::Vacant(place) = summaries.entry(run) {
                    place.insert(summary_if_kept(db, run)?);
                }
                appearance.summary = summaries[&run].clone();
            }
            Ok(page)
        })
    }

    /// The runs that gave a case a verdict other than `same` and `not_run`, the newest first.
    pub fn case_events(&self, key: &CaseKey, window: Window) -> Result<Paged<Event>> {
        let sql = &format!("SELECT run_id FROM verdicts INDEXED BY verdicts_eventful
                   WHERE case_id = ? AND verdict != {SAME} AND verdict != {NOT_RUN} AND run_id <= ? ORDER BY run_id DESC LIMIT ?");
        self.lab.read(|db| {
            let case = CaseRow::by_key(db, key)?;
            let ids = db.all(sql, (case.id, window.newest(), window.probe()), |row| {
                row.get(0)
            })?;
            window.by_id(ids).try_map(|id| {
                Ok(Event {
                    run: runs::summary(db, RunId(id))?,
                    report: reports::case_report(db, RunId(id), &case)?,
                })
            })
        })
    }
}
