//! Like changes, in a run and in the inbox.

use framelab_model::{CaseReport, Decision, Digest, RunId, Verdict};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::Browser;
use super::cases::report_of;
use super::{Conditions, Paged, Window};
use crate::Result;
use crate::runs::RunRow;
use crate::sql::{Columns, Db};

/// How many of a group's cases come with it.
pub(super) const SAMPLES: u32 = 4;

/// Changes of one run that share a title, and can be decided together.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Group {
    pub run: RunId,
    pub title: String,
    pub verdict: Verdict,
    /// That of its worst change.
    pub severity: u32,
    pub undecided: u32,
    pub approved: u32,
    pub rejected: u32,
    /// Its worst few cases.
    pub samples: Vec<CaseReport>,
}

/// How many changes the inbox lists.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct InboxCounts {
    pub undecided: u32,
    /// Open regressions.
    pub rejected: u32,
}

/// Some changes of a run.
#[derive(Debug, Clone)]
pub struct ChangeSelection {
    pub run: RunId,
    pub group: Option<String>,
    /// The decision that they have now.
    pub current: Decision,
    /// Only those that the inbox lists under this run.
    pub listed: bool,
}

const NEWS_OF_RUN: &str = "verdicts v INDEXED BY verdicts_with_change
    JOIN changes c ON c.id = v.change_id AND v.change_id IS NOT NULL AND c.news";

/// Completes a group from a query for the `case_id` of its members, worst first.
fn with_samples(
    db: &Connection,
    mut group: Group,
    sql: &str,
    params: impl rusqlite::Params,
) -> Result<Group> {
    for case_id in db.all(sql, params, |row| row.get(0))? {
        group.samples.push(report_of(db, group.run, case_id)?);
    }
    Ok(group)
}

fn read_group(row: &rusqlite::Row<'_>) -> rusqlite::Result<Group> {
    Ok(Group {
        run: RunId(row.get(0)?),
        title: row.get(1)?,
        verdict: row.verdict(2)?,
        severity: row.get(3)?,
        undecided: row.get(4)?,
        approved: row.get(5)?,
        rejected: row.get(6)?,
        samples: Vec::new(),
    })
}

/// What [`read_group`] takes after the run. SQLite gives the verdict of the row with the maximum.
const GROUP_COLUMNS: &str = "c.title, c.verdict, max(c.severity) AS worst,
    sum(c.decision = 'undecided'), sum(c.decision = 'approved'), sum(c.decision = 'rejected')";

impl Browser<'_> {
    /// A run's news in groups, the worst first; or just the group with a given title.
    pub fn groups(&self, run: RunId, title: Option<&str>, window: Window) -> Result<Paged<Group>> {
        let groups = format!(
            "SELECT v.run_id, {GROUP_COLUMNS} FROM {NEWS_OF_RUN} WHERE v.run_id = ?1 AND coalesce(?2, c.title) = c.title
             GROUP BY c.title ORDER BY worst DESC, c.title LIMIT ?3 OFFSET ?4"
        );
        // One pass for all samples: a query for each group would read the run's news each time.
        let samples = format!(
            "SELECT title, case_id FROM (
                 SELECT c.title, c.case_id, row_number() OVER (PARTITION BY c.title ORDER BY c.severity DESC, c.case_id) AS place
                 FROM {NEWS_OF_RUN} WHERE v.run_id = ? AND c.title IN (SELECT value FROM json_each(?)))
             WHERE place <= {SAMPLES} ORDER BY place"
        );
        self.lab.read(|db| {
            RunRow::by_id(db, run)?;
            let params = (run.0, title, window.probe(), window.offset());
            let mut page = window.by_offset(db.all(&groups, params, read_group)?);
            let titles: Vec<_> = page.items.iter().map(|group| &group.title).collect();
            let params = (run.0, crate::sql::json(&titles));
            for (title, case_id) in
                db.all(&samples, params, |row| <(String, i64)>::try_from(row))?
            {
                if let Some(group) = page.items.iter_mut().find(|group| group.title == title) {
                    group.samples.push(report_of(db, run, case_id)?);
                }
            }
            Ok(page)
        })
    }

    /// The inbox's groups of undecided changes, or of open regressions, the worst first.
    pub fn inbox(&self, decision: Decision, window: Window) -> Result<Paged<Group>> {
        // A group stands where its worst change does, so the walk ends once the page is full.
        let leaders = "SELECT c.listed_run, c.title FROM changes c INDEXED BY changes_listed
                       WHERE c.listed_run IS NOT NULL AND c.decision = ?1 AND c.id = (
                           SELECT id FROM changes INDEXED BY changes_grouped
                           WHERE listed_run = c.listed_run AND title = c.title AND decision = ?1
                           ORDER BY severity DESC, id DESC LIMIT 1)
                       ORDER BY c.severity DESC, c.id DESC LIMIT ?2 OFFSET ?3";
        let members = "changes c INDEXED BY changes_grouped WHERE c.listed_run = ? AND c.title = ? AND c.decision = ?";
        let totals =
            format!("SELECT c.listed_run, {GROUP_COLUMNS} FROM {members} GROUP BY c.title");
        let samples = format!(
            "SELECT c.case_id FROM {members} ORDER BY c.severity DESC, c.case_id LIMIT {SAMPLES}"
        );
        let decision = decision.as_str();
        self.lab.read(|db| {
            let params = (decision, window.probe(), window.offset());
            let leaders = db.all(leaders, params, |row| <(u32, String)>::try_from(row))?;
            window.by_offset(leaders).try_map(|(run, title)| {
                let params = (run, &title, decision);
                let group = db.prepare_cached(&totals)?.query_row(params, read_group)?;
                with_samples(db, group, &samples, params)
            })
        })
    }

    pub fn inbox_counts(&self) -> Result<InboxCounts> {
        let sql = "SELECT coalesce(sum(changes), 0) FROM inbox_counts WHERE decision = ?";
        self.lab.read(|db| {
            Ok(InboxCounts {
                undecided: db.value(sql, [Decision::Undecided.as_str()])?,
                rejected: db.value(sql, [Decision::Rejected.as_str()])?,
            })
        })
    }

    /// The ids of some changes, as [`Lab::review`](crate::Lab::review) takes them.
    pub fn select_changes(&self, selection: &ChangeSelection) -> Result<Vec<Digest>> {
        let run = selection.run;
        let conditions = Conditions::default()
            .and("v.run_id = ?", Some(run.0))
            .and("c.title = ?", selection.group.clone())
            .and(
                "c.decision = ?",
                Some(selection.current.as_str().to_owned()),
            )
            .and("c.listed_run = ?", selection.listed.then_some(run.0));
        let sql = format!(
            "SELECT c.digest FROM {NEWS_OF_RUN} WHERE {}",
            conditions.sql()
        );
        self.lab.read(|db| {
            RunRow::by_id(db, run)?;
            db.all(&sql, conditions.params([]), |row| row.digest(0))
        })
    }
}
