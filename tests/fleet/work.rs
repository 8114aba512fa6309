//! `plan`, `work` and `status`.

use std::fs;

use framelab_testkit::write;
use framelab_worker::remote::Cache;
use serde_json::json;

use crate::rig::{CASES, Rig, target, verdicts};

#[test]
fn a_run_is_never_green_while_a_case_is_missing_and_says_which() {
    let rig = Rig::start();
    let run = rig.plan("--shards 2 --key nightly");
    rig.work(&format!("{run} --shard 1"))
        .code(0)
        .says("Ran 2 of 2 cases");
    let state = rig.as_ci("status --key nightly --json").code(3).json();
    let missing = json!([{ "target": "demo", "case": "b" }, { "target": "demo", "case": "d" }]);
    assert_eq!(
        (&state["missing"], &state["ended"]),
        (&missing, &json!(false))
    );
    assert_eq!(
        state["progress"][1],
        json!({ "shard": 2, "planned": 2, "missing": 2, "data_missing": 0 })
    );

    rig.work(&format!("{run} --shard 1"))
        .code(0)
        .says("nothing left");
    rig.work(&format!("{run} --shard 3"))
        .code(2)
        .says("no shard 3");
    rig.work(&run).code(0).says("Ran 2 of 2 cases");
    rig.as_ci(&format!("status {run}")).code(0);
    rig.as_ci("status --key other")
        .code(2)
        .says("no run with the key");
}

#[test]
fn news_is_the_verdict_of_status_and_no_failure_of_work() {
    let rig = Rig::start();
    rig.run("");
    rig.draw("c", 200);
    let run = rig.run("");
    rig.as_ci(&format!("status {run}"))
        .code(1)
        .says(&rig.server.url("/runs/2"));
    let report = rig.report(&run);
    assert_eq!(
        verdicts(&report),
        ["a same", "b same", "c changed", "d same"]
    );
    assert!(report["cases"][2]["attempts"].as_u64() > Some(1));
}

#[test]
fn a_plan_names_what_has_not_been_pushed() {
    let rig = Rig::start();
    rig.as_ci(&format!("plan --build {}", "0".repeat(64)))
        .code(2)
        .says("`framelab build push` sends one");
    let build = rig
        .as_ci("build push --engine build --label v1 --commit abc")
        .code(0)
        .out();
    rig.as_ci(&format!("plan --build {build}"))
        .code(2)
        .says("`framelab targets push` sends one");
    rig.as_ci("targets push --list few --case a").code(0);
    let state = rig
        .as_ci(&format!("plan --build {build} --list few --json"))
        .code(0)
        .json();
    assert_eq!(
        json!([state["label"], state["commit"], state["counts"]["planned"]]),
        json!(["v1", "abc", 1])
    );

    rig.set_targets(&target("absent", &CASES, ""));
    rig.as_ci("targets push --list few")
        .code(2)
        .says("is not on this machine");
}

#[test]
fn data_that_stays_on_workers_is_checked_and_never_sent() {
    let rig = Rig::start();
    write(rig.path("games/secret/data.txt"), "licensed\n");
    rig.set_targets(&(target("demo", &["a"], "") + &target("secret", &["s"], "data = \"worker\"")));
    let run = rig.plan("");
    let digest = framelab_model::Digest::of("licensed\n").to_string();
    assert_eq!(rig.proxy.requests(&digest), [""; 0]);

    write(rig.path("other/games/secret/data.txt"), "another edition\n");
    rig.work(&format!("{run} --held-only --games other"))
        .code(0)
        .says("is not what was pushed");
    rig.work(&run)
        .code(3)
        .says("--games is not given")
        .says("no data for 1 case");
    let state = rig.as_ci(&format!("status {run} --json")).code(3).json();
    assert_eq!(
        state["counts"]["outcomes"],
        json!({ "ok": 1, "data_missing": 1 })
    );

    rig.work(&format!("{run} --held-only --games .")).code(0);
    assert_eq!(verdicts(&rig.report(&run)), ["a new", "s new"]);
}

#[test]
fn cases_that_come_with_the_build_follow_it() {
    let rig = Rig::start();
    rig.set_targets(&target("tests", &["*.lingo"], "data = \"build\""));
    for name in ["data.txt", "old.lingo", "kept.lingo"] {
        write(rig.path("build/games/tests").join(name), "");
    }
    rig.run("");
    let tests = rig.path("build/games/tests");
    fs::rename(tests.join("old.lingo"), tests.join("new.lingo")).unwrap();
    let report = rig.report(&rig.run(""));
    assert_eq!(
        verdicts(&report),
        ["kept.lingo same", "new.lingo new", "old.lingo removed"]
    );

    fs::remove_dir_all(tests).unwrap();
    let run = rig.plan("");
    rig.work(&run).code(3);
    assert_eq!(verdicts(&rig.report(&run)), ["*.lingo not_run"]);
}

#[test]
fn games_that_do_not_fit_in_the_cache_together_are_run_in_turn() {
    let rig = Rig::start();
    let names = ["one", "two", "three"];
    for name in names {
        write(rig.path(&format!("games/{name}/data.txt")), name);
        write(
            rig.path(&format!("games/{name}/large")),
            name.repeat(120_000 / name.len()),
        );
    }
    rig.set_targets(&names.map(|name| target(name, &["a"], "")).concat());
    let run = rig.plan("");
    let cache = Cache::open(&rig.path("worker-cache"), 0).unwrap();
    let largest = std::sync::Arc::new(std::sync::atomic::AtomicU64::new(0));
    let seen = largest.clone();
    rig.proxy.set_rule(move |_| {
        seen.fetch_max(cache.size(), std::sync::atomic::Ordering::SeqCst);
        crate::proxy::Action::Pass
    });
    rig.work(&format!("{run} --cache-size 200kB"))
        .code(0)
        .says("Ran 3 of 3 cases");
    let largest = largest.load(std::sync::atomic::Ordering::SeqCst);
    assert!((120_000..=200_000).contains(&largest), "{largest}");
}

#[test]
fn a_shard_keeps_the_games_that_one_worker_has_played() {
    let rig = Rig::start();
    framelab_testkit::write(rig.path("games/other/data.txt"), "other data");
    let held = "data = 'worker'";
    rig.set_targets(
        &(crate::rig::target("demo", &["a", "b"], held)
            + &crate::rig::target("other", &["c", "d"], held)),
    );
    let work = |name: &str, run: &str, shard: &serde_json::Value| {
        let line =
            format!("work --name {name} --cache {name} --games . --run {run} --shard {shard}");
        crate::rig::Ran::of(&mut rig.command(&rig.worker, &line)).code(0);
    };
    let holders =
        |run: &str| rig.as_ci(&format!("status {run} --json --holders")).json()["holders"].clone();
    let run = rig.plan("--shards 2");
    assert_eq!(holders(&run)[0]["holders"], serde_json::json!([]));
    work("ann", &run, &1.into());
    work("bob", &run, &2.into());
    let shards = holders(&rig.plan("--shards 2"));
    let mut names = [0, 1].map(|at| shards[at]["holders"].to_string());
    names.sort();
    assert_eq!(names, [r#"["ann"]"#, r#"["bob"]"#]);
}
