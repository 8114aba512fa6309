//! Making a run: its targets, its planned cases and their shards.

use std::collections::{HashMap, HashSet};

use framelab_model::{CaseKey, Plan, PlannedTarget, RunId, RunKind, Time};
use rusqlite::Connection;

use crate::cases::CaseRow;
use crate::error::check_length;
use crate::judging::Bench;
use crate::sql::{self, Db};
use crate::{Error, Lab, Result, changes, late, lineage, reuse, shards, specs};

const MOST_CASES: usize = 1_000_000;
const MOST_SHARDS: u32 = 10_000;
const MOST_ANCESTORS: usize = 100_000;
const MOST_FURTHER_ATTEMPTS: u32 = 20;
const LONGEST_NAME: usize = 4096;

impl Lab {
    /// Records a run in which every case is `not_run`, and gives its number. A plan whose key
    /// the lab knows gives the run that was made for it.
    pub fn plan(&self, plan: &Plan) -> Result<RunId> {
        check(plan)?;
        self.write(|db| {
            let spec_ids = plan.targets.iter().map(|planned| specs::store(db, &planned.target)).collect::<Result<Vec<_>>>()?;
            let build_id = db.value(
                "INSERT INTO builds (digest, exe, kind) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET exe = exe RETURNING id",
                (plan.build.digest.as_bytes(), &plan.build.exe, sql::word(plan.build.kind)),
            )?;
            if let Some(run) = known_run(db, plan, build_id, &spec_ids)? {
                return Ok(run);
            }
            let run = insert_run(self, db, plan, build_id)?;
            let (mut planned, mut absent) = (Vec::new(), Vec::new());
            for (target, spec_id) in plan.targets.iter().zip(spec_ids) {
                insert_target(db, run, target, spec_id, &mut planned, &mut absent)?;
            }
            let bench = Bench::new(self, db, run)?;
            for (case, shard) in planned.iter().zip(shards::split(&bench, &planned)?) {
                db.run("INSERT INTO verdicts (run_id, case_id, shard) VALUES (?, ?, ?)", (run.0, case.id, shard))?;
            }
            for case in &absent {
                bench.judge_absent(case)?;
                late::pass_on(&bench, case)?;
            }
            if plan.reuse && plan.build.is_reusable() {
                reuse::take_over(&bench, &planned)?;
            }
            Ok(run)
        })
    }
}

fn check(plan: &Plan) -> Result<()> {
    let refuse = |message: String| Err(Error::Invalid(message));
    let revision = &plan.revision;
    let texts = [
        &plan.label,
        &plan.key,
        &plan.url,
        &revision.commit,
        &revision.subject,
        &revision.branch,
        &revision.repo_url,
    ];
    let ancestors = revision.ancestors.as_deref().unwrap_or_default();
    for text in texts
        .into_iter()
        .flatten()
        .chain([&plan.series])
        .chain(ancestors)
    {
        check_length(
            "a label, series, key, address, branch or commit",
            text,
            LONGEST_NAME,
        )?;
    }
    let mut ids = HashSet::new();
    let mut cases = 0;
    for PlannedTarget { target, .. } in &plan.targets {
        check_length("a target's name", &target.id, LONGEST_NAME)?;
        if !ids.insert(&target.id) {
            return refuse(format!("the target {:?} is planned twice", target.id));
        }
        let mut names = HashSet::new();
        for case in &target.cases {
            check_length("a case's name", &case.name, LONGEST_NAME)?;
            if !names.insert(&case.name) {
                return refuse(format!(
                    "the case {} is planned twice",
                    CaseKey::new(&target.id, &case.name)
                ));
            }
        }
        cases += names.len();
    }
    for (what, count, least, most) in [
        ("cases", cases, 1, MOST_CASES),
        ("shards", plan.shards as usize, 1, MOST_SHARDS as usize),
        ("ancestor commits", ancestors.len(), 0, MOST_ANCESTORS),
        (
            "further attempts at a case",
            plan.confirm.attempts as usize,
            0,
            MOST_FURTHER_ATTEMPTS as usize,
        ),
    ] {
        if !(least..=most).contains(&count) {
            return refuse(format!(
                "a run may have from {least} to {most} {what}, and this one has {count}"
            ));
        }
    }
    if plan.series.is_empty() {
        return refuse("a series needs a name".into());
    }
    Ok(())
}

