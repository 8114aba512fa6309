//! The first verdict that applies.

use serde_json::json;

use crate::fixture::{Fixture, frame_changes, greys};

const ERROR: &str = "WARNING: BUILDBOT: no such cast member";

#[test]
fn a_first_run_is_new_and_only_a_failure_in_it_is_news() {
    let case = Fixture::new().play(greys(&[0, 9])).is(0, "new");
    assert_eq!(
        (&case["outcome"], &case["frames"], &case["baseline"]),
        (&json!("ok"), &json!(2), &json!(null))
    );
    let case = Fixture::new()
        .play(greys(&[0]).printing(ERROR))
        .is(1, "new");
    assert_eq!(
        (&case["outcome"], &case["log_errors"]),
        (&json!("failed"), &json!([ERROR]))
    );
}

#[test]
fn a_case_that_fails_just_as_before_is_the_same() {
    for scene in [
        greys(&[0]).printing(ERROR),
        greys(&[0]).crashing(),
        greys(&[]),
    ] {
        let fixture = Fixture::new();
        fixture.play(scene.clone()).is(1, "new");
        fixture.play(scene).is(0, "same");
    }
}

#[test]
fn a_worse_outcome_is_broken_and_a_better_one_fixed() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0, 9]));
    let case = fixture.play(greys(&[0]).crashing()).is(1, "broken");
    assert_eq!(case["outcome"], "crashed");
    assert_eq!(frame_changes(&case), ["2 missing 0"]);
    fixture.play(greys(&[0, 9])).is(0, "fixed");
}

#[test]
fn a_new_error_line_breaks_a_case_that_already_fails() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]).printing(ERROR));
    let case = fixture
        .play(greys(&[0]).printing("BUILDBOT: another"))
        .is(1, "broken");
    assert_eq!(
        (&case["new_errors"], &case["gone_errors"]),
        (&json!(["BUILDBOT: another"]), &json!([ERROR]))
    );
    fixture
        .play(
            greys(&[0])
                .printing("BUILDBOT: another")
                .printing("BUILDBOT: another"),
        )
        .is(1, "broken");
}

#[test]
fn another_kind_of_crash_is_broken() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]).crashing());
    fixture
        .play(greys(&[0]).then("kill -ABRT $$"))
        .is(1, "broken");
}

#[test]
fn losing_errors_is_a_fix_unless_the_picture_changes_too() {
    let fixture = Fixture::new();
    fixture.target(&["intro"], "log = { replay = ['^-- '] }");
    fixture.play(greys(&[0]).printing(ERROR).printing("BUILDBOT: another"));
    fixture.play(greys(&[0]).printing(ERROR)).is(0, "fixed");
    assert_eq!(
        fixture.play(greys(&[200])).is(1, "changed")["outcome"],
        "ok"
    );
}

#[test]
fn other_output_is_a_change_at_its_first_line() {
    let fixture = Fixture::new();
    fixture.play(
        greys(&[0])
            .printing("-- 1")
            .printing("-- 2")
            .printing("-- 3"),
    );
    let case = fixture
        .play(greys(&[0]).printing("-- 1").printing("-- two"))
        .is(1, "changed");
    assert_eq!(
        case["replay"],
        json!({"line": 2, "old": "-- 2", "new": "-- two"})
    );
    assert_eq!(
        fixture.framelab(&["log", "1", "intro"]).stdout,
        "-- 1\n-- 2\n-- 3\n"
    );
}

#[test]
fn the_raw_log_is_kept_only_where_there_is_news() {
    let fixture = Fixture::new();
    fixture.target(&["intro"], "log = { masks = ['took \\d+'] }");
    fixture.play(greys(&[0]).printing("took 17"));
    fixture.play(greys(&[0]).printing("took 18")).is(0, "same");
    fixture
        .play(greys(&[99]).printing("took 19"))
        .is(1, "changed");
    assert_eq!(fixture.framelab(&["log", "2", "intro", "--raw"]).code, 2);
    assert_eq!(
        fixture.framelab(&["log", "3", "intro", "--raw"]).stdout,
        "took 19\n"
    );
}

