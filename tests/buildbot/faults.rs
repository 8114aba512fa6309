//! Workers, the dashboard and the master fail in mid-run.

use framelab_testkit::write;
use rustix::process::{Signal, kill_process};
use serde_json::{Value, json};

use crate::fleet::{CASES, Fleet, SHARDS, WORKERS};
use crate::master::{Build, FAILURE, RETRY, SUCCESS};
use crate::proxy::Action;
use crate::rig::{wait_for, wait_until};

const RESULTS: &str = "POST /api/v1/results";

/// Pushes a commit, and gives it once a result is in and each worker waits to hand in another.
fn stop_in_mid_run(fleet: &Fleet) -> String {
    fleet.proxy.intercept(RESULTS, 1..usize::MAX, Action::Hold);
    let commit = fleet.push_harmless();
    wait_until("results that wait", || fleet.proxy.intercepted() > 0);
    let run = fleet
        .master
        .builds("framelab-shard")
        .iter()
        .filter_map(|it| it.run().parse::<u32>().ok())
        .max()
        .unwrap();
    wait_until("both workers to be held up", || {
        let run = fleet.api(&format!("runs/{run}/progress"));
        let is_held_up = |session: &&Value| {
            let shard = session["shard"].as_u64().unwrap() as usize;
            session["state"] == "working" && run["progress"][shard - 1]["missing"] != 0
        };
        let held_up = run["shifts"].as_array().unwrap().iter().filter(is_held_up);
        run["counts"]["missing"] == CASES - 1 && held_up.count() == WORKERS.len()
    });
    commit
}

fn wait_for_no_requests(fleet: &Fleet) {
    wait_until("no request to be left", || {
        fleet.master.list("buildrequests?complete=false").is_empty()
    });
}

fn retried_on(fleet: &Fleet, build: &Build) -> Vec<Value> {
    let builds = fleet.master.shard_builds(&build.run());
    let retried = builds.iter().filter(|it| it.result() == Some(RETRY));
    retried
        .map(|it| it.property("workername").clone())
        .collect()
}

pub fn a_worker_is_killed_in_mid_upload(fleet: &mut Fleet) {
    fleet.master.set_paused("two", true);
    fleet
        .proxy
        .intercept("PUT /api/v1/blobs/picture", 0..usize::MAX, Action::Stall);
    let commit = fleet.push(
        "engines/director/faults.sed",
        &fleet.swapping("MOVIE-5.DIR", "UNSEEN.DIR"),
    );
    wait_until("an upload", || fleet.proxy.intercepted() > 0);
    let cut_short = fleet.proxy.requests("PUT /api/v1/blobs/picture").remove(0);
    fleet.processes.remove("one");
    fleet.proxy.pass_all();
    fleet.master.set_paused("two", false);

    let build = fleet
        .master
        .wait_for_build(&commit)
        .ended(FAILURE, "1 changed");
    assert_eq!(fleet.news(&build), ["MOVIE-5.DIR changed"]);
    assert_eq!(retried_on(fleet, &build), ["one"]);
    assert_eq!(fleet.proxy.requests(&cut_short).len(), 1);
    fleet.start_worker("one");
    fleet.wait_for_workers();
}

pub fn a_finished_shard_is_sent_again(fleet: &mut Fleet) {
    let build = fleet.master.builds("framelab").pop().unwrap();
    let before = fleet.report(&build);
    let shard = fleet.master.shard_builds(&build.run()).pop().unwrap();
    fleet.proxy.pass_all();
    fleet
        .master
        .control(&format!("builds/{}", shard.id()), "rebuild");
    let again = wait_for("the shard", || {
        let newest = fleet.master.shard_builds(&build.run()).pop();
        newest.filter(|it| it.id() > shard.id() && it.result().is_some())
    });
    assert!(
        fleet
            .master
            .logs(&again.ended(SUCCESS, ""))
            .contains("nothing left")
    );
    assert_eq!(fleet.proxy.requests(RESULTS), [""; 0]);
    assert_eq!(fleet.report(&build), before);
}

pub fn a_worker_freezes(fleet: &mut Fleet) {
    let commit = stop_in_mid_run(fleet);
    fleet.processes["one"].signal(Signal::STOP);
    let frozen = fleet.processes["one"].members();
    fleet.proxy.pass_all();
    let build = fleet.expect_quiet(fleet.master.wait_for_build(&commit));
    assert!(retried_on(fleet, &build).contains(&json!("one")));
    assert!(
        fleet
            .master_log()
            .contains("dropping one, which has not answered")
    );

    // Its own command wakes first, and finishes a shard that the other worker has done since.
    let before = fleet.report(&build);
    for &pid in &frozen[1..] {
        let _ = kill_process(pid, Signal::CONT);
    }
    wait_until("the late worker", || {
        let sessions = fleet.api(&format!("runs/{}/progress", build.run()))["shifts"].clone();
        sessions
            .as_array()
            .unwrap()
            .iter()
            .all(|session| session["state"] == "done")
    });
    fleet.processes["one"].signal(Signal::CONT);
    fleet.wait_for_workers();
    assert_eq!(fleet.report(&build), before);
}

