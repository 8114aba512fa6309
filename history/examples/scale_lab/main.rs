//! Makes a lab the size of ScummVM's for `ci/bench/scale.py`, and plays further runs in it.
//!
//! - `grow LAB RUNS` adds runs until the lab has so many.
//! - `changed LAB` and `unchanged LAB` add one run with every result handed in, and print its cost.
//! - `script LAB` prints the next run's plan and results as JSON, for workers to send.
//! - `fleet LAB ADDRESS TOKEN LOAD...` has a hundred workers hand in a run for each load: `unchanged`,
//!   `baselines` or `redrawn`.
//!
//! `unchanged` and `fleet` leave the invented history, so nothing may follow them.

mod fleet;
mod repeat;
mod scenery;
mod world;

use std::collections::HashMap;
use std::time::Instant;

use framelab_history::Lab;
use framelab_history::browse::ChangeSelection;
use framelab_model::{Decision, RunId};
use rusqlite::Connection;
use serde_json::json;

use crate::fleet::Load;
use crate::scenery::Scenery;
use crate::world::{PERIOD, World};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// The verdicts that cases get in run `?1` if they do what they did in run `?2`.
const QUIET_VERDICTS: &str =
    "SELECT ?1, case_id, 0, outcome, output_id, ?2 FROM verdicts WHERE run_id = ?2";

const USAGE: &str = "usage: scale_lab grow LAB RUNS | changed LAB | unchanged LAB | script LAB | fleet LAB ADDRESS TOKEN LOAD...";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["grow", dir, runs] => Site::open(dir)?.grow(runs.parse()?),
        ["changed", dir] => Site::open(dir)?.time_run(World::advance),
        ["unchanged", dir] => Site::open(dir)?.time_run(World::idle),
        ["script", dir] => Site::open(dir)?.print_script(),
        ["fleet", dir, address, token, ref loads @ ..] => {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let mut site = Site::open(dir)?;
            loads.iter().try_for_each(|&load| {
                let load = match load {
                    "unchanged" => Load::Unchanged,
                    "baselines" => Load::WithBaselines,
                    "redrawn" => Load::Redrawn,
                    _ => return Err(USAGE.into()),
                };
                runtime.block_on(site.work_run((address, token), load))
            })
        }
        _ => Err(USAGE.into()),
    }
}

/// A lab, and the world that its newest run shows.
struct Site {
    lab: Lab,
    db: Connection,
    scenery: Scenery,
    world: World,
}

impl Site {
    fn open(dir: &str) -> Result<Self> {
        let lab = Lab::create(dir)?;
        let newest = lab.latest_runs(None, 1)?.pop();
        let db = Connection::open(lab.dir().join("framelab.db"))?;
        db.pragma_update(None, "synchronous", "OFF")?;
        Ok(Self {
            scenery: Scenery::of(&lab)?,
            world: World::after(newest.map_or(0, |summary| summary.run.0)),
            db,
            lab,
        })
    }

    fn cases(&self) -> std::ops::Range<usize> {
        0..self.world.keys.len()
    }

    fn grow(mut self, runs: u32) -> Result<()> {
        if runs > PERIOD && !runs.is_multiple_of(PERIOD) {
            return Err(format!("more than {PERIOD} runs must be a multiple of that").into());
        }
        while self.world.run < runs.min(PERIOD) {
            self.world.advance();
            self.lab.plan(&self.world.plan(self.world.run == 1))?;
            for case in self.cases().filter(|&case| !self.world.is_quiet(case)) {
                self.play(case)?;
            }
            self.fill_in_quiet_cases()?;
            self.review()?;
        }
        for shift in (self.world.run..runs).step_by(PERIOD as usize) {
            repeat::append(&mut self.db, shift)?;
        }
        Ok(())
    }

