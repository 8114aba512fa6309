//! One run against another, as a list that is light enough to keep and to page through.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;

use framelab_model::{CaseKey, CaseReport, Counts, Decision, Digest, Outcome, RunId, Verdict};

use super::Browser;
use super::groups::SAMPLES;
use super::{CaseFilter, Group, Neighbours, Paged, Window, holds};
use crate::cases::{CASE_COLUMNS, CaseRow};
use crate::compare::compare_case;
use crate::context::RunContext;
use crate::runs::RunRow;
use crate::sql::codes::{FLAKY, NO_OUTCOME, NOT_RUN};
use crate::sql::{Columns, Db};
use crate::{Lab, Result};

/// Cases that are judged in one transaction. A long one would keep the write-ahead log from
/// being emptied.
const BATCH: usize = 8;

/// Changes whenever a comparison of two runs could come out otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp([i64; 4]);

/// The verdicts of one run against another, the worst first.
#[derive(Debug)]
pub struct Compared {
    old: RunId,
    new: RunId,
    pub counts: Counts,
    /// The [lab's](Lab::review_mark), from before its decisions were read.
    pub review_mark: u32,
    entries: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    case: CaseRow,
    verdict: Verdict,
    outcome: Outcome,
    severity: u32,
    /// The group and decision of news.
    news: Option<(String, Decision)>,
    /// None unless some run made this change in one step.
    change: Option<Digest>,
}

impl Entry {
    fn passes(&self, filter: &CaseFilter) -> bool {
        let (key, news) = (&self.case.key, self.news.as_ref());
        let is_planned = self.verdict != Verdict::Removed;
        filter.verdict.is_none_or(|verdict| verdict == self.verdict)
            && filter
                .outcome
                .is_none_or(|it| is_planned && it == self.outcome)
            && filter
                .decision
                .is_none_or(|it| news.is_some_and(|news| news.1 == it))
            && filter
                .group
                .as_ref()
                .is_none_or(|it| news.is_some_and(|news| news.0 == *it))
            && filter.target.as_ref().is_none_or(|it| *it == key.target)
            && filter
                .name
                .as_ref()
                .is_none_or(|it| holds(&self.case.display, it) || holds(&key.case, it))
    }
}

impl Compared {
    /// Some of its cases in full.
    pub fn cases(
        &self,
        lab: &Lab,
        filter: &CaseFilter,
        window: Window,
    ) -> Result<Paged<CaseReport>> {
        let wanted = window.of(self.entries.iter().filter(|entry| entry.passes(filter)));
        wanted.try_map(|entry| lab.compare_case(self.old, self.new, &entry.case.key))
    }

    /// How many of its cases that pass a filter have each verdict.
    pub fn count_cases(&self, filter: &CaseFilter) -> BTreeMap<Verdict, u64> {
        let mut counts = BTreeMap::new();
        for entry in self.entries.iter().filter(|entry| entry.passes(filter)) {
            *counts.entry(entry.verdict).or_default() += 1;
        }
        counts
    }

    /// Its news in groups, the worst first; or just the group with a given title.
    pub fn groups(&self, lab: &Lab, title: Option<&str>, window: Window) -> Result<Paged<Group>> {
        let (mut groups, mut places) = (Vec::<(&str, Vec<&Entry>)>::new(), HashMap::new());
        for entry in &self.entries {
            if let Some((own, _)) = entry
                .news
                .as_ref()
                .filter(|it| title.is_none_or(|title| title == it.0))
            {
                let place = *places.entry(own).or_insert(groups.len());
                groups.extend((place == groups.len()).then(|| (&**own, Vec::new())));
                groups[place].1.push(entry);
            }
        }
        window.of(groups.into_iter()).try_map(|(title, members)| {
            let count = |decision| {
                members
                    .iter()
                    .filter(|it| it.news.as_ref().is_some_and(|it| it.1 == decision))
                    .count() as u32
            };
            let samples = members
                .iter()
                .take(SAMPLES as usize)
                .map(|it| lab.compare_case(self.old, self.new, &it.case.key));
            Ok(Group {
                run: self.new,
                title: title.to_owned(),
                verdict: members[0].verdict,
                severity: members[0].severity,
                undecided: count(Decision::Undecided),
                approved: count(Decision::Approved),
                rejected: count(Decision::Rejected),
                samples: samples.collect::<Result<_>>()?,
            })
        })
    }

    /// Those changes of a group that can be reviewed, since some run made them in one step.
    pub fn changes(&self, title: &str, decision: Decision) -> Vec<Digest> {
        let is_wanted = |entry: &&Entry| {
            entry
                .news
                .as_ref()
                .is_some_and(|it| it.0 == title && it.1 == decision)
        };
        self.entries
            .iter()
            .filter(is_wanted)
            .filter_map(|it| it.change)
            .collect()
    }