pub fn the_dashboard_restarts_in_mid_run(fleet: &mut Fleet) {
    let commit = stop_in_mid_run(fleet);
    fleet.server = None;
    fleet.proxy.retarget("");
    fleet.proxy.pass_all();
    fleet.proxy.cut_connections();
    fleet.start_dashboard();
    let build = fleet.expect_quiet(fleet.master.wait_for_build(&commit));
    assert_eq!(fleet.master.shard_builds(&build.run()).len(), SHARDS);
}

pub fn the_master_restarts_and_a_rebuild_runs_only_what_is_missing(fleet: &mut Fleet) {
    let commit = stop_in_mid_run(fleet);
    let compiled = fleet.master.builds("framelab-build").len();
    fleet.processes.get_mut("master").unwrap().terminate();
    // What was held is lost with its worker's command.
    fleet.proxy.set_rule(|request| match request {
        RESULTS => Action::Answer(503, String::new()),
        _ => Action::Pass,
    });
    wait_until("the shards to stop", || {
        WORKERS
            .iter()
            .all(|it| fleet.processes[it].members().len() == 1)
    });
    fleet.start_master();
    wait_for_no_requests(fleet);

    let stopped = fleet.master.wait_for_build(&commit);
    assert_ne!(stopped.result(), Some(SUCCESS));
    let run = fleet.api(&format!("runs/{}/progress", stopped.run()));
    let missing = run["missing"].as_array().unwrap().len();
    assert_eq!(run["status"], "incomplete");
    assert!((1..CASES).contains(&missing), "{run}");

    fleet.proxy.pass_all();
    let rebuilt = fleet.expect_quiet(fleet.master.rebuild(&stopped));
    assert_eq!(rebuilt.run(), stopped.run());
    assert_eq!(fleet.proxy.requests(RESULTS).len(), missing);
    assert_eq!(fleet.master.builds("framelab-build").len(), compiled);
    fleet.wait_for_workers();
}

pub fn green_shards_without_results_fail_after_bounded_resends(fleet: &mut Fleet) {
    let build = json!({ "digest": "0".repeat(64), "exe": "scummvm", "kind": "folder" });
    let nothing = json!({ "run": 1, "build": build, "targets": [], "cases": [] });
    fleet.proxy.intercept(
        "shard?compact=true&number=1",
        0..usize::MAX,
        Action::Answer(200, nothing.to_string()),
    );
    let commit = fleet.push_harmless();
    let build = fleet
        .master
        .wait_for_build(&commit)
        .ended(FAILURE, "incomplete: ");
    let shards = fleet.master.shard_builds(&build.run());
    assert_eq!(
        Vec::from_iter(shards.iter().map(|it| it.result())),
        [Some(SUCCESS); SHARDS + 1]
    );

    // Shards go by the times that cases took, and several cases are only counted.
    let progress = fleet.api(&format!("runs/{}/progress", build.run()));
    let missing = match &progress["missing"].as_array().unwrap()[..] {
        [only] => only["case"].as_str().unwrap().to_owned(),
        several => format!("game ({} cases)", several.len()),
    };
    assert!(fleet.master.logs(&build).contains(&missing));
    fleet.services.wait_for_status(&commit, "error");
}

pub fn a_shard_that_loses_worker_after_worker_is_given_up(fleet: &mut Fleet) {
    let incomplete = fleet.master.builds("framelab").pop().unwrap();
    let nothing = Action::Answer(400, json!({ "error": "not today" }).to_string());
    fleet.master.set_paused("two", true);
    let mut asked = 0..;
    fleet
        .proxy
        .set_rule(move |request| match request.contains("/shard?") {
            true if asked.next() < Some(3) => Action::Hold,
            true => nothing.clone(),
            false => Action::Pass,
        });
    fleet
        .master
        .control(&format!("builds/{}", incomplete.id()), "rebuild");
    for start in 1..=3 {
        wait_until("the shard to start", || fleet.proxy.intercepted() >= start);
        fleet.wire.cut_connections();
    }
    fleet
        .master
        .wait_for_build_after(&fleet.head(), incomplete.id())
        .ended(FAILURE, "incomplete: ");
    let mut shards = fleet
        .master
        .shard_builds(&incomplete.run())
        .split_off(SHARDS + 1);
    let results = Vec::from_iter(shards.iter().filter_map(|it| it.result()));
    assert_eq!(results, [RETRY, RETRY, RETRY, FAILURE, FAILURE]);
    shards
        .remove(3)
        .ended(FAILURE, "given up: 3 workers were lost");
}

pub fn a_run_ends_at_its_deadline(fleet: &mut Fleet) {
    let settings = fleet
        .read("fleet.toml")
        .replace("[run]", "[run]\ndeadline = \"1s\"");
    write(fleet.path("fleet.toml"), settings);
    fleet.init();
    kill_process(fleet.processes["master"].pid(), Signal::HUP).unwrap();
    wait_until("the new settings", || {
        fleet.master_log().contains("configuration update complete")
    });
    fleet.proxy.pass_all();
    for worker in WORKERS {
        fleet.master.set_paused(worker, true);
    }
    let incomplete = fleet.master.builds("framelab").pop().unwrap();
    fleet.master.rebuild(&incomplete).ended(FAILURE, "deadline");
    wait_for_no_requests(fleet);
}
