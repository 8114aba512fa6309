//! The way to the server may fail at any moment.

use framelab_model::Digest;

use crate::proxy::Action;
use crate::rig::{Ran, Rig, verdicts};

const ALL_NEW: [&str; 4] = ["a new", "b new", "c new", "d new"];

#[test]
fn every_call_survives_a_lost_answer_and_a_busy_proxy() {
    let rig = Rig::start();
    let mut seen = std::collections::HashMap::new();
    rig.proxy.set_rule(move |request| {
        match *seen
            .entry(request.to_owned())
            .and_modify(|it| *it += 1)
            .or_insert(1)
        {
            1 => Action::LoseAnswer,
            2 => Action::Answer(503, "try later".into()),
            _ => Action::Pass,
        }
    });
    // The plan and the first result each reached the lab twice.
    assert_eq!(rig.run(""), "1");
    assert_eq!(rig.proxy.requests("POST /api/v1/plans").len(), 3);
    assert_eq!(rig.in_lab("runs").code(0).out().lines().count(), 2);
    let report = rig.report("1");
    assert_eq!(verdicts(&report), ALL_NEW);
    assert!(
        report["cases"]
            .as_array()
            .unwrap()
            .iter()
            .all(|case| case["attempts"] == 1)
    );
}

#[test]
fn a_download_that_is_spoilt_is_fetched_again_and_never_used() {
    let rig = Rig::start();
    let run = rig.plan("");
    let data = format!("GET /api/v1/blobs/file/{}", Digest::of("the demo's data\n"));
    rig.proxy.intercept(&data, 0..usize::MAX, Action::Garble);
    rig.work(&run).code(3).says("does not match that digest");
    assert_eq!(rig.report(&run)["counts"]["outcomes"]["data_missing"], 4);

    rig.proxy.intercept(&data, 0..1, Action::Garble);
    rig.work(&run).code(0);
    assert_eq!(rig.proxy.requests(&data).len(), 2);
    assert_eq!(verdicts(&rig.report(&run)), ALL_NEW);
}

#[test]
fn a_server_that_stays_away_is_named_with_the_cause() {
    let rig = Rig::start();
    rig.proxy.set_rule(|_| Action::Answer(502, String::new()));
    let failed = rig.as_ci("status 1 --patience 1").code(3);
    failed.says(&format!(
        "cannot use the lab at {}/: 502 Bad Gateway",
        rig.proxy.url()
    ));
    // Pauses double from a tenth of a second, less their spread.
    assert!((2..=7).contains(&rig.proxy.requests("").len()));

    rig.proxy.set_rule(|_| Action::Answer(200, "<html>".into()));
    rig.as_ci("status 1")
        .code(3)
        .says("does not answer as a lab");
    rig.proxy.set_rule(|_| Action::Answer(413, "<html>".into()));
    rig.as_ci("targets push")
        .code(2)
        .says("check the address and any proxy");
    let mut nowhere = crate::rig::framelab(&rig.path(""));
    nowhere
        .args(["status", "1", "--server", "localhost:8420"])
        .env("FRAMELAB_TOKEN", "x");
    Ran::of(&mut nowhere).code(2).says("is not a lab's address");
}

#[test]
fn a_second_push_sends_only_what_changed() {
    let rig = Rig::start();
    let sent = |line| rig.as_ci(line).code(0).json()["pushed"]["sent_files"].clone();
    assert_eq!(sent("build push --engine build --json"), 2);
    assert_eq!(sent("targets push --json"), 1);
    rig.draw("plain", 9);
    assert_eq!(sent("build push --engine build --json"), 1);
    assert_eq!(sent("targets push --json"), 0);
}
