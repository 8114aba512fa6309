//! Further attempts, and what it means when they disagree.

use serde_json::json;

use crate::bench::{Bench, Ended, Scene, greys};

fn usual() -> Scene {
    greys(&[0, 0])
}

fn odd() -> Scene {
    greys(&[0, 99])
}

fn attempts(bench: &Bench, scenes: &[Scene]) -> Ended {
    bench.stage("intro", scenes);
    bench.run(&[])
}

#[test]
fn only_news_is_confirmed_and_only_within_the_budget() {
    let bench = Bench::new();
    let starts = |level, args: &[&str]| {
        bench.play_with(greys(&[level]), args);
        bench.starts("intro")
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
    let bench = Bench::new();
    bench.play(usual());
    let case = attempts(&bench, &[odd(), usual()]).is(1, "flaky");
    assert_eq!(
        (&case["attempts"], &case["frame_changes"][0]["frame"]),
        (&json!(2), &json!("2"))
    );

    bench.play(usual()).is(0, "same");
    assert_eq!(
        bench.play(odd()).is(0, "flaky")["notes"],
        json!(["known_flake"])
    );
    bench.play(usual()).is(0, "flaky");
    attempts(&bench, &[greys(&[0, 200]), usual()]).is(1, "flaky");
    bench.play(greys(&[50, 0])).is(1, "changed");
    // The case has moved on, and the old variants excuse nothing.
    bench.play(odd()).is(1, "changed");
}

#[test]
fn a_rejected_variant_excuses_nothing_whenever_it_is_rejected() {
    let bench = Bench::new();
    bench.play(usual());
    let flake = attempts(&bench, &[odd(), usual()]).is(1, "flaky");
    bench.play(odd()).is(0, "same");
    bench.framelab(&["reject", "2"]);
    assert_eq!(bench.report("3").is(1, "changed")["baseline"], 1);
    bench.play(usual()).is(1, "changed");
    let again = attempts(&bench, &[odd(), usual()]).is(1, "flaky");
    assert_eq!(again["change"], flake["change"]);
    assert_eq!(again["review"]["decision"], "rejected");
    bench.play(odd()).is(1, "changed");
}

#[test]
fn a_fix_is_confirmed_so_that_one_lucky_attempt_does_not_give_it() {
    let bench = Bench::new();
    let crash = || greys(&[0]).crashing();
    bench.play(crash());
    attempts(&bench, &[usual(), crash()]).is(1, "flaky");
    let bench = Bench::new();
    bench.play(crash());
    assert_eq!(bench.play(usual()).is(0, "fixed")["attempts"], 3);
}

#[test]
fn an_intermittent_crash_is_flaky() {
    let bench = Bench::new();
    bench.play(usual());
    assert_eq!(
        attempts(&bench, &[greys(&[0]).crashing(), usual()]).is(1, "flaky")["outcome"],
        "crashed"
    );
    bench.play(usual()).is(0, "same");
}

#[test]
fn a_flake_on_a_branch_is_not_known_to_main() {
    let bench = Bench::new();
    bench.play(usual());
    bench.stage("intro", &[odd(), usual()]);
    bench.run(&["--branch", "topic"]).is(1, "flaky");
    attempts(&bench, &[odd(), usual()]).is(1, "flaky");
}

#[test]
fn an_engine_that_varies_one_time_in_three_is_flaky_and_a_regression_in_it_is_caught() {
    let bench = Bench::new();
    let mut random = fastrand::Rng::with_seed(3);
    let mut run = |first: u8| {
        let scenes: Vec<_> = (0..3)
            .map(|_| greys(&[first, if random.u8(..3) == 0 { 99 } else { 0 }]))
            .collect();
        let ended = attempts(&bench, &scenes);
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
    let bench = Bench::new();
    bench.target(&["intro", "outro"], "[target.case.intro]\ntimeout = '3s'");
    bench.stage("outro", &[usual()]);
    bench.play(usual());
    bench.stage("outro", &[usual().then("sleep 1")]);
    let case = attempts(&bench, &[greys(&[0]).then("sleep 60"), usual()]).is(0, "same");
    assert_eq!(
        (&case["attempts"], &case["notes"]),
        (&json!(2), &json!(["slow_under_load"]))
    );
}
