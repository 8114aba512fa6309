//! Taking from old runs what nobody can need again.
//!
//! Every result at which a case became something else on the main branch or a release branch stays,
//! and so does each quiet one that added evidence or that hides such a step. So a branch from any
//! old commit still finds, as its baseline, all that was known of the case at that commit.

use std::collections::{HashMap, HashSet};

use framelab_model::{RunId, Time};
use rusqlite::Connection;

use crate::runs::RunRow;
use crate::sql::codes::{FLAKY, NOT_RUN, SAME};
use crate::sql::{self, Db};
use crate::{Lab, Result, inbox};

/// The newest commit of a series is looked for among so many of its newest runs.
const HEAD_CANDIDATES: u32 = 50;

/// The cases of each run that must stay, beside those that had news.
type Spared = HashMap<u32, HashSet<i64>>;

/// Removes or trims these runs, each in a transaction of its own.
pub(super) fn trim(lab: &Lab, runs: &[RunId]) -> Result<()> {
    let began = Time::now();
    let chosen: HashSet<u32> = runs.iter().map(|run| run.0).collect();
    let mut spared = Spared::new();
    lab.read(|db| {
        spare_latest(lab, db, &chosen, &mut spared)?;
        spare_those_beside_steps(db, &chosen, &mut spared)?;
        spare_baselines(db, &chosen, i64::MIN, &mut spared)
    })?;
    for &run in runs {
        lab.write(|db| {
            // Results that have come in meanwhile may rest on this run.
            spare_baselines(db, &chosen, began.0, &mut spared)?;
            trim_run(lab, db, run, spared.get(&run.0))
        })?;
    }
    // A result that stays only as another's baseline may have lost its own.
    let sql = &format!("UPDATE verdicts SET baseline = NULL, frames_baseline = NULL, comparison_id = NULL
               WHERE run_id = ? AND verdict = {SAME} AND baseline IS NOT NULL
               AND (SELECT count(*) FROM verdicts b WHERE b.run_id IN (verdicts.baseline, verdicts.frames_baseline)
                    AND b.case_id = verdicts.case_id) < 1 + (frames_baseline IS NOT NULL)");
    lab.write(|db| {
        spared
            .keys()
            .try_for_each(|run| db.run(sql, [run]).map(drop))
    })
}

/// Spares what the next run of each series and release branch will be compared with.
fn spare_latest(
    lab: &Lab,
    db: &Connection,
    chosen: &HashSet<u32>,
    spared: &mut Spared,
) -> Result<()> {
    let sql = "SELECT DISTINCT series, iif(off_main, branch, NULL) FROM runs WHERE is_baseline";
    let branches: Vec<(String, Option<String>)> = db.all(sql, [], |row| row.try_into())?;
    for (series, release) in branches {
        let sql = "SELECT id FROM runs WHERE series = ? AND is_baseline AND iif(off_main, branch, NULL) IS ?
                   ORDER BY id DESC LIMIT ?";
        let mut lines = Vec::new();
        let params = (series, release, HEAD_CANDIDATES);
        for run in db.all(sql, params, |row| row.get(0).map(RunId))? {
            lines.push((
                run,
                lab.caches()
                    .ancestry
                    .ancestors(db, &RunRow::by_id(db, run)?)?,
            ));
        }
        // The newest run may be of an old commit; the one with most ancestors is not.
        let longest = lines
            .iter()
            .max_by_key(|(run, ancestors)| (ancestors.len(), *run));
        for (head, ancestors) in lines.first().into_iter().chain(longest) {
            let (mut ran, mut played) = (HashSet::new(), HashSet::new());
            let cases: usize = db.value::<u32>("SELECT count(*) FROM cases", [])? as usize;
            for run in std::iter::once(head).chain(ancestors.iter()) {
                let sql = &format!(
                    "SELECT v.case_id, o.complete FROM verdicts v JOIN outputs o ON o.id = v.output_id WHERE v.run_id = ? AND v.verdict != {NOT_RUN} AND v.quarantine_id IS NULL"
                );
                for (case, complete) in db.all(sql, [run.0], |row| <(i64, bool)>::try_from(row))? {
                    if ran.insert(case) | (complete && played.insert(case))
                        && chosen.contains(&run.0)
                    {
                        spared.entry(run.0).or_default().insert(case);
                    }
                }
                if played.len() == cases {
                    break;
                }
            }
        }
    }
    Ok(())
}

/// A result that is not `same`, on the main branch or a release branch.
struct Step {
    run: u32,
    /// Its baseline, or its own run if it has none.
    from: u32,
    is_flake: bool,
    branch: Branch,
}

/// A series, and the name of a release branch in it.
type Branch = (String, Option<String>);

/// Spares each quiet result in whose place a descendant might find something else: the first after
/// a flake, and one that was judged past a step, such as a removal or the other side of a merge.
fn spare_those_beside_steps(
    db: &Connection,
    chosen: &HashSet<u32>,
    spared: &mut Spared,
) -> Result<()> {
    let sql = "SELECT id, series, iif(off_main, branch, NULL) FROM runs WHERE is_baseline";
    let runs = db.all(sql, [], |row| {
        <(u32, String, Option<String>)>::try_from(row)
    })?;
    let mut steps: HashMap<i64, Vec<Step>> = HashMap::new();
    let sql = &format!(
        "SELECT case_id, coalesce(baseline, run_id), verdict = {FLAKY} FROM verdicts
         WHERE run_id = ? AND verdict NOT IN ({SAME}, {NOT_RUN})"
    );
    for (run, series, release) in &runs {
        for (case, from, is_flake) in db.all(sql, [run], |row| row.try_into())? {
            steps.entry(case).or_default().push(Step {
                run: *run,
                from,
                is_flake,
                branch: (series.clone(), release.clone()),
            });
        }
    }
    let sql = &format!(
        "SELECT case_id, baseline, coalesce(frames_baseline, baseline) FROM verdicts
         WHERE run_id = ? AND verdict = {SAME} AND baseline IS NOT NULL"
    );
    for (run, series, release) in runs.into_iter().filter(|it| chosen.contains(&it.0)) {
        for (case, nearest, played) in db.all(sql, [run], |row| <(i64, u32, u32)>::try_from(row))? {
            let is_beside = |step: &Step| {
                let (its_series, its_release) = &step.branch;
                // A release branch has the main branch's results from before it began.
                let may_be_found =
                    *its_release == release || its_release.is_none() && step.run < run;
                step.is_flake && step.run == nearest
                    || nearest < step.run
                        && step.from < run
                        && *its_series == series
                        && may_be_found
            };
            if steps.get(&case).is_some_and(|it| it.iter().any(is_beside)) {
                // Its baselines stay too, so that the next `gc` finds it again.
                for kept in [run, nearest, played]
                    .into_iter()
                    .filter(|it| chosen.contains(it))
                {
                    spared.entry(kept).or_default().insert(case);
                }
            }
        }
    }
    Ok(())
}

/// Spares the baselines of the results that stay, in runs that have had a result since a time.
fn spare_baselines(
    db: &Connection,
    chosen: &HashSet<u32>,
    since: i64,
    spared: &mut Spared,
) -> Result<()> {
    for run in db.all("SELECT id FROM runs WHERE updated >= ?", [since], |row| {
        row.get::<_, u32>(0)
    })? {
        let sql = &format!(
            "SELECT case_id, baseline, coalesce(frames_baseline, baseline) FROM verdicts
                   WHERE run_id = ?1 AND baseline IS NOT NULL AND (?2 OR verdict != {SAME})"
        );
        for (case, nearest, played) in db.all(sql, (run, !chosen.contains(&run)), |row| {
            <(i64, u32, u32)>::try_from(row)
        })? {
            for baseline in [nearest, played]
                .into_iter()
                .filter(|baseline| chosen.contains(baseline))
            {
                spared.entry(baseline).or_default().insert(case);
            }
        }
    }
    Ok(())
}

fn trim_run(lab: &Lab, db: &Connection, run: RunId, spared: Option<&HashSet<i64>>) -> Result<()> {
    let sql = &if RunRow::by_id(db, run)?.is_baseline {
        format!(
            "SELECT EXISTS (SELECT 1 FROM verdicts WHERE run_id = ? AND (verdict NOT IN ({SAME}, {NOT_RUN}) OR adds_evidence))"
        )
    } else {
        "SELECT EXISTS (SELECT 1 FROM verdicts v JOIN changes c ON c.id = v.change_id WHERE v.run_id = ? AND v.change_id IS NOT NULL
                        AND (c.listed_run = v.run_id OR EXISTS (SELECT 1 FROM reviews WHERE change_id = c.id)))".into()
    };
    if spared.is_none() && !db.value::<bool>(sql, [run.0])? {
        let made = db.all(
            "SELECT change_id FROM verdicts WHERE run_id = ? AND change_id IS NOT NULL",
            [run.0],
            |row| row.get(0),
        )?;
        db.run("DELETE FROM runs WHERE id = ?", [run.0])?;
        return inbox::refresh_all(lab, db, made);
    }
    // The run keeps its counts, and so its status: one that was incomplete must not turn green.
    let sql = "SELECT verdict, outcome, in_doubt, cases FROM run_counts WHERE run_id = ?";
    let counts = db.all(sql, [run.0], |row| <(u8, u8, bool, u32)>::try_from(row))?;
    let spared = sql::json(&spared.into_iter().flatten().collect::<Vec<_>>());
    let dropped = db.run(
        &format!("DELETE FROM verdicts WHERE run_id = ?1 AND verdict IN ({SAME}, {NOT_RUN}) AND NOT adds_evidence AND case_id NOT IN (SELECT value FROM json_each(?2))"),
        (run.0, spared),
    )?;
    if dropped == 0 {
        return Ok(());
    }
    for (verdict, outcome, in_doubt, cases) in counts {
        db.run(
            "REPLACE INTO run_counts VALUES (?, ?, ?, ?, ?)",
            (run.0, verdict, outcome, in_doubt, cases),
        )?;
    }
    db.run("DELETE FROM results WHERE run_id = ?1 AND case_id NOT IN (SELECT case_id FROM verdicts WHERE run_id = ?1)", [run.0])?;
    // A case that it lacks was not removed from its target.
    db.run(
        "UPDATE run_targets SET filtered = 1 WHERE run_id = ?",
        [run.0],
    )?;
    db.run(
        "UPDATE runs SET trimmed = trimmed + ? WHERE id = ?",
        (dropped as i64, run.0),
    )
    .map(drop)
}

/// Removes the rows that no run uses any more.
pub(super) fn drop_unused_rows(db: &Connection) -> Result<()> {
    for sql in [
        "DELETE FROM outputs WHERE id NOT IN (SELECT DISTINCT output_id FROM results)",
        "DELETE FROM tracks WHERE NOT EXISTS (SELECT 1 FROM outputs WHERE pictures = tracks.id)",
        "DELETE FROM chunks WHERE NOT EXISTS (SELECT 1 FROM track_chunks WHERE chunk_id = chunks.id)",
        "DELETE FROM comparisons WHERE id NOT IN (SELECT comparison_id FROM verdicts WHERE comparison_id IS NOT NULL)",
        "DELETE FROM attachments WHERE kind = 'words' AND CAST(subject AS INTEGER) NOT IN (SELECT id FROM comparisons)",
        "DELETE FROM specs WHERE id NOT IN (SELECT spec_id FROM run_targets)",
    ] {
        db.run(sql, [])?;
    }
    Ok(())
}
