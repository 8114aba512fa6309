//! Making a run: its targets, its planned cases and their shards.

use std::collections::{BTreeMap, HashSet};

use framelab_model::{CaseKey, Plan, PlannedTarget, RunId, RunKind, Time};
use rusqlite::Connection;

use crate::ancestry::{commits, placement};
use crate::cases::CaseRow;
use crate::context::RunContext;
use crate::error::check_length;
use crate::judging::{Queue, Scope, absent};
use crate::runs::RunRow;
use crate::sql::codes::{NOT_RUN, SAME};
use crate::sql::{self, Db};
use crate::{Error, Lab, Result, inbox, names, reuse, specs, splitting};

const MAX_CASES: usize = 1_000_000;
const MAX_SHARDS: u32 = 10_000;
const MAX_ANCESTORS: usize = 100_000;
const MAX_FURTHER_ATTEMPTS: u32 = 20;
const MAX_NAME_LENGTH: usize = 4096;

pub(crate) fn plan(lab: &Lab, plan: &Plan) -> Result<RunId> {
    check(plan)?;
    Queue::recover(lab)?;
    crate::database::Reserve::of(lab.dir()).keep();
    let mut queue = Queue::new(lab);
    let (run, planned) = lab.write(|db| record(lab, db, plan, &mut queue))?;
    queue.finish()?;
    if plan.reuse && plan.build.is_reusable() {
        reuse::take_over(lab, run, &planned)?;
    }
    Ok(run)
}

