//! The cases of one run.

use std::collections::BTreeMap;

use framelab_model::{CaseKey, CaseReport, Decision, Outcome, RunId, Verdict};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::Browser;
use super::{Conditions, Paged, Window, glob_holding};
use crate::cases::CaseRow;
use crate::runs::RunRow;
use crate::sql::codes::{REMOVED, SAME};
use crate::sql::{Columns, Db};
use crate::{Result, reports};

/// Which cases of a run are wanted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseFilter {
    pub verdict: Option<Verdict>,
    pub outcome: Option<Outcome>,
    /// Only news has a decision.
    pub decision: Option<Decision>,
    pub target: Option<String>,
    /// A group's title.
    pub group: Option<String>,
    /// Text in the decoded or the stored name.
    pub name: Option<String>,
}

/// Where a case stands among those that a reviewer steps through.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
pub struct Neighbours {
    pub previous: Option<CaseKey>,
    pub next: Option<CaseKey>,
    /// Its place, from 1, and the length of the list; none for a case that is no news.
    #[schema(value_type = Option<Vec<usize>>)]
    pub place: Option<(usize, usize)>,
}

impl Neighbours {
    pub(super) fn in_list<T>(
        list: &[T],
        at: usize,
        key: impl Fn(&T) -> Result<CaseKey>,
    ) -> Result<Self> {
        Ok(Self {
            previous: list[..at].last().map(&key).transpose()?,
            next: list.get(at + 1).map(&key).transpose()?,
            place: Some((at + 1, list.len())),
        })
    }
}

pub(super) fn report_of(db: &Connection, run: RunId, case_id: i64) -> Result<CaseReport> {
    reports::case_report(db, run, &CaseRow::by_id(db, case_id)?)
}

impl CaseFilter {
    /// On a verdict `v` and its change `c`.
    fn conditions(&self, run: RunId) -> Conditions {
        let of_target = "v.case_id IN (SELECT id FROM cases WHERE target_id = (SELECT id FROM targets WHERE name = ?))";
        let named = "EXISTS (SELECT 1 FROM cases k, (SELECT ? AS pattern)
                     WHERE k.id = v.case_id AND (k.display GLOB pattern OR k.name != k.display AND k.name GLOB pattern))";
        Conditions::default()
            .and("v.run_id = ?", Some(run.0))
            .and("v.verdict = ?", self.verdict.map(Verdict::code))
            .and(
                &format!("v.verdict != {REMOVED} AND v.outcome = ?"),
                self.outcome.map(Outcome::code),
            )
            .and(
                "c.news AND c.decision = ?",
                self.decision.map(|it| it.as_str().to_owned()),
            )
            .and("c.news AND c.title = ?", self.group.clone())
            .and(of_target, self.target.clone())
            .and(named, self.name.as_deref().map(glob_holding))
    }
}

impl Browser<'_> {
    /// How many of a run's cases that pass a filter have each verdict.
    pub fn count_cases(&self, run: RunId, filter: &CaseFilter) -> Result<BTreeMap<Verdict, u64>> {
        let conditions = filter.conditions(run);
        let sql = format!(
            "SELECT v.verdict, count(*) FROM verdicts v LEFT JOIN changes c ON c.id = v.change_id WHERE {} GROUP BY v.verdict",
            conditions.sql()
        );
        let read =
            |row: &rusqlite::Row<'_>| Ok((row.verdict(0)?, u64::from(row.get::<_, u32>(1)?)));
        self.lab.read(|db| {
            Ok(db
                .all(&sql, conditions.params([]), read)?
                .into_iter()
                .collect())
        })
    }

    /// A run's cases: the worst first, and `same` last, in the order in which the lab met them.
    pub fn list_cases(
        &self,
        run: RunId,
        filter: &CaseFilter,
        window: Window,
    ) -> Result<Paged<CaseReport>> {
        let conditions = filter.conditions(run);
        let sql = format!(
            "SELECT v.case_id FROM verdicts v LEFT JOIN changes c ON c.id = v.change_id WHERE {}
             ORDER BY c.severity DESC, v.verdict = {SAME}, v.verdict, v.case_id LIMIT ? OFFSET ?",
            conditions.sql()
        );
        self.lab.read(|db| {
            RunRow::by_id(db, run)?;
            let params = conditions.params([window.probe(), window.offset()]);
            let ids = db.all(&sql, params, |row| row.get(0))?;
            window.by_offset(ids).try_map(|id| report_of(db, run, id))
        })
    }

    /// For news, the changes on either side, group by group as the run's page has them; for any
    /// other case, the cases on either side.
    pub fn neighbours(&self, run: RunId, key: &CaseKey) -> Result<Neighbours> {
        self.lab.read(|db| {
            let case = CaseRow::by_key(db, key)?;
            let key_of = |&id: &i64| Ok(CaseRow::by_id(db, id)?.key);
            let sql = "SELECT v.case_id FROM verdicts v INDEXED BY verdicts_with_change JOIN changes c ON c.id = v.change_id
                       WHERE v.run_id = ? AND v.change_id IS NOT NULL AND c.news
                       ORDER BY max(c.severity) OVER (PARTITION BY c.title) DESC, c.title, c.severity DESC, c.case_id";
            let news: Vec<i64> = db.all(sql, [run.0], |row| row.get(0))?;
            if let Some(at) = news.iter().position(|&id| id == case.id) {
                return Neighbours::in_list(&news, at, key_of);
            }
            let nearest = |sql: &str| {
                let id: Option<i64> = db.value(sql, (run.0, case.id))?;
                id.as_ref().map(key_of).transpose()
            };
            Ok(Neighbours {
                previous: nearest("SELECT max(case_id) FROM verdicts WHERE run_id = ? AND case_id < ?")?,
                next: nearest("SELECT min(case_id) FROM verdicts WHERE run_id = ? AND case_id > ?")?,
                place: None,
            })
        })
    }
}
