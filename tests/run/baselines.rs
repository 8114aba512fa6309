//! Which earlier result a case is compared with, where there is no repository.

use serde_json::json;

use crate::fixture::{Fixture, frame_changes, greys};

#[test]
fn a_change_after_a_quiet_run_is_found() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0, 0]));
    fixture.play(greys(&[0, 0])).is(0, "same");
    let case = fixture.play(greys(&[0, 99])).is(1, "changed");
    assert_eq!(
        (&case["baseline"], frame_changes(&case)),
        (&json!(2), vec!["2 pixels 64".to_owned()])
    );
}

#[test]
fn a_change_during_a_series_of_crashes_is_found_when_it_ends() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0, 0, 0]).printing("-- 1").printing("-- 2"));
    fixture
        .play(greys(&[0]).printing("-- 1").crashing())
        .is(1, "broken");
    let case = fixture
        .play(greys(&[0]).printing("-- 1").crashing())
        .is(0, "same");
    assert_eq!(frame_changes(&case), ["2 missing 0", "3 missing 0"]);
    let case = fixture
        .play(greys(&[0, 0, 99]).printing("-- 1").printing("-- two"))
        .is(1, "changed");
    assert_eq!(
        (&case["baseline"], &case["frames_baseline"]),
        (&json!(3), &json!(1))
    );
    assert_eq!(frame_changes(&case), ["3 pixels 64"]);
    assert_eq!(case["replay"]["line"], 2);
}

#[test]
fn a_change_before_the_crash_is_news_once_and_again_at_the_recovery() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0, 0]));
    fixture.play(greys(&[0]).crashing()).is(1, "broken");
    fixture.play(greys(&[99]).crashing()).is(1, "changed");
    fixture.play(greys(&[99]).crashing()).is(0, "same");
    fixture.play(greys(&[99, 0])).is(1, "changed");
}

#[test]
fn a_crash_that_comes_sooner_is_a_change() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0, 0, 0]));
    fixture.play(greys(&[0, 0]).crashing());
    fixture.play(greys(&[0]).crashing()).is(1, "changed");
}

#[test]
fn a_case_that_plays_for_the_first_time_is_fixed() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]).crashing());
    assert_eq!(
        frame_changes(&fixture.play(greys(&[0, 9])).is(0, "fixed")),
        ["2 added 0"]
    );
}

#[test]
fn an_error_that_a_crash_hid_is_not_new() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]).printing("BUILDBOT: old"));
    fixture.play(greys(&[0]).crashing());
    fixture
        .play(greys(&[0]).printing("BUILDBOT: old"))
        .is(0, "fixed");
}

#[test]
fn a_run_that_left_a_case_out_is_not_its_baseline() {
    let fixture = Fixture::new();
    fixture.target(&["intro", "outro"], "");
    fixture.stage("outro", &[greys(&[0])]);
    fixture.play(greys(&[0]));
    fixture.run(&["--case", "outro"]);
    let ended = fixture.play(greys(&[99]));
    assert_eq!(
        (
            &ended.is(1, "changed")["baseline"],
            &ended.case("outro")["baseline"]
        ),
        (&json!(1), &json!(2))
    );
}

#[test]
fn a_retried_commit_stays_red() {
    let fixture = Fixture::new();
    fixture.play_with(greys(&[0]), &["--commit", "one"]);
    fixture
        .play_with(greys(&[99]), &["--commit", "two"])
        .is(1, "changed");
    assert_eq!(
        fixture
            .play_with(greys(&[99]), &["--commit", "two"])
            .is(1, "changed")["baseline"],
        1
    );
    fixture
        .play_with(greys(&[99]), &["--commit", "three"])
        .is(0, "same");
    assert_eq!(
        fixture
            .play_with(greys(&[99]), &["--commit", "two"])
            .is(1, "changed")["baseline"],
        1
    );
    // A retry of an old commit does not make it the newest.
    fixture
        .play_with(greys(&[0]), &["--commit", "one"])
        .is(0, "new");
    assert_eq!(
        fixture
            .play_with(greys(&[99]), &["--commit", "four"])
            .is(0, "same")["baseline"],
        4
    );
}

#[test]
fn baselines_stay_within_a_series() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    fixture
        .play_with(greys(&[99]), &["--series", "asan"])
        .is(0, "new");
    assert_eq!(fixture.play(greys(&[0])).is(0, "same")["baseline"], 1);
}

#[test]
fn runs_are_named_by_number_label_or_commit() {
    let fixture = Fixture::new();
    fixture.play_with(greys(&[0]), &["--label", "v1", "--commit", "abcdef0123"]);
    fixture.play_with(greys(&[99]), &["--label", "v2", "--commit", "abcdef4567"]);
    for (old, new) in [("1", "2"), ("v1", "v2"), ("abcdef0", "latest")] {
        let ended = fixture.framelab(&["compare", old, new, "--json"]);
        assert_eq!(
            (&ended.is(1, "changed")["baseline"], &ended.json()["run"]),
            (&json!(1), &json!(2))
        );
    }
    assert!(
        fixture
            .framelab(&["compare", "abcdef", "2"])
            .stderr
            .contains("more than one commit")
    );
    let runs = fixture.framelab(&["runs", "--json"]).json();
    assert_eq!(
        (&runs["runs"][0]["label"], &runs["runs"][0]["status"]),
        (&json!("v2"), &json!("news"))
    );
}
