//! Further attempts, and what it means when they disagree.

use serde_json::json;

use crate::fixture::{Ended, Fixture, Scene, greys};

fn usual() -> Scene {
    greys(&[0, 0])
}

fn odd() -> Scene {
    greys(&[0, 99])
}

fn attempts(fixture: &Fixture, scenes: &[Scene]) -> Ended {
    fixture.stage("intro", scenes);
    fixture.run(&[])
}

#[test]
fn only_news_is_confirmed_and_only_within_the_budget() {
    let fixture = Fixture::new();
    let starts = |level, args: &[&str]| {
        fixture.play_with(greys(&[level]), args);
        fixture.starts("intro")
    };
    assert_eq!([starts(0, &[]), starts(0, &[]), starts(20, &[])], [1, 1, 3]);
    assert_eq!(
        [
            starts(40, &["--confirm", "0"]),
            starts(60, &["--confirm-budget", "1"])
        ],
        [1, 2]
    );
}

#[test]
fn a_flake_is_news_once_and_then_only_its_known_variants_pass() {
    let fixture = Fixture::new();
    fixture.play(usual());
    let case = attempts(&fixture, &[odd(), usual()]).is(1, "flaky");
    assert_eq!(
        (&case["attempts"], &case["frame_changes"][0]["frame"]),
        (&json!(2), &json!("2"))
    );

    fixture.play(usual()).is(0, "same");
    assert_eq!(
        fixture.play(odd()).is(0, "flaky")["notes"],
        json!(["known_flake"])
    );
    fixture.play(usual()).is(0, "flaky");
    attempts(&fixture, &[greys(&[0, 200]), usual()]).is(1, "flaky");
    fixture.play(greys(&[50, 0])).is(1, "changed");
    // The case has moved on, and the old variants excuse nothing.
    fixture.play(odd()).is(1, "changed");
}

#[test]
fn a_rejected_variant_excuses_nothing_whenever_it_is_rejected() {
    let fixture = Fixture::new();
    fixture.play(usual());
    let flake = attempts(&fixture, &[odd(), usual()]).is(1, "flaky");
    fixture.play(odd()).is(0, "same");
    fixture.framelab(&["reject", "2"]);
    assert_eq!(fixture.report("3").is(1, "changed")["baseline"], 1);
    fixture.play(usual()).is(1, "changed");
    let again = attempts(&fixture, &[odd(), usual()]).is(1, "flaky");
    assert_eq!(again["change"], flake["change"]);
    assert_eq!(again["review"]["decision"], "rejected");
    fixture.play(odd()).is(1, "changed");
}

#[test]
fn a_fix_is_confirmed_so_that_one_lucky_attempt_does_not_give_it() {
    let fixture = Fixture::new();
    let crash = || greys(&[0]).crashing();
    fixture.play(crash());
    attempts(&fixture, &[usual(), crash()]).is(1, "flaky");
    let fixture = Fixture::new();
    fixture.play(crash());
    assert_eq!(fixture.play(usual()).is(0, "fixed")["attempts"], 3);
}

#[test]
fn an_intermittent_crash_is_flaky() {
    let fixture = Fixture::new();
    fixture.play(usual());
    assert_eq!(
        attempts(&fixture, &[greys(&[0]).crashing(), usual()]).is(1, "flaky")["outcome"],
        "crashed"
    );
    fixture.play(usual()).is(0, "same");
}

#[test]
fn a_flake_on_a_branch_is_not_known_to_main() {
    let fixture = Fixture::new();
    fixture.play(usual());
    fixture.stage("intro", &[odd(), usual()]);
    fixture.run(&["--branch", "topic"]).is(1, "flaky");
    attempts(&fixture, &[odd(), usual()]).is(1, "flaky");
}

#[test]
fn an_engine_that_varies_one_time_in_three_is_flaky_and_a_regression_in_it_is_caught() {
    let fixture = Fixture::new();
    let mut random = fastrand::Rng::with_seed(3);
    let mut run = |first: u8| {
        let scenes: Vec<_> = (0..3)
            .map(|_| greys(&[first, if random.u8(..3) == 0 { 99 } else { 0 }]))
            .collect();
        let ended = attempts(&fixture, &scenes);
        (ended.code, ended.case("intro")["verdict"].clone())
    };
    let runs: Vec<_> = (0..16).map(|_| run(0)).collect();
    let reported = runs
        .iter()
        .position(|(code, verdict)| *code == 1 && verdict == "flaky")
        .expect("the flake is reported");
    assert!(
        reported < 10 && runs[reported + 1..].iter().all(|(code, _)| *code == 0),
        "{runs:?}"
    );
    assert_eq!(run(50).0, 1);
}

#[test]
fn a_time_out_under_load_is_tried_again_alone() {
    let fixture = Fixture::new();
    fixture.target(&["intro", "outro"], "[target.case.intro]\ntimeout = '3s'");
    fixture.stage("outro", &[usual()]);
    fixture.play(usual());
    fixture.stage("outro", &[usual().then("sleep 1")]);
    let case = attempts(&fixture, &[greys(&[0]).then("sleep 60"), usual()]).is(0, "same");
    assert_eq!(
        (&case["attempts"], &case["notes"]),
        (&json!(2), &json!(["slow_under_load"]))
    );
}