    pub fn neighbours(&self, key: &CaseKey) -> Result<Neighbours> {
        match self.entries.iter().position(|entry| entry.case.key == *key) {
            Some(at) => Neighbours::in_list(&self.entries, at, |entry| Ok(entry.case.key.clone())),
            None => Ok(Neighbours::default()),
        }
    }
}

impl Browser<'_> {
    pub fn comparison_stamp(&self, old: RunId, new: RunId) -> Result<Stamp> {
        // A result that only said "not run" is replaced in place, so the count of those is needed too.
        let sql = &format!("SELECT (SELECT count(*) FROM results WHERE run_id IN (?1, ?2)),
                          (SELECT coalesce(sum(cases), 0) FROM run_counts WHERE run_id IN (?1, ?2) AND verdict = {NOT_RUN}),
                          (SELECT count(*) + count(removed) FROM masks),
                          (SELECT coalesce(max(id), 0) FROM reviews)");
        self.lab.read(|db| {
            RunRow::by_id(db, old)?;
            RunRow::by_id(db, new)?;
            let stamp = db.query_row(sql, (old.0, new.0), |row| {
                <(i64, i64, i64, i64)>::try_from(row)
            })?;
            Ok(Stamp(stamp.into()))
        })
    }

    /// Gives the verdicts of [`Lab::compare`]. It tells `progress` how many cases are done, out of
    /// how many, and gives up if that breaks.
    pub fn compare_lightly(
        &self,
        old: RunId,
        new: RunId,
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Result<Option<Compared>> {
        // A case with one attempt, and the old run's very output, is the same under any threshold.
        let sql = format!(
            "SELECT {CASE_COLUMNS}, coalesce(n.outcome, {NO_OUTCOME}),
                    coalesce(n.output_id = o.output_id AND n.verdict NOT IN ({NOT_RUN}, {FLAKY}) AND o.verdict NOT IN ({NOT_RUN}, {FLAKY}) AND NOT EXISTS (
                        SELECT 1 FROM results WHERE run_id = ?2 AND case_id = c.id AND attempt > 1), 0)
             FROM cases c JOIN targets t ON t.id = c.target_id
             LEFT JOIN verdicts o ON (o.run_id, o.case_id) = (?1, c.id)
             LEFT JOIN verdicts n ON (n.run_id, n.case_id) = (?2, c.id)
             WHERE o.run_id IS NOT NULL OR n.run_id IS NOT NULL"
        );
        let read = |row: &rusqlite::Row<'_>| {
            Ok((CaseRow::read(row)?, row.outcome(5)?, row.get::<_, bool>(6)?))
        };
        let review_mark = self.lab.review_mark()?;
        let cases = self.lab.read(|db| {
            RunRow::by_id(db, old)?.expect_whole()?;
            RunRow::by_id(db, new)?.expect_whole()?;
            db.all(&sql, (old.0, new.0), read)
        })?;
        let (mut counts, mut entries, mut to_judge) = (Counts::default(), Vec::new(), Vec::new());
        for (case, outcome, is_identical) in cases {
            if is_identical {
                let (verdict, severity, news) = (Verdict::Same, 0, None);
                counts.add_cases(verdict, outcome, false, 1);
                entries.push(Entry {
                    case,
                    verdict,
                    outcome,
                    severity,
                    news,
                    change: None,
                });
            } else {
                to_judge.push(case);
            }
        }
        for (number, batch) in to_judge.chunks(BATCH).enumerate() {
            if progress(number * BATCH, to_judge.len()).is_break() {
                return Ok(None);
            }
            self.lab.read(|db| {
                let context = RunContext::new(self.lab, db, new)?;
                for case in batch {
                    let Some(report) = compare_case(&context, old, case)? else {
                        continue;
                    };
                    let decision = report.decision();
                    counts.add_cases(
                        report.verdict,
                        report.outcome,
                        !report.exact && !report.news,
                        1,
                    );
                    counts.add_news(decision, report.news.into());
                    entries.push(Entry {
                        case: case.clone(),
                        verdict: report.verdict,
                        outcome: report.outcome,
                        severity: report.severity,
                        change: report.change,
                        news: report.group.map(|group| (group, decision)),
                    });
                }
                Ok(())
            })?;
        }
        entries.sort_by_key(|entry| (Reverse(entry.severity), entry.verdict, entry.case.id));
        Ok(Some(Compared {
            old,
            new,
            counts,
            review_mark,
            entries,
        }))
    }
}