/// Gives the run, and the cases that this has planned for it.
fn record(
    lab: &Lab,
    db: &Connection,
    plan: &Plan,
    queue: &mut Queue<'_>,
) -> Result<(RunId, Vec<CaseRow>)> {
    let spec_ids = plan.targets.iter().map(|it| specs::store(db, &it.target));
    let spec_ids = spec_ids.collect::<Result<Vec<_>>>()?;
    let build_id = db.value(
        "INSERT INTO builds (digest, exe, kind) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET exe = exe RETURNING id",
        (plan.build.digest.as_bytes(), &plan.build.exe, sql::word(plan.build.kind)),
    )?;
    if let Some(run) = known_run(db, plan, build_id, &spec_ids)? {
        return Ok((run, Vec::new()));
    }
    let run = insert_run(db, plan, build_id)?;
    if let Some(ancestors) = &plan.revision.ancestors {
        for continued in commits::store(db, &RunRow::by_id(db, run)?, ancestors)? {
            let sql = &format!(
                "SELECT case_id FROM verdicts WHERE run_id = ? AND (verdict NOT IN ({SAME}, {NOT_RUN}) OR chain IS NOT NULL)"
            );
            for case in db.all(sql, [continued.0], |row| row.get(0))? {
                queue.push(db, case, Scope::Run(continued))?;
            }
        }
    }
    let (mut planned, mut lacking) = (Vec::new(), Vec::new());
    let target_ids = names::place_targets(db, plan.targets.iter().map(|it| &it.target))?;
    for (target, ids) in plan
        .targets
        .iter()
        .zip(target_ids.into_iter().zip(spec_ids))
    {
        insert_target(db, run, target, ids, &mut planned, &mut lacking)?;
    }
    let context = RunContext::new(lab, db, run)?;
    if let Some(reason) = placement::doubt(db, &lab.caches().ancestry, &context.run, plan)? {
        db.run("UPDATE runs SET unplaced = ? WHERE id = ?", (reason, run.0))?;
    }
    if plan.kind == RunKind::Regular && !context.run.is_baseline {
        supersede(lab, db, run)?;
    }
    for (case, shard) in planned.iter().zip(splitting::split(&context, &planned)?) {
        let sql = "INSERT INTO verdicts (run_id, case_id, shard) VALUES (?, ?, ?)";
        db.run(sql, (run.0, case.id, shard))?;
    }
    for target_id in absent::lacking_targets(&context)? {
        lacking.extend(CaseRow::expected_of_target(db, target_id)?);
    }
    for case in &lacking {
        absent::judge(&context, case)?;
        queue.push_descendants(&context, case.id)?;
    }
    Ok((run, planned))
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
        &revision.base,
        &revision.repo_url,
        &plan.origin.list,
    ];
    let ancestors = revision.ancestors.as_deref().unwrap_or_default();
    for text in texts
        .into_iter()
        .flatten()
        .chain([&plan.series])
        .chain(ancestors)
    {
        check_length(
            "a label, series, list, key, address, branch or commit",
            text,
            MAX_NAME_LENGTH,
        )?;
    }
    let mut ids = HashSet::new();
    let mut cases = 0;
    for PlannedTarget { target, .. } in &plan.targets {
        check_length("a target's name", &target.id, MAX_NAME_LENGTH)?;
        if !ids.insert(&target.id) {
            return refuse(format!("the target {:?} is planned twice", target.id));
        }
        let mut names = HashSet::new();
        for case in &target.cases {
            check_length("a case's name", &case.name, MAX_NAME_LENGTH)?;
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
        ("cases", cases, 1, MAX_CASES),
        ("shards", plan.shards as usize, 1, MAX_SHARDS as usize),
        ("ancestor commits", ancestors.len(), 0, MAX_ANCESTORS),
        (
            "further attempts at a case",
            plan.confirm.attempts as usize,
            0,
            MAX_FURTHER_ATTEMPTS as usize,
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
    // A launcher may be the same in every build, so an equal digest is not enough.
    let sql = "SELECT r.id, CASE WHEN r.build_id != ?2 THEN 'build'
                                 WHEN c.hash IS NOT ?3 THEN 'commit'
                                 WHEN r.off_main != ?4 THEN 'branch'
                                 WHEN c.hash IS NULL AND r.label IS NOT ?5 THEN 'label'
                                 WHEN r.series != ?6 THEN 'series'
                                 WHEN r.shards != ?7 THEN 'number of shards' END
               FROM runs r LEFT JOIN commits c ON c.id = r.commit_id WHERE r.key = ?1";
    let revision = &plan.revision;
    let params = (
        &plan.key,
        build_id,
        &revision.commit,
        revision.off_main,
        &plan.label,
        &plan.series,
        plan.shards,
    );
    let known: Option<(u32, Option<String>)> = db.first(sql, params, |row| row.try_into())?;
    let Some((run, other)) = known else {
        return Ok(None);
    };
    let stored: Vec<i64> = db.all(
        "SELECT spec_id FROM run_targets WHERE run_id = ?",
        [run],
        |row| row.get(0),
    )?;
    let has_other_targets = stored.iter().collect::<HashSet<_>>() != spec_ids.iter().collect();
    if let Some(other) = other.or(has_other_targets.then(|| "list of targets".into())) {
        return Err(Error::Invalid(format!(
            "run {run} has the key {:?} too, but another {other}: give each run a key of its own",
            plan.key.as_deref().unwrap_or_default()
        )));
    }
    Ok(Some(RunId(run)))
}

fn insert_run(db: &Connection, plan: &Plan, build_id: i64) -> Result<RunId> {
    let revision = &plan.revision;
    let commit_id = revision
        .commit
        .as_deref()
        .map(|hash| sql::intern(db, "commits", "hash", hash))
        .transpose()?;
    let is_regular = plan.kind == RunKind::Regular;
    let is_release = is_regular && revision.release && revision.branch.is_some();
    // A target whose folder is missing counts as filtered too, but nobody chose to leave it out.
    let is_chosen =
        |it: &PlannedTarget| it.target.data.digest.is_some() || plan.origin.list.is_none();
    let is_filtered =
        plan.origin.filtered || plan.targets.iter().any(|it| it.filtered && is_chosen(it));
    let cases: usize = plan
        .targets
        .iter()
        .map(|planned| planned.target.cases.len())
        .sum();
    let run: u32 = db.value(
        "INSERT INTO runs (series, kind, label, build_id, commit_id, subject, branch, off_main, is_baseline, in_inbox,
                           repo_url, url, key, shards, confirm_attempts, confirm_budget, origin, started, updated,
                           shallow, list, filtered, base)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?18, ?19, ?20, ?21, ?22) RETURNING id",
        rusqlite::params![
            plan.series,
            sql::word(plan.kind),
            plan.label,
            build_id,
            commit_id,
            revision.subject,
            revision.branch,
            revision.off_main,
            is_release || !revision.off_main && matches!(plan.kind, RunKind::Regular | RunKind::Import),
            is_regular,
            revision.repo_url,
            plan.url,
            plan.key,
            plan.shards,
            plan.confirm.attempts,
            plan.confirm.budget.unwrap_or((cases as u32 / 50).max(20)),
            sql::json(&plan.origin),
            Time::now().0,
            revision.shallow,
            plan.origin.list,
            is_filtered,
            revision.base.as_ref().filter(|_| revision.off_main && !is_release),
        ],
    )?;
    if is_release {
        // Format 6 took a release branch for any other.
        let sql = "UPDATE runs SET is_baseline = 1
                   WHERE series = ?1 AND branch = ?2 AND off_main AND kind = 'regular' AND commit_id IS NOT NULL
                     AND NOT EXISTS (SELECT 1 FROM runs WHERE series = ?1 AND branch = ?2 AND is_baseline AND id < ?3)";
        db.run(sql, (&plan.series, &revision.branch, run))?;
    }
    let sql = "INSERT OR IGNORE INTO first_runs SELECT series, iif(off_main, branch, ''), commit_id, id FROM runs
               WHERE id = ?1 AND is_baseline AND commit_id IS NOT NULL";
    db.run(sql, [run])?;
    Ok(RunId(run))
}

