//! What a run takes once it is over, and which plans are one run.

use framelab_model::{CaseKey, CaseResult, Outcome, Output, RunId};
use serde_json::{Value, json};

use crate::rig::{CASES, Rig, target, verdicts};

fn post(rig: &Rig, run: &str, attempt: u32) -> crate::server::Answer {
    let result = CaseResult {
        run: RunId(run.parse().unwrap()),
        key: CaseKey::new("demo", "b"),
        attempt,
        output: Output::bare(Outcome::Ok),
        millis: 1,
        worker: "one".into(),
        under_load: false,
        raw_log: None,
    };
    rig.server
        .call("POST", "/api/v1/results", &rig.worker, &json!(result))
}

#[test]
fn an_attempt_that_nobody_asked_for_is_refused() {
    let rig = Rig::start();
    rig.run("");
    rig.draw("b", 200);
    let run = rig.run("--branch topic --confirm 0");
    rig.in_lab(&format!("reject {run}")).code(0);
    let before = rig.report(&run);
    for attempt in [2, 3] {
        assert!(
            post(&rig, &run, attempt)
                .expect(400)
                .text()
                .contains("did not ask")
        );
    }
    post(&rig, &run, 1).expect(200);
    assert_eq!(rig.report(&run), before);
    post(&rig, &rig.plan(""), 2).expect(400);
}

#[test]
fn a_run_that_was_closed_or_given_up_days_ago_takes_no_result_until_it_is_planned_again() {
    let rig = Rig::start();
    let closed = rig.plan("--key closed");
    rig.as_ci("status --key closed --close").code(3);
    let forgotten = rig.plan("--key forgotten");
    let db = rusqlite::Connection::open(rig.path("lab/framelab.db")).unwrap();
    let sql = "UPDATE runs SET updated = updated - iif(key = 'closed', 2, 8) * 24 * 3600";
    db.execute(sql, []).unwrap();
    for (run, key) in [(closed, "closed"), (forgotten, "forgotten")] {
        post(&rig, &run, 1).expect(403);
        rig.work(&run).code(2).says("planning it again");
        assert_eq!(rig.plan(&format!("--key {key}")), run);
        rig.work(&run).code(0);
    }
}

#[test]
fn a_key_does_not_hand_one_commit_the_run_of_another() {
    let rig = Rig::start();
    let job = |flags: &str| rig.as_ci(&format!("run --engine build/scummvm {flags}"));
    job("--key one --commit a").code(0);
    job("--key one --commit b").code(2).says("another commit");
    job("--key one --commit a --branch topic")
        .code(2)
        .says("another branch");
    job("--key two --label old").code(0);
    job("--key two --label new").code(2).says("another label");
}

#[test]
fn a_target_that_leaves_a_pushed_list_is_removed() {
    let rig = Rig::start();
    framelab_testkit::write(rig.path("games/other/data"), "other");
    let demo = target("demo", &CASES, "");
    rig.set_targets(&(demo.clone() + &target("other", &["e"], "")));
    rig.as_ci("targets push").code(0);
    rig.run("");
    rig.set_targets(&demo);
    rig.as_ci("targets push").code(0);
    assert_eq!(verdicts(&rig.report(&rig.run("")))[4], "e removed");
}

#[test]
fn a_shard_names_each_baseline_by_one_digest_unless_an_older_worker_asks() {
    let rig = Rig::start();
    rig.run("");
    let run = rig.plan("");
    let get = |path: String| {
        let path = format!("/api/v1/runs/{run}/{path}");
        rig.server.call("GET", &path, &rig.worker, &Value::Null)
    };
    let (plain, compact) = (
        get("shard".into()).json(),
        get("shard?compact=true".into()).json(),
    );
    assert_eq!(
        (&compact["cases"][0]["frames"], &plain["tracks"]),
        (&json!([]), &Value::Null)
    );
    let track = get(format!("tracks/{}", compact["tracks"][0].as_str().unwrap())).json();
    assert_eq!(
        (&track, track.as_array().unwrap().len()),
        (&plain["cases"][0]["frames"], 1)
    );
    get(format!("tracks/{}", "0".repeat(64))).expect(404);
}
