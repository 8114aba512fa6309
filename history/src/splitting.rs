//! Which shard each case is in, and which workers have a shard's games.

use std::collections::{BTreeMap, BTreeSet};

use framelab_judge::shards::{self, Load};
use framelab_model::{DataHome, Digest, RunId, ShardHolders, Verdict};

use crate::cases::{CASE_COLUMNS, CaseRow};
use crate::context::RunContext;
use crate::sql::Db;
use crate::{Lab, Result};

/// So many ancestors, and so many of the lab's newest runs, are asked how a case was last played.
const TIMED_RUNS: usize = 8;

/// How long a case took when it was last run, and where.
#[derive(Default)]
pub(crate) struct LastPlay {
    pub millis: Option<u64>,
    worker: Option<i64>,
}

pub(crate) fn last_plays(context: &RunContext<'_>, cases: &[CaseRow]) -> Result<Vec<LastPlay>> {
    let db = context.db;
    let sql = "SELECT id FROM runs WHERE id != ? AND kind != 'import' ORDER BY id DESC LIMIT ?";
    let newest = db.all(sql, (context.run.id.0, TIMED_RUNS as u32), |row| {
        row.get(0).map(RunId)
    })?;
    let sources: Vec<&RunId> = context
        .ancestors
        .iter()
        .take(TIMED_RUNS)
        .chain(&newest)
        .collect();
    let of = |case: &CaseRow| {
        let sql =
            "SELECT millis, worker_id FROM results WHERE run_id = ? AND case_id = ? AND millis > 0";
        let mut last = LastPlay::default();
        for run in &sources {
            let found: Option<(u32, Option<i64>)> =
                db.first(sql, (run.0, case.id), |row| row.try_into())?;
            if let Some((millis, worker)) = found {
                last.millis = last.millis.or(Some(millis.into()));
                last.worker = worker;
            }
            // A result that was reused has no worker.
            if last.worker.is_some() {
                break;
            }
        }
        Ok(last)
    };
    cases.iter().map(of).collect()
}

fn loads(context: &RunContext<'_>, cases: &[CaseRow]) -> Result<Vec<Load>> {
    let load = |(case, last): (&CaseRow, LastPlay)| {
        let spec = context.spec(case)?;
        let data = &spec.target.data;
        let mut load = Load::default();
        (load.millis, load.worker) = (last.millis, last.worker);
        load.game = data
            .digest
            .filter(|_| !matches!(data.home, DataHome::Build { .. }));
        load.stays_on_worker = matches!(data.home, DataHome::Worker { .. });
        Ok(load)
    };
    cases
        .iter()
        .zip(last_plays(context, cases)?)
        .map(load)
        .collect()
}

/// The shard of each case, from 1.
pub(crate) fn split(context: &RunContext<'_>, cases: &[CaseRow]) -> Result<Vec<u32>> {
    if context.run.shards == 1 {
        return Ok(vec![1; cases.len()]);
    }
    Ok(shards::split(&loads(context, cases)?, context.run.shards))
}

/// For each shard that lacks results, the workers that have played the games of those cases.
pub(crate) fn holders(lab: &Lab, run: RunId) -> Result<Vec<ShardHolders>> {
    lab.read(|db| {
        let context = RunContext::new(lab, db, run)?;
        let sql = format!(
            "SELECT {CASE_COLUMNS}, v.shard, v.verdict = ?2 FROM verdicts v JOIN cases c ON c.id = v.case_id
             JOIN targets t ON t.id = c.target_id WHERE v.run_id = ?1 AND v.shard NOT NULL"
        );
        let rows = db.all(&sql, (run.0, Verdict::NotRun.code()), |row| {
            Ok((CaseRow::read(row)?, (row.get::<_, u32>(5)?, row.get::<_, bool>(6)?)))
        })?;
        let (cases, places): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let loads = loads(&context, &cases)?;
        let names: Vec<(i64, String)> = db.all("SELECT id, name FROM worker_names", [], |row| row.try_into())?;
        let names: BTreeMap<_, _> = names.into_iter().collect();
        let name_of = |load: &Load| names.get(&load.worker?);
        let mut players: BTreeMap<Option<Digest>, BTreeSet<&String>> = BTreeMap::new();
        for load in &loads {
            players.entry(load.game).or_default().extend(name_of(load));
        }
        let mut shards: BTreeMap<u32, ShardHolders> = BTreeMap::new();
        for (load, (number, _)) in loads.iter().zip(places).filter(|(_, (_, is_open))| *is_open) {
            let shard = shards.entry(number).or_default();
            shard.shard = number;
            if let Some(name) = name_of(load).filter(|_| load.game.is_some()) {
                *shard.played_millis.entry(name.clone()).or_default() += load.millis.unwrap_or(0);
            }
            if load.stays_on_worker {
                let able = &players[&load.game];
                let all = || able.iter().map(|&name| name.clone()).collect();
                shard.holders.get_or_insert_with(all).retain(|name| able.contains(name));
            }
        }
        Ok(shards.into_values().collect())
    })
}