#[test]
fn a_log_that_was_cut_short_is_compared_as_far_as_both_go() {
    let fixture = Fixture::new();
    let flood = |first: &str| greys(&[0]).printing(first).then("yes -- '-- again'");
    fixture.target(&["intro"], "limits = { log = '4KiB' }");
    assert_eq!(
        fixture.play(flood("-- a")).is(1, "new")["outcome"],
        "timed_out"
    );
    fixture.target(&["intro"], "limits = { log = '7KiB' }");
    fixture.play(flood("-- a")).is(0, "same");
    assert_eq!(
        fixture.play(flood("-- b")).is(1, "changed")["replay"]["line"],
        1
    );
}

#[test]
fn a_case_that_leaves_an_unfiltered_target_is_removed_once() {
    let fixture = Fixture::new();
    fixture.stage("intro", &[greys(&[0])]);
    fixture.stage("outro", &[greys(&[0])]);
    fixture.target(&["intro", "outro"], "");
    fixture.run(&[]);
    let filtered = fixture.run(&["--case", "outro"]);
    assert_eq!(
        (
            filtered.code,
            filtered.json()["cases"].as_array().unwrap().len()
        ),
        (0, 1)
    );
    fixture.target(&["outro"], "");
    let left = fixture.run(&[]);
    assert_eq!(left.is(1, "removed")["baseline"], 1);
    assert_eq!(left.json()["complete"], true);
    assert_eq!(fixture.run(&[]).code, 0);
    fixture
        .framelab(&["compare", "1", "4", "--json"])
        .is(1, "removed");
    assert_eq!(fixture.framelab(&["compare", "1", "2"]).code, 0);
}

#[test]
fn a_missing_folder_makes_the_run_incomplete_and_that_beats_news() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    let mut toml = std::fs::read_to_string(fixture.path("framelab.toml")).unwrap();
    toml += &toml.replace("'game'", "'absent'").replace("intro", "other");
    std::fs::write(fixture.path("framelab.toml"), toml).unwrap();
    let ended = fixture.play(greys(&[99]));
    ended.is(3, "changed");
    let other = ended.case("other");
    assert_eq!(
        (&other["outcome"], &other["verdict"]),
        (&json!("data_missing"), &json!("not_run"))
    );
    assert_eq!(ended.json()["complete"], false);
    // Nobody knows how a case compares with a run that did not run it.
    assert_eq!(fixture.framelab(&["compare", "2", "2"]).code, 3);
}

#[test]
fn other_data_or_settings_than_the_baselines_are_noted() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    std::fs::write(fixture.path("game/data"), "patched").unwrap();
    assert_eq!(
        fixture.play(greys(&[0])).is(0, "same")["notes"],
        json!(["data_differs"])
    );
    fixture.target(&["intro"], "timeout = '1m'");
    assert_eq!(
        fixture.play(greys(&[0])).is(0, "same")["notes"],
        json!(["settings_differ"])
    );
    assert_eq!(fixture.play(greys(&[0])).is(0, "same")["notes"], json!([]));
}

#[test]
fn results_are_reused_only_for_the_same_build_data_and_settings() {
    let fixture = Fixture::new();
    let starts_with_reuse = || {
        fixture.play_with(greys(&[0]), &["--reuse"]).is(0, "same");
        fixture.starts("intro")
    };
    fixture.play(greys(&[0]));
    assert_eq!(starts_with_reuse(), 0);
    assert_eq!(
        fixture.report("2").case("intro")["notes"],
        json!(["reused"])
    );
    std::fs::write(fixture.path("game/data"), "patched").unwrap();
    assert_eq!(starts_with_reuse(), 1);
    std::fs::write(fixture.path("engine/library"), "rebuilt").unwrap();
    assert_eq!(starts_with_reuse(), 1);
    fixture.target(&["intro"], "args = ['--fast']");
    assert_eq!(starts_with_reuse(), 1);
    assert_eq!(starts_with_reuse(), 0);
}

#[test]
fn a_lone_script_never_justifies_reuse() {
    let fixture = Fixture::new();
    let run = |scene| {
        fixture.stage("intro", &[scene]);
        fixture.framelab(&["run", "--engine", "engine/play", "--reuse", "--json"])
    };
    run(greys(&[0]));
    run(greys(&[99])).is(1, "changed");
}
