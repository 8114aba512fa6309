//! Splitting a run into parts of about equal duration, and handing a part out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use framelab_model::{Assignment, CompactShard, Digest, Frame, RunId, Shard, Target, Verdict};

use crate::cases::{CASE_COLUMNS, CaseRow};
use crate::context::RunContext;
use crate::past::Kept;
use crate::sql::{Columns, Db};
use crate::{Error, Lab, Result, runs, tracks};

/// So many ancestors, and so many of the lab's newest runs, are asked how long a case takes.
const TIMED_RUNS: usize = 8;
const UNKNOWN_MILLIS: u64 = 1000;

/// How long each case took when it was last run.
fn durations(context: &RunContext<'_>, cases: &[CaseRow]) -> Result<Vec<Option<u64>>> {
    let sql = "SELECT id FROM runs WHERE id != ? AND kind != 'import' ORDER BY id DESC LIMIT ?";
    let newest = context
        .db
        .all(sql, (context.run.id.0, TIMED_RUNS as u32), |row| {
            row.get(0).map(RunId)
        })?;
    let sources: Vec<&RunId> = context
        .ancestors
        .iter()
        .take(TIMED_RUNS)
        .chain(&newest)
        .collect();
    let of = |case: &CaseRow| {
        let sql = "SELECT millis FROM results WHERE run_id = ? AND case_id = ? AND millis > 0";
        let mut found = sources.iter().filter_map(|run| {
            context
                .db
                .first(sql, (run.0, case.id), |row| row.get::<_, u32>(0))
                .transpose()
        });
        Ok(found.next().transpose()?.map(u64::from))
    };
    cases.iter().map(of).collect()
}

/// The shard of each case, from 1.
pub(crate) fn split(context: &RunContext<'_>, cases: &[CaseRow]) -> Result<Vec<u32>> {
    if context.run.shards == 1 {
        return Ok(vec![1; cases.len()]);
    }
    Ok(balance(&durations(context, cases)?, context.run.shards))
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

pub(crate) fn shard(lab: &Lab, run: RunId, number: Option<u32>) -> Result<Shard> {
    lab.read(|db| Ok(hand_out(&RunContext::new(lab, db, run)?, number, Form::Full)?.shard))
}

pub(crate) fn compact_shard(lab: &Lab, run: RunId, number: Option<u32>) -> Result<CompactShard> {
    lab.read(|db| hand_out(&RunContext::new(lab, db, run)?, number, Form::Compact))
}

pub(crate) fn whole_shard(lab: &Lab, run: RunId, number: Option<u32>) -> Result<CompactShard> {
    lab.read(|db| hand_out(&RunContext::new(lab, db, run)?, number, Form::Whole))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Full,
    Compact,
    /// Compact, and with the cases that have a result too.
    Whole,
}

pub(crate) fn pictures(lab: &Lab, run: RunId, track: Digest) -> Result<Vec<Frame>> {
    lab.read(|db| tracks::of_run(db, run, track))
}

fn hand_out(context: &RunContext<'_>, number: Option<u32>, form: Form) -> Result<CompactShard> {
    let (db, run, shards) = (context.db, context.run.id, context.run.shards);
    if context.run.is_trimmed && runs::summary(db, run)?.counts.missing > 0 {
        context.run.expect_whole()?;
    }
    if let Some(number) = number.filter(|number| !(1..=shards).contains(number)) {
        return Err(Error::NotFound(format!(
            "run {run} has shards 1 to {shards}, and no shard {number}"
        )));
    }
    let sql = format!(
        "SELECT {CASE_COLUMNS} FROM verdicts v JOIN cases c ON c.id = v.case_id JOIN targets t ON t.id = c.target_id
         WHERE v.run_id = ?1 AND (v.verdict = ?2) = ?4 AND (?3 IS NULL OR v.shard = ?3)"
    );
    let (verdict, is_wanted) = match form {
        Form::Whole => (Verdict::Removed, false),
        _ => (Verdict::NotRun, true),
    };
    let open = db.all(
        &sql,
        (run.0, verdict.code(), number, is_wanted),
        CaseRow::read,
    )?;
    let mut targets: BTreeMap<i64, Target> = BTreeMap::new();
    let mut cases = Vec::with_capacity(open.len());
    for (case, millis) in open.iter().zip(durations(context, &open)?) {
        let spec = context.spec(case)?;
        let target = targets.entry(case.target_id).or_insert_with(|| Target {
            cases: Vec::new(),
            ..spec.target.clone()
        });
        target.cases.extend(spec.case(&case.key.case).cloned());
        let kept = Kept::of(context, case.id)?;
        let kept = if form != Form::Full {
            kept
        } else {
            kept.with_frames(db)?
        };
        let assignment = Assignment {
            key: case.key.clone(),
            threshold: context.threshold(case)?,
            frames: kept.frames,
            traces: kept.traces,
            millis,
        };
        let sql = "SELECT digest FROM tracks WHERE id = ?";
        cases.push((
            assignment,
            db.first(sql, [kept.track], |row| row.digest(0))?,
        ));
    }
    cases.sort_by_key(|(case, _)| Reverse(case.millis.unwrap_or(u64::MAX)));
    let (cases, tracks) = cases.into_iter().unzip();
    let shard = Shard {
        run,
        build: runs::summary(db, run)?.build,
        targets: targets.into_values().collect(),
        cases,
    };
    Ok(CompactShard::new(shard, tracks))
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
