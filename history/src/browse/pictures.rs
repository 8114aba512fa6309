//! The history of one case: the pictures that it has shown, and the runs in which it was not `same`.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use framelab_model::{CaseKey, CaseReport, Digest, Output, RunId, RunSummary};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::Browser;
use super::runs::summary_if_kept;
use super::{Paged, Window, order};
use crate::cases::CaseRow;
use crate::outputs::Loader;
use crate::sql::codes::{NOT_RUN, REMOVED, SAME};
use crate::sql::{Columns, Db};
use crate::{Result, reports, runs};

/// So many of the runs that came out of order are searched for a picture.
const MAX_LATE: u32 = 50;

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

/// The runs `r` that gave a case a verdict `v` other than `same` and `not_run`.
fn eventful() -> String {
    format!(
        "verdicts v INDEXED BY verdicts_eventful CROSS JOIN runs r ON r.id = v.run_id {}
         WHERE v.case_id = ? AND v.verdict != {SAME} AND v.verdict != {NOT_RUN}",
        order::JOINS
    )
}

/// What a case showed in the runs that came after those of later commits.
fn late_outputs(db: &Connection, case_id: i64) -> Result<Vec<(RunId, Arc<Output>)>> {
    // The index has the verdict and not the output, and a case's rows lie all over the table.
    let sql = format!(
        "SELECT {}, v.output_id FROM {} AND place < r.id AND v.verdict != {REMOVED} ORDER BY r.id DESC LIMIT {MAX_LATE}",
        order::COLUMNS,
        eventful()
    );
    let rows = db.all(&sql, [case_id], |row| Ok((RunId(row.get(0)?), row.get(3)?)))?;
    let mut loader = Loader::default();
    rows.into_iter()
        .filter_map(|(run, output): (RunId, Option<i64>)| Some((run, output?)))
        .map(|(run, output)| Ok((run, loader.load(db, output)?)))
        .collect()
}

/// Gives each picture to the earliest commit that showed it, and puts the newest commit first.
fn by_commit(
    db: &Connection,
    mut pictures: Vec<Appearance>,
    late: &[(RunId, Arc<Output>)],
) -> Result<Vec<Appearance>> {
    let runs: HashSet<_> = pictures
        .iter()
        .map(|it| it.first_run)
        .chain(late.iter().map(|it| it.0))
        .collect();
    let sql = format!(
        "SELECT {} FROM json_each(?) wanted CROSS JOIN runs r ON r.id = wanted.value {}",
        order::COLUMNS,
        order::JOINS
    );
    let ages: HashMap<_, _> = order::newest_first(db, &sql, [crate::sql::json(&runs)])?
        .into_iter()
        .zip(0..)
        .collect();
    // One that has been removed is older than all.
    let age = |run: RunId| ages.get(&run.0).copied().unwrap_or(u32::MAX - run.0);
    for (run, output) in late {
        let frames: HashMap<_, _> = output
            .frames
            .iter()
            .rev()
            .map(|it| (it.kept, &it.name))
            .collect();
        for picture in pictures
            .iter_mut()
            .filter(|it| age(it.first_run) < age(*run))
        {
            if let Some(&frame) = frames.get(&picture.picture) {
                (picture.first_run, picture.frame) = (*run, frame.clone());
            }
        }
    }
    pictures.sort_by_key(|it| age(it.first_run));
    Ok(pictures)
}

impl Browser<'_> {
    /// Every picture that a case has shown, under the first commit that showed it, the newest first.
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
            let case = CaseRow::by_key(db, key)?.id;
            let late = late_outputs(db, case)?;
            let mut page = match late.is_empty() {
                true => {
                    window.by_offset(db.all(sql, (case, window.probe(), window.offset()), read)?)
                }
                false => {
                    window.of(by_commit(db, db.all(sql, (case, -1, 0), read)?, &late)?.into_iter())
                }
            };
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
        let sql = format!("SELECT {} FROM {}", order::COLUMNS, eventful());
        self.lab.read(|db| {
            let case = CaseRow::by_key(db, key)?;
            let ids = order::from(order::newest_first(db, &sql, [case.id])?, window.cursor);
            window.by_id(ids).try_map(|id| {
                Ok(Event {
                    run: runs::summary(db, RunId(id))?,
                    report: reports::case_report(db, RunId(id), &case)?,
                })
            })
        })
    }
}
