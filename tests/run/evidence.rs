//! Evidence that a play loses is news, unless the wall clock took it from the tail.

use framelab_testkit::write;
use serde_json::json;

use crate::fixture::{Fixture, Scene, greys};

fn hanging(levels: &[u8]) -> Scene {
    greys(levels).then("sleep 60")
}

fn with_time_limit() -> Fixture {
    let fixture = Fixture::new();
    fixture.target(&["intro"], "timeout = '3s'");
    fixture
}

#[test]
fn a_known_failure_that_stops_drawing_is_news_once() {
    for settings in ["exit_codes = { 1 = 'failed' }", ""] {
        let fixture = Fixture::new();
        fixture.target(&["intro"], settings);
        fixture.play(greys(&[0, 0, 0]).printing("a").then("exit 1"));
        assert_eq!(fixture.play(greys(&[0]).then("exit 1")).code, 1);
        assert_eq!(fixture.play(greys(&[]).then("exit 1")).code, 1);
        fixture.play(greys(&[]).then("exit 1")).is(0, "same");
    }
}

#[test]
fn a_hang_that_becomes_nothing_is_no_fix() {
    let fixture = with_time_limit();
    fixture.play(hanging(&[0; 10]));
    assert_eq!(
        fixture.play(greys(&[])).is(1, "broken")["outcome"],
        "no_output"
    );
}

#[test]
fn a_short_hang_is_news_and_does_not_erase_the_baseline() {
    let fixture = with_time_limit();
    fixture.play(hanging(&[0; 10]));
    fixture.play(hanging(&[0; 6])).is(0, "same");
    fixture.play(hanging(&[])).is(1, "changed");
    assert!(
        fixture
            .framelab(&["report"])
            .stdout
            .contains("less than half as far")
    );
    let case = fixture.play(hanging(&[99; 10])).is(1, "changed");
    assert_eq!(case["frame_changes"].as_array().unwrap().len(), 10);
    assert_eq!(
        (&case["baseline"], &case["frames_baseline"]),
        (&json!(3), &json!(2))
    );
}

#[test]
fn a_hang_that_falls_short_beside_other_cases_is_run_again_alone() {
    let fixture = Fixture::new();
    fixture.target(&["intro", "outro"], "[target.case.intro]\ntimeout = '3s'");
    fixture.stage("outro", &[greys(&[0]).then("sleep 1")]);
    fixture.play(hanging(&[0; 10]));
    fixture.stage("intro", &[hanging(&[0; 2]), hanging(&[0; 9])]);
    let case = fixture.run(&[]).is(0, "same");
    assert_eq!((&case["attempts"], &case["frames"]), (&json!(2), &json!(9)));
}

/// A play that prints some lines, shows two pictures as SDL saves them, and is then stopped.
fn stopped_after(fixture: &Fixture, lines: &[&str], flags: &[&str]) -> crate::fixture::Ended {
    for level in [1_u8, 2] {
        let mut bitmap =
            b"BM\x3a\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\x01\0\0\0\x01\0\0\0\x01\0\x18\0".to_vec();
        bitmap.resize(54, 0);
        bitmap.extend([level * 99, 0, 0, 0]);
        write(
            fixture.path(&format!("screens/SDL_window1-0000000{level}.bmp")),
            bitmap,
        );
    }
    let toml = "[[target]]\nname = 'game'\ndriver = 'command'\npath = 'game'\ncases = ['intro']\n\
                command = ['{engine}', '{case}', '{out}']\nsdl = { frames = 2, skip = 0 }\n\
                log = { ignore = ['^tick'] }\ntraces = { files = '*.jsonl' }";
    write(fixture.path("framelab.toml"), toml);
    let end = format!(
        "grep '^{{' \"$n/log\" >\"$2/state.jsonl\"; cp '{}'/* \"$OLDPWD\"; while sleep 0.05; do echo tick; done",
        fixture.path("screens").display()
    );
    let scene = lines
        .iter()
        .fold(greys(&[]), |scene, line| scene.printing(line));
    fixture.play_with(scene.then(&end), flags)
}

#[test]
fn an_approval_covers_no_line_that_was_not_shown() {
    let fixture = Fixture::new();
    let push = |lines| stopped_after(&fixture, lines, &["--branch", "topic"]);
    stopped_after(&fixture, &["v1", "score=100"], &[]).is(0, "new");
    push(&["v2", "score=100"]).is(1, "changed");
    fixture.framelab(&["approve", "2"]);
    push(&["v2", "score=100"]).is(0, "changed");
    push(&["v2", "score=0"]).is(1, "changed");
    push(&["v2"]).is(1, "changed");
}

#[test]
fn a_play_that_is_stopped_as_planned_owes_its_last_line() {
    let fixture = Fixture::new();
    stopped_after(&fixture, &["v1", "score=100"], &[]);
    stopped_after(&fixture, &["v1", "score=100"], &[]).is(0, "same");
    assert_eq!(
        stopped_after(&fixture, &["v1"], &[]).is(1, "changed")["replay"],
        json!({"line": 2, "old": "score=100", "new": null})
    );
}

#[test]
fn and_its_last_record_of_state() {
    let fixture = Fixture::new();
    stopped_after(&fixture, &["{\"x\":1}"], &[]);
    let case = stopped_after(&fixture, &[], &[]).is(1, "changed");
    assert_eq!(case["trace_changes"][0]["old"], "{\"x\":1}");
}
