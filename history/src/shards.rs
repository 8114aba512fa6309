//! Handing a part of a run out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use framelab_model::{
    Assignment, CaseKey, CompactShard, Digest, Frame, RunId, Shard, Target, Verdict,
};

use crate::cases::{CASE_COLUMNS, CaseRow};
use crate::context::RunContext;
use crate::past::Kept;
use crate::splitting::last_plays;
use crate::sql::{Columns, Db};
use crate::{Error, Lab, Result, runs, tracks};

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
    for (case, last) in open.iter().zip(last_plays(context, &open)?) {
        let spec = context.spec(case)?;
        let target = targets.entry(case.target_id).or_insert_with(|| Target {
            cases: Vec::new(),
            ..spec.target.clone()
        });
        // A worker goes by the names of the run's own list.
        let own = spec.case(db, case)?;
        let key = CaseKey::new(&target.id, own.map_or(&case.key.case, |it| &it.name));
        target.cases.extend(own.cloned());
        let kept = Kept::of(context, case.id)?;
        let kept = if form != Form::Full {
            kept
        } else {
            kept.with_frames(db)?
        };
        let assignment = Assignment {
            key,
            threshold: context.threshold(case)?,
            frames: kept.frames,
            traces: kept.traces,
            millis: last.millis,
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