    /// Hands a case in, as often as the lab asks for it.
    fn play(&self, case: usize) -> Result<()> {
        for attempt in 1.. {
            let result = self.scenery.result(&self.world, case, attempt);
            if self.lab.hand_in(&result)?.again.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Writes the rows that `hand_in` would, for all cases at once.
    fn fill_in_quiet_cases(&mut self) -> Result<()> {
        let runs = (self.world.run, self.world.baseline);
        let db = self.db.transaction()?;
        db.execute(
            "INSERT OR IGNORE INTO results (run_id, case_id, attempt, output_id, millis, worker_id, under_load)
             SELECT ?1, case_id, 1, output_id, millis, worker_id, under_load FROM results WHERE run_id = ?2 AND attempt = 1",
            runs,
        )?;
        let verdicts = format!(
            "INSERT INTO verdicts (run_id, case_id, verdict, outcome, output_id, baseline) {QUIET_VERDICTS}
             ON CONFLICT DO UPDATE SET (verdict, outcome, output_id, baseline) = (0, excluded.outcome, excluded.output_id, ?2)
             WHERE verdict = 1"
        );
        db.execute(&verdicts, runs)?;
        Ok(db.commit()?)
    }

    /// Rejects new crashes and approves the rest. One run in twenty is never looked at.
    fn review(&self) -> Result<()> {
        let (world, run) = (&self.world, RunId(self.world.run));
        if run.0.is_multiple_of(20) {
            return Ok(());
        }
        let mut crashes = Vec::new();
        for case in self.cases() {
            if world.now[case].crashes_until > world.before[case].crashes_until {
                crashes.extend(self.lab.case_report(run, &world.keys[case])?.change);
            }
        }
        self.lab
            .review(&crashes, Decision::Rejected, "ada", "It crashes.")?;
        let rest = self.lab.browse().select_changes(&ChangeSelection {
            run,
            group: None,
            current: Decision::Undecided,
            listed: false,
        })?;
        Ok(self.lab.review(&rest, Decision::Approved, "ada", "")?)
    }

    fn time_run(mut self, step: fn(&mut World)) -> Result<()> {
        step(&mut self.world);
        let plan = self.world.plan(true);
        let start = Instant::now();
        let run = self.lab.plan(&plan)?;
        let planned = start.elapsed();
        let shards = (1..=plan.shards).map(|number| self.lab.compact_shard(run, Some(number)));
        let shards = shards.collect::<Result<Vec<_>, _>>()?;
        let handed_out = start.elapsed();
        let numbers: HashMap<_, _> = self.world.keys.iter().zip(0..).collect();
        for (case, track) in shards.iter().flat_map(|shard| shard.cases()) {
            track
                .map(|track| self.lab.pictures(run, track))
                .transpose()?;
            self.play(numbers[&case.key])?;
        }
        let seconds = json!({
            "plan": planned.as_secs_f64(),
            "shards": (handed_out - planned).as_secs_f64(),
            "results": (start.elapsed() - handed_out).as_secs_f64(),
        });
        self.check_quiet_cases()?;
        let counts = self.lab.summary(run)?.counts;
        println!("{}", json!({"seconds": seconds, "counts": counts}));
        Ok(())
    }

    /// Holds the shortcut that `grow` takes against a run that was really judged.
    fn check_quiet_cases(&self) -> Result<()> {
        let sql = format!(
            "SELECT case_id FROM ({QUIET_VERDICTS} EXCEPT
                 SELECT run_id, case_id, verdict, outcome, output_id, baseline FROM verdicts WHERE run_id = ?1
                 AND coalesce(frames_baseline, comparison_id, change_id) IS NULL AND notes = 0 AND NOT in_doubt)"
        );
        let mut query = self.db.prepare(&sql)?;
        let runs = (self.world.run, self.world.baseline);
        for id in query.query_map(runs, |row| row.get::<_, u32>(0))? {
            let case = id? as usize - 1;
            if self.world.is_quiet(case) {
                let key = &self.world.keys[case];
                return Err(format!("the lab judges {key} otherwise than `grow` assumes").into());
            }
        }
        Ok(())
    }

    fn print_script(mut self) -> Result<()> {
        self.world.advance();
        let world = &self.world;
        let cases = self.cases().map(|case| {
            let changed = world.now[case].version != world.before[case].version;
            json!({"result": self.scenery.result(world, case, 1), "changed": changed})
        });
        let cases: Vec<_> = cases.collect();
        println!("{}", json!({"plan": world.plan(true), "cases": cases}));
        Ok(())
    }
}