/// Takes out of the inbox the earlier runs of a branch that a new one covers. Each run of a branch
/// is compared with the main branch, so the newest says all that there is to say of its cases.
fn supersede(lab: &Lab, db: &Connection, run: RunId) -> Result<()> {
    let sql = "UPDATE runs AS r SET in_inbox = 0 FROM (SELECT * FROM runs WHERE id = ?1) AS newer
               WHERE r.id < ?1 AND r.in_inbox AND NOT r.is_baseline AND r.series = newer.series AND r.branch IS newer.branch
                 AND (NOT newer.filtered AND coalesce(r.list = newer.list, 1) OR NOT EXISTS (
                     SELECT 1 FROM run_targets had WHERE had.run_id = r.id AND NOT EXISTS (
                         SELECT 1 FROM run_targets has WHERE (has.run_id, has.target_id) = (?1, had.target_id)
                         AND (has.spec_id = had.spec_id OR NOT has.filtered AND coalesce(r.list = newer.list, 1)))))
               RETURNING id";
    for earlier in db.all(sql, [run.0], |row| row.get::<_, u32>(0))? {
        let sql = "SELECT change_id FROM verdicts WHERE run_id = ? AND change_id IS NOT NULL";
        inbox::refresh_all(lab, db, db.all(sql, [earlier], |row| row.get(0))?)?;
    }
    Ok(())
}

/// Adds a target to a run, and sorts the cases that it has ever had into planned and absent.
fn insert_target(
    db: &Connection,
    run: RunId,
    PlannedTarget { target, filtered }: &PlannedTarget,
    (target_id, spec_id): (i64, i64),
    planned: &mut Vec<CaseRow>,
    absent: &mut Vec<CaseRow>,
) -> Result<()> {
    db.run(
        "INSERT INTO run_targets VALUES (?, ?, ?, ?)",
        (run.0, target_id, spec_id, filtered),
    )?;
    let ids = names::place_cases(db, target_id, target)?;
    let known = CaseRow::expected_of_target(db, target_id)?.into_iter();
    let mut known: BTreeMap<i64, CaseRow> = known.map(|case| (case.id, case)).collect();
    for id in ids {
        planned.push(
            known
                .remove(&id)
                .map_or_else(|| CaseRow::by_id(db, id), Ok)?,
        );
    }
    if !filtered {
        absent.extend(known.into_values());
    }
    Ok(())
}
