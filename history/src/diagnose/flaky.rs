//! The cases whose attempts disagree: how often, and where in the picture.

use std::collections::HashMap;

use framelab_judge::{Rules, noise, transition};
use framelab_model::{Comparison, Digest, Rect, RunId, Verdict};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::Diagnosis;
use crate::Result;
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::outputs::Loader;
use crate::runs::RunRow;
use crate::sql::codes::FLAKY;
use crate::sql::{Columns, Db};
use crate::verdicts::VerdictRow;

/// A rate is taken over at most so many runs.
const WINDOW: u32 = 40;
/// A mask is proposed from so many of the latest flaky results.
const SAMPLES: usize = 10;

/// A case that has been flaky.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct FlakyCase {
    pub target: String,
    pub case: String,
    /// Decoded for display.
    pub name: String,
    /// The latest run in which it was flaky.
    pub run: RunId,
    /// Its attempts in its series' latest runs, since it became flaky and until it changed for good.
    pub attempts: u32,
    /// Those of them that did not give the most common output.
    pub odd_attempts: u32,
    /// How many different outputs they gave.
    pub variants: u32,
    /// A picture of the latest odd result.
    pub picture: Option<Digest>,
    /// A mask that would cover the noise, where only pixels vary and they stay in one place.
    pub mask: Option<Rect>,
}

impl Diagnosis<'_> {
    /// Flaky cases, the latest first, and how many there are in all.
    pub fn flaky_cases(&self, skip: u32, most: u32) -> Result<(Vec<FlakyCase>, u32)> {
        self.lab.read(|db| {
            let sql = &format!("SELECT case_id, max(run_id) FROM verdicts INDEXED BY verdicts_flaky WHERE verdict = {FLAKY}
                       GROUP BY case_id ORDER BY 2 DESC, 1");
            let all = db.all(sql, [], |row| <(i64, u32)>::try_from(row))?;
            let page = all.iter().skip(skip as usize).take(most as usize);
            let cases = page.map(|&(case, run)| self.flaky_case(db, CaseRow::by_id(db, case)?, RunId(run)));
            Ok((cases.collect::<Result<_>>()?, all.len() as u32))
        })
    }

    fn flaky_case(&self, db: &Connection, case: CaseRow, latest: RunId) -> Result<FlakyCase> {
        let results = flaky_period(db, case.id, latest)?;
        let mut loader = Loader::default();
        let mut by_output: HashMap<Digest, u32> = HashMap::new();
        let mut comparisons: Vec<Comparison> = Vec::new();
        for (run, row) in &results {
            let sql =
                "SELECT output_id FROM results WHERE run_id = ? AND case_id = ? ORDER BY attempt";
            let outputs: Vec<i64> = db.all(sql, (run.0, case.id), |row| row.get(0))?;
            for &id in &outputs {
                *by_output
                    .entry(transition::signature(&*loader.load(db, id)?))
                    .or_default() += 1;
            }
            if row.verdict == Verdict::Flaky && comparisons.len() < SAMPLES {
                comparisons.extend(self.noise(db, &mut loader, &case, *run, row, &outputs)?);
            }
        }
        let attempts: u32 = by_output.values().sum();
        let picture = comparisons
            .iter()
            .flat_map(|comparison| &comparison.frame_changes)
            .find_map(|change| change.new);
        let size = |picture| self.lab.blobs().picture_size(picture).ok().flatten();
        Ok(FlakyCase {
            target: case.key.target,
            case: case.key.case,
            name: case.display,
            run: latest,
            attempts,
            odd_attempts: attempts - by_output.values().max().unwrap_or(&0),
            variants: by_output.len() as u32,
            mask: noise::extent(&comparisons).filter(|&mask| {
                picture
                    .and_then(size)
                    .is_some_and(|size| noise::is_one_place(mask, size))
            }),
            picture,
        })
    }

    /// How the variants of a flaky result differ from each other. Its stored comparison says so,
    /// unless the case also changed for good in that run: a mask must not cover such a change.
    fn noise(
        &self,
        db: &Connection,
        loader: &mut Loader,
        case: &CaseRow,
        run: RunId,
        row: &VerdictRow,
        outputs: &[i64],
    ) -> Result<Vec<Comparison>> {
        let before = row.baseline.map(|run| VerdictRow::get(db, run, case.id));
        let before = before.transpose()?.flatten().and_then(|row| row.output_id);
        match outputs {
            [first, others @ ..]
                if !others.is_empty() && !before.is_some_and(|id| outputs.contains(&id)) =>
            {
                let context = RunContext::new(self.lab, db, run)?;
                let (spec, threshold) = (context.spec(case)?, context.threshold(case)?);
                let rules = Rules {
                    threshold: &threshold,
                    traces: &spec.target.traces,
                    evidence: self.lab,
                };
                let first = loader.load(db, *first)?;
                let from_first = |&id| Ok(noise::between(&first, &*loader.load(db, id)?, rules));
                others.iter().map(from_first).collect()
            }
            _ => {
                let sql = "SELECT packed FROM comparisons WHERE id = ?";
                let stored = db.first(sql, [row.comparison_id], |row| row.unpack(0))?;
                Ok(vec![stored.unwrap_or_default()])
            }
        }
    }
}

/// A case's results around its latest flaky one, newest first: from the oldest flaky result that
/// no real change lies after, to the last result before the next real change.
fn flaky_period(db: &Connection, case_id: i64, latest: RunId) -> Result<Vec<(RunId, VerdictRow)>> {
    let series = RunRow::by_id(db, latest)?.series;
    let results = |condition: &str| {
        let sql = format!(
            "SELECT id FROM runs WHERE series = ?1 AND (is_baseline OR id = ?2) AND {condition} LIMIT ?3"
        );
        let mut found = Vec::new();
        for run in db.all(&sql, (&series, latest.0, WINDOW), |row| {
            row.get(0).map(RunId)
        })? {
            match VerdictRow::get(db, run, case_id)?.filter(|row| row.outcome.ran()) {
                Some(row) if matches!(row.verdict, Verdict::Same | Verdict::Flaky) => {
                    found.push((run, row))
                }
                Some(_) => break,
                None => {}
            }
        }
        Ok::<_, crate::Error>(found)
    };
    let mut until = results("id <= ?2 ORDER BY id DESC")?;
    until.truncate(
        until
            .iter()
            .rposition(|(_, row)| row.verdict == Verdict::Flaky)
            .map_or(0, |oldest| oldest + 1),
    );
    Ok(results("id > ?2 ORDER BY id")?
        .into_iter()
        .rev()
        .chain(until)
        .collect())
}