/// The run that was made for a plan's key. Jobs that share a key must be running the same thing.
fn known_run(
    db: &Connection,
    plan: &Plan,
    build_id: i64,
    spec_ids: &[i64],
) -> Result<Option<RunId>> {
    let sql = "SELECT id, build_id = ?2 AND shards = ?3 AND series = ?4 FROM runs WHERE key = ?1";
    let params = (&plan.key, build_id, plan.shards, &plan.series);
    let Some((run, alike)) = db.first(sql, params, |row| <(u32, bool)>::try_from(row))? else {
        return Ok(None);
    };
    let stored: Vec<i64> = db.all(
        "SELECT spec_id FROM run_targets WHERE run_id = ?",
        [run],
        |row| row.get(0),
    )?;
    if !alike || stored.iter().collect::<HashSet<_>>() != spec_ids.iter().collect() {
        return Err(Error::Invalid(format!(
            "run {run} has the key {:?} too, but another build, series, list of targets or number of shards",
            plan.key.as_deref().unwrap_or_default()
        )));
    }
    Ok(Some(RunId(run)))
}

fn insert_run(lab: &Lab, db: &Connection, plan: &Plan, build_id: i64) -> Result<RunId> {
    let revision = &plan.revision;
    let commit_id = revision
        .commit
        .as_deref()
        .map(|hash| sql::intern(db, "commits", "hash", hash))
        .transpose()?;
    let is_regular = plan.kind == RunKind::Regular;
    if is_regular && revision.off_main {
        supersede(lab, db, &plan.series, revision.branch.as_deref())?;
    }
    let cases: usize = plan
        .targets
        .iter()
        .map(|planned| planned.target.cases.len())
        .sum();
    let run = db.value(
        "INSERT INTO runs (series, kind, label, build_id, commit_id, subject, branch, off_main, is_baseline, in_inbox,
                           repo_url, url, key, shards, confirm_attempts, confirm_budget, origin, started, updated)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?18) RETURNING id",
        rusqlite::params![
            plan.series,
            sql::word(plan.kind),
            plan.label,
            build_id,
            commit_id,
            revision.subject,
            revision.branch,
            revision.off_main,
            !revision.off_main && matches!(plan.kind, RunKind::Regular | RunKind::Import),
            is_regular,
            revision.repo_url,
            plan.url,
            plan.key,
            plan.shards,
            plan.confirm.attempts,
            plan.confirm.budget.unwrap_or((cases as u32 / 50).max(20)),
            sql::json(&plan.origin),
            Time::now().0,
        ],
    )?;
    if let Some(ancestors) = &revision.ancestors {
        lineage::store(db, RunId(run), revision.commit.as_deref(), ancestors)?;
    }
    Ok(RunId(run))
}

/// Takes a branch's earlier runs out of the inbox. Each run of a branch is compared with the main
/// branch, so the newest says all that there is to say.
fn supersede(lab: &Lab, db: &Connection, series: &str, branch: Option<&str>) -> Result<()> {
    let sql = "UPDATE runs SET in_inbox = 0 WHERE off_main AND in_inbox AND series = ? AND branch IS ? RETURNING id";
    for run in db.all(sql, (series, branch), |row| row.get::<_, u32>(0))? {
        let sql = "SELECT change_id FROM verdicts WHERE run_id = ? AND change_id IS NOT NULL";
        changes::refresh_all(lab, db, db.all(sql, [run], |row| row.get(0))?)?;
    }
    Ok(())
}

/// Adds a target to a run, and sorts the cases that it has ever had into planned and absent.
fn insert_target(
    db: &Connection,
    run: RunId,
    PlannedTarget { target, filtered }: &PlannedTarget,
    spec_id: i64,
    planned: &mut Vec<CaseRow>,
    absent: &mut Vec<CaseRow>,
) -> Result<()> {
    let target_id = sql::intern(db, "targets", "name", &target.id)?;
    db.run(
        "INSERT INTO run_targets VALUES (?, ?, ?, ?)",
        (run.0, target_id, spec_id, filtered),
    )?;
    let mut known: HashMap<String, CaseRow> = CaseRow::of_target(db, target_id)?
        .into_iter()
        .map(|case| (case.key.case.clone(), case))
        .collect();
    for case in &target.cases {
        planned.push(match known.remove(&case.name) {
            Some(known) => known,
            None => CaseRow::insert(db, target_id, CaseKey::new(&target.id, &case.name))?,
        });
    }
    if !filtered {
        absent.extend(known.into_values());
    }
    Ok(())
}
