//! Splitting a run into parts of about equal duration, and handing a part out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use framelab_model::{Assignment, RunId, Shard, Target, Verdict};

use crate::cases::{CASE_COLUMNS, CaseRow};
use crate::judging::Bench;
use crate::outputs::Loader;
use crate::sql::Db;
use crate::{Error, Lab, Result, runs};

/// So many ancestors, and so many of the lab's newest runs, are asked how long a case takes.
const TIMED_RUNS: usize = 8;
const UNKNOWN_MILLIS: u64 = 1000;

/// How long each case took when it was last run.
fn durations(bench: &Bench<'_>, cases: &[CaseRow]) -> Result<Vec<Option<u64>>> {
    let sql = "SELECT id FROM runs WHERE id != ? AND kind != 'import' ORDER BY id DESC LIMIT ?";
    let newest = bench
        .db
        .all(sql, (bench.run.id.0, TIMED_RUNS as u32), |row| {
            row.get(0).map(RunId)
        })?;
    let sources: Vec<&RunId> = bench
        .ancestors
        .iter()
        .take(TIMED_RUNS)
        .chain(&newest)
        .collect();
    let of = |case: &CaseRow| {
        let sql = "SELECT millis FROM results WHERE run_id = ? AND case_id = ? AND millis > 0";
        let mut found = sources.iter().filter_map(|run| {
            bench
                .db
                .first(sql, (run.0, case.id), |row| row.get::<_, u32>(0))
                .transpose()
        });
        Ok(found.next().transpose()?.map(u64::from))
    };
    cases.iter().map(of).collect()
}

/// The shard of each case, from 1.
pub(crate) fn split(bench: &Bench<'_>, cases: &[CaseRow]) -> Result<Vec<u32>> {
    if bench.run.shards == 1 {
        return Ok(vec![1; cases.len()]);
    }
    Ok(balance(&durations(bench, cases)?, bench.run.shards))
}

/// Gives each case, longest first, to the shard that has least to do.
fn balance(durations: &[Option<u64>], shards: u32) -> Vec<u32> {
    let known = durations.iter().flatten();
    let usual = known
        .clone()
        .sum::<u64>()
        .checked_div(known.count() as u64)
        .unwrap_or(UNKNOWN_MILLIS);
    let mut order: Vec<_> = durations
        .iter()
        .map(|millis| Reverse(millis.unwrap_or(usual)))
        .zip(0..)
        .collect();
    order.sort_unstable();
    let mut loads: BinaryHeap<_> = (1..=shards).map(|shard| Reverse((0, shard))).collect();
    let mut assigned = vec![1; durations.len()];
    for (Reverse(millis), index) in order {
        if let Some(mut lightest) = loads.peek_mut() {
            lightest.0.0 += millis;
            assigned[index] = lightest.0.1;
        }
    }
    assigned
}

impl Lab {
    /// The cases that no engine has run yet, with their baselines as they stand now: those of one
    /// shard, or of the whole run.
    pub fn shard(&self, run: RunId, number: Option<u32>) -> Result<Shard> {
        self.read(|db| {
            let bench = Bench::new(self, db, run)?;
            if let Some(number) = number.filter(|number| !(1..=bench.run.shards).contains(number)) {
                return Err(Error::NotFound(format!("run {run} has shards 1 to {}, and no shard {number}", bench.run.shards)));
            }
            let sql = format!(
                "SELECT {CASE_COLUMNS} FROM verdicts v JOIN cases c ON c.id = v.case_id JOIN targets t ON t.id = c.target_id
                 WHERE v.run_id = ?1 AND v.verdict = ?2 AND (?3 IS NULL OR v.shard = ?3)"
            );
            let open = db.all(&sql, (run.0, Verdict::NotRun.code(), number), CaseRow::read)?;
            let mut targets: BTreeMap<i64, Target> = BTreeMap::new();
            let mut cases = Vec::with_capacity(open.len());
            for (case, millis) in open.iter().zip(durations(&bench, &open)?) {
                let spec = bench.spec(case)?;
                let target = targets.entry(case.target_id).or_insert_with(|| Target { cases: Vec::new(), ..spec.target.clone() });
                target.cases.extend(spec.case(&case.key.case).cloned());
                let baseline = bench.baseline(&mut Loader::default(), case)?;
                let played = baseline.as_ref().map(|baseline| baseline.frames_output());
                cases.push(Assignment {
                    key: case.key.clone(),
                    threshold: bench.threshold(case)?,
                    frames: played.map(|output| output.frames.clone()).unwrap_or_default(),
                    traces: played.map(|output| output.traces.clone()).unwrap_or_default(),
                    millis,
                });
            }
            cases.sort_by_key(|case| Reverse(case.millis.unwrap_or(u64::MAX)));
            Ok(Shard { run, build: runs::summary(db, run)?.build, targets: targets.into_values().collect(), cases })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::balance;

    #[test]
    fn one_long_case_gets_a_shard_to_itself() {
        let durations = [10, 10, 40, 10, 10].map(Some);
        assert_eq!(balance(&durations, 2), [2, 2, 1, 2, 2]);
    }

    #[test]
    fn cases_never_timed_are_dealt_out_evenly() {
        assert_eq!(balance(&[None; 5], 3), [1, 2, 3, 1, 2]);
    }
}
