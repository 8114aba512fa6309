//! Without commits, a build that is run again keeps the baseline of its first run.

use crate::fixture::{Fixture, greys};

#[test]
fn a_retry_stays_red_until_its_change_is_approved() {
    let fixture = Fixture::new();
    fixture.build("old").play(greys(&[0]));
    fixture.build("old").play(greys(&[0])).is(0, "same");
    let first = fixture.build("new").play(greys(&[99])).is(1, "changed");
    for _ in 0..2 {
        let retry = fixture.play(greys(&[99])).is(1, "changed");
        assert_eq!(
            (&retry["baseline"], &retry["change"]),
            (&2.into(), &first["change"])
        );
    }
    fixture.framelab(&["approve", "3"]);
    fixture.play(greys(&[99])).is(0, "changed");
    fixture.build("newer").play(greys(&[99])).is(0, "same");
}

#[test]
fn a_retry_stays_red_after_another_build_and_after_a_way_back() {
    let fixture = Fixture::new();
    fixture.build("old").play(greys(&[0]));
    fixture.build("new").play(greys(&[99]));
    fixture.build("newer").play(greys(&[99])).is(0, "same");
    assert_eq!(
        fixture.build("new").play(greys(&[99])).is(1, "changed")["baseline"],
        1
    );
    for _ in 0..2 {
        assert_eq!(
            fixture.build("old").play(greys(&[0])).is(1, "changed")["baseline"],
            4
        );
    }
}

#[test]
fn a_build_that_draws_something_else_than_last_time_is_news() {
    let fixture = Fixture::new();
    fixture.build("old").play(greys(&[0]));
    fixture.build("new").play(greys(&[99]));
    assert_eq!(fixture.play(greys(&[0])).is(1, "changed")["baseline"], 2);
}

#[test]
fn a_removed_case_stays_removed_in_a_retry() {
    let fixture = Fixture::new();
    fixture.stage("outro", &[greys(&[0])]);
    fixture.target(&["intro", "outro"], "");
    fixture.build("old").play(greys(&[0]));
    fixture.target(&["outro"], "");
    let first = fixture.build("new").run(&[]).is(1, "removed");
    assert_eq!(fixture.run(&[]).is(1, "removed")["change"], first["change"]);
    assert_eq!(fixture.build("newer").run(&[]).code, 0);
}

#[test]
fn a_new_case_that_fails_stays_red_in_a_retry() {
    let fixture = Fixture::new();
    fixture.stage("outro", &[greys(&[0])]);
    fixture.target(&["outro"], "");
    fixture.build("old").run(&[]);
    fixture.target(&["intro", "outro"], "");
    let first = fixture
        .build("new")
        .play(greys(&[0]).crashing())
        .is(1, "new");
    let retry = fixture.play(greys(&[0]).crashing()).is(1, "new");
    assert_eq!(retry["change"], first["change"]);
}

#[test]
fn a_lucky_retry_does_not_disprove_a_flake() {
    for flags in [
        &["--commit", "one", "--branch", "topic"][..],
        &["--commit", "one"],
        &[],
    ] {
        let fixture = Fixture::new();
        fixture.build("old").play(greys(&[0]));
        fixture.stage("intro", &[greys(&[0]).crashing(), greys(&[0])]);
        let flake = fixture.build("new").run(flags).is(1, "flaky");
        for _ in 0..2 {
            let retry = fixture.play_with(greys(&[0]), flags).is(1, "flaky");
            assert_eq!(retry["change"], flake["change"]);
        }
        assert_eq!(fixture.framelab(&["approve", "4"]).code, 0);
        fixture.play_with(greys(&[0]), flags).is(0, "flaky");
        assert_eq!(fixture.framelab(&["fsck"]).code, 0);
    }
}

#[test]
fn a_commit_keeps_its_place_when_gc_takes_its_run() {
    let fixture = Fixture::new();
    let play = |commit, level| fixture.play_with(greys(&[level]), &["--commit", commit]);
    for (commit, level) in [("a", 0), ("b", 0), ("c", 0), ("d", 99)] {
        play(commit, level);
    }
    fixture.framelab(&["gc", "--keep", "1"]);
    play("b", 0).is(0, "same");
    play("e", 99).is(0, "same");
}
