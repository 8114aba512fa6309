//! A target's cases by runs, with quiet runs folded.

use std::collections::HashSet;

use framelab_model::{Decision, Outcome, RunId, RunSummary, Verdict};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::Browser;
use super::{Paged, Window, holds, order};
use crate::cases::{self, CaseRow};
use crate::sql::codes::SAME;
use crate::sql::{Columns, Db};
use crate::{Result, runs};

/// The most runs that one grid spans.
const MAX_RUNS: u32 = 100;
/// The most of them that have a column to themselves.
const MAX_COLUMNS: usize = 16;

/// Which part of the history is wanted.
#[derive(Debug, Clone, Default)]
pub struct GridQuery {
    /// Without one, the target with the newest run.
    pub target: Option<String>,
    /// Without one, that of the target's newest run.
    pub series: Option<String>,
    /// The newest run to show.
    pub from: Option<RunId>,
    /// Text in the cases' names.
    pub name: Option<String>,
    /// Whether runs off the main branch are shown too.
    pub branches: bool,
}

/// Cases by runs.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Grid {
    pub target: String,
    pub series: String,
    /// The newest commit first.
    pub columns: Vec<Column>,
    /// Cases with a verdict other than `same` come first.
    #[schema(inline)]
    pub rows: Paged<GridRow>,
    /// Send this as `from` for the runs before these.
    pub older: Option<RunId>,
}

/// One run, or several in a row in which every case of the target was `same`.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Column {
    /// The newest of them.
    pub run: RunSummary,
    pub oldest: RunId,
    pub runs: u32,
    pub quiet: bool,
}

/// A case's line of the grid.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct GridRow {
    pub case: String,
    pub name: String,
    /// One for each column, from its newest run; null where that run did not have the case.
    pub cells: Vec<Option<Cell>>,
}

/// A case in a run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Cell {
    pub verdict: Verdict,
    pub outcome: Outcome,
    /// Only news has one.
    pub decision: Option<Decision>,
}

impl Browser<'_> {
    /// None if the lab has no target at all.
    pub fn grid(&self, query: &GridQuery, rows: Window) -> Result<Option<Grid>> {
        self.lab.read(|db| {
            let newest = "SELECT t.name FROM run_targets rt JOIN targets t ON t.id = rt.target_id
                          WHERE rt.run_id = (SELECT max(run_id) FROM run_targets) ORDER BY t.name";
            let target = match &query.target {
                Some(target) => Some(target.clone()),
                None => db.first(newest, [], |row| row.get(0))?,
            };
            target
                .map(|target| grid(db, target, query, rows))
                .transpose()
        })
    }
}

fn grid(db: &Connection, target: String, query: &GridQuery, rows: Window) -> Result<Grid> {
    let target_id = cases::target_id(db, &target)?;
    let runs =
        "run_targets rt INDEXED BY run_targets_by_target CROSS JOIN runs r ON r.id = rt.run_id";
    let is_wanted = "rt.target_id = ?1 AND r.kind IN ('regular', 'import')";
    let sql = format!("SELECT r.series FROM {runs} WHERE {is_wanted} ORDER BY rt.run_id DESC");
    let series = match &query.series {
        Some(series) => series.clone(),
        None => db
            .first(&sql, [target_id], |row| row.get(0))?
            .unwrap_or_default(),
    };
    let sql = format!(
        "SELECT {} FROM {} {} WHERE {is_wanted} AND r.series = ?2 AND (?3 OR NOT r.off_main)",
        order::COLUMNS,
        runs,
        order::JOINS
    );
    let ids = order::newest_first(db, &sql, (target_id, &series, query.branches))?;
    let mut ids = order::from(ids, query.from.map(|run| run.0));
    ids.truncate(MAX_RUNS as usize + 1);

    let mut cases = CaseRow::of_target(db, target_id)?;
    if let Some(text) = &query.name {
        cases.retain(|case| holds(&case.display, text) || holds(&case.key.case, text));
    }
    let events = events(db, &cases, &ids)?;
    let eventful_runs: HashSet<u32> = events.iter().map(|&(run, _)| run).collect();
    let (columns, older) = fold(db, &ids, &eventful_runs)?;

    let shown: HashSet<u32> = columns.iter().map(|column| column.run.run.0).collect();
    let events = events.iter().filter(|(run, _)| shown.contains(run));
    let eventful_cases: HashSet<i64> = events.map(|&(_, case)| case).collect();
    cases.sort_by_cached_key(|case| {
        (
            !eventful_cases.contains(&case.id),
            case.display.to_lowercase(),
        )
    });
    let rows = rows
        .of(cases.into_iter())
        .try_map(|case| row(db, case, &columns))?;
    Ok(Grid {
        target,
        series,
        columns,
        rows,
        older,
    })
}

/// The run and case of each verdict other than `same`, from the oldest of `runs` to the newest.
fn events(db: &Connection, cases: &[CaseRow], runs: &[u32]) -> Result<Vec<(u32, i64)>> {
    let sql = &format!(
        "SELECT v.run_id, v.case_id FROM json_each(?) wanted
               CROSS JOIN verdicts v INDEXED BY verdicts_eventful ON v.case_id = wanted.value
               WHERE v.verdict != {SAME} AND v.run_id BETWEEN ? AND ?"
    );
    let ids: Vec<i64> = cases.iter().map(|case| case.id).collect();
    let params = (crate::sql::json(&ids), runs.iter().min(), runs.iter().max());
    db.all(sql, params, |row| row.try_into())
}

/// The columns for some runs, and the first run that did not fit.
fn fold(
    db: &Connection,
    ids: &[u32],
    eventful: &HashSet<u32>,
) -> Result<(Vec<Column>, Option<RunId>)> {
    let mut columns: Vec<Column> = Vec::new();
    for (place, &id) in (0..).zip(ids) {
        let (oldest, quiet) = (RunId(id), !eventful.contains(&id));
        let is_full = columns.iter().filter(|column| !column.quiet).count() == MAX_COLUMNS;
        if place == MAX_RUNS || is_full {
            return Ok((columns, Some(oldest)));
        }
        match columns.last_mut() {
            Some(last) if last.quiet && quiet => (last.oldest, last.runs) = (oldest, last.runs + 1),
            _ => columns.push(Column {
                run: runs::summary(db, oldest)?,
                oldest,
                runs: 1,
                quiet,
            }),
        }
    }
    Ok((columns, None))
}

fn row(db: &Connection, case: CaseRow, columns: &[Column]) -> Result<GridRow> {
    let sql = "SELECT v.verdict, v.outcome, coalesce(c.news, 0), c.decision
               FROM verdicts v LEFT JOIN changes c ON c.id = v.change_id WHERE (v.run_id, v.case_id) = (?, ?)";
    let read = |row: &rusqlite::Row<'_>| {
        Ok(Cell {
            verdict: row.verdict(0)?,
            outcome: row.outcome(1)?,
            decision: row.get::<_, bool>(2)?.then(|| row.word(3)).transpose()?,
        })
    };
    let cell = |column: &Column| db.first(sql, (column.run.run.0, case.id), read);
    Ok(GridRow {
        cells: columns.iter().map(cell).collect::<Result<_>>()?,
        case: case.key.case,
        name: case.display,
    })
}
