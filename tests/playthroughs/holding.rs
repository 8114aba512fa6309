//! What the library takes hold of, and what it says when it cannot.

use framelab_testkit::write_script;

use crate::fixture::{Build, Fixture, first};

#[test]
fn every_way_to_draw_and_sound_gives_one_recording() {
    let (Some(two), Some(three)) = (Fixture::of(Build::Sdl2), Fixture::of(Build::Sdl3)) else {
        return;
    };
    let mut last_pictures = Vec::new();
    for (lab, ways) in [
        (two, &["renderer", "opengl", "queue", "rects"][..]),
        (three, &["renderer", "opengl"]),
    ] {
        // Mesa takes eight times the memory.
        lab.settings("cost = { judged = false }");
        let case = lab.input("1s click 20 30").play("surface").is(0, "new");
        assert_eq!(
            (&case["play"]["millis"], &case["play"]["quit"]),
            (&3000.into(), &false.into())
        );
        assert!(
            (30..=32).contains(&case["play"]["pictures"].as_u64().unwrap()),
            "{case:#}"
        );
        last_pictures.push(case["picture"].clone());
        for way in ways {
            lab.play(way).is(0, "same");
        }
        assert_eq!(first(&lab.play("mute").is(1, "changed")).0, "sound");
    }
    assert_eq!(last_pictures[0], last_pictures[1]);
}

#[test]
fn input_arrives_at_its_moment_with_the_state_in_step() {
    let script = "1s click 20 30\n+100ms rightclick 50% 25%\n1.5s press ctrl+Left\n1.7s key Aé\n2s wheel -2\n\
                  2.2s pad start\n2.4s axis lefty -50%";
    let expected = "1000 button 1 at 20 30, state 1 at 20 30\n1100 button 3 at 32 12, state 4 at 32 12\nlevel one\n\
                    1500 key Left Ctrl, held 1, ctrl 1\n1500 key Left, held 1, ctrl 1\n\
                    1700 key Left Shift, held 1, ctrl 0\n1700 key A, held 1, ctrl 0\n1700 text A\n1800 text é\n\
                    2000 wheel -2\n2200 pad 6\n2400 axis 1 -16\n";
    for build in [Build::Sdl2, Build::Sdl3, Build::Sanitized] {
        let Some(lab) = Fixture::of(build) else {
            return;
        };
        lab.input(script).play("pad").is(0, "new");
        assert_eq!(lab.log(), expected, "{build:?}");
    }
}

#[test]
fn threads_take_no_time_to_work_and_the_date_and_chance_are_fixed() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    lab.play("chance loader").is(0, "new");
    let log = lab.log();
    assert!(log.starts_with("date 946684800, numbers "), "{log}");
    assert!(
        log.contains("100 locked\n200 signalled\n1200 joined\n"),
        "{log}"
    );
    lab.play("chance loader again").is(0, "same");
}

#[test]
fn an_engine_that_never_sleeps_is_paced_by_the_screen_or_by_its_readings_of_the_clock() {
    for words in ["unpaced", "spin"] {
        let Some(lab) = Fixture::of(Build::Sdl2) else {
            return;
        };
        let case = lab.play(words).is(0, "new");
        assert_eq!(
            (&case["outcome"], &case["play"]["pictures"]),
            (&"ok".into(), &30.into())
        );
        lab.play(&format!("{words} again")).is(0, "same");
    }
}

#[test]
fn a_clock_that_stands_is_a_hang_at_its_moment() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    lab.settings("timeout = '3s'");
    let case = lab.play("hang").is(1, "new");
    let detail = "the engine stopped moving the clock at 0:01.000: its main thread neither sleeps nor reads the time";
    assert_eq!(
        (&case["outcome"], &case["detail"]),
        (&"timed_out".into(), &detail.into())
    );
    lab.play("hang again").is(0, "same");
    let case = lab.play("loader endless").is(1, "changed");
    assert!(
        case["detail"]
            .as_str()
            .unwrap()
            .ends_with("0:00.000: one of its other threads never waits")
    );
}

#[test]
fn an_engine_that_cannot_be_entered_is_not_run() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let launcher = std::fs::read_to_string(lab.path("engine/play")).unwrap();
    for (script, reason) in [
        (
            launcher.replace("exec ", "exec env -u LD_PRELOAD "),
            "could not take hold",
        ),
        ("echo no such level".into(), "its log ends: no such level"),
        (
            format!("{}\n{launcher}", launcher.replace("exec ", "")),
            "a second program started SDL",
        ),
    ] {
        write_script(lab.path("engine/play"), &script);
        let case = lab.play("quit").is(3, "not_run");
        assert!(
            case["detail"].as_str().unwrap().contains(reason),
            "{case:#}"
        );
    }
}

#[test]
fn input_that_cannot_be_honoured_is_an_error() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let case = lab
        .input("1s move 1 1\n3 click 1 2")
        .play("")
        .is(3, "not_run");
    let reason = "walk.input cannot be played: line 2: only the built-in engine counts frames";
    assert!(
        case["detail"].as_str().unwrap().contains(reason),
        "{case:#}"
    );
    let refused = lab.input("1s tap 1 2").play("");
    assert_eq!(refused.code, 2);
    assert!(
        refused.stderr.contains("line 1: expected click"),
        "{refused:#?}"
    );
    for (script, words, error) in [
        ("1s click 1 2", "deaf", "never asked SDL for its input"),
        ("1s pad a", "", "has not started SDL's joysticks"),
    ] {
        let case = lab.input(script).play(words).cases().remove(0);
        assert_eq!(case["outcome"], "failed");
        assert!(
            case["log_errors"][0].as_str().unwrap().contains(error),
            "{case:#}"
        );
    }
}

#[test]
fn the_printed_command_plays_it_the_same_way() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    lab.input("1s click 20 30").play("").is(0, "new");
    assert_eq!(lab.framelab(&["repro", "1", "walk"]).code, 0);
    let printed = lab
        .framelab(&["repro", "1", "walk", "--dir", "here"])
        .stdout;
    let output = std::process::Command::new("sh")
        .args([
            "-c",
            &format!("{printed} 2>/dev/null").replace(")\n ", ") "),
        ])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), lab.log());
}

#[test]
fn a_deadlock_is_a_hang_at_its_own_moment_however_soon_the_play_would_end() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let case = lab.settings("timeout = '4s'").play("deadlock").is(1, "new");
    let detail = "the engine stopped moving the clock at 0:01.000: its main thread waits for another in vain";
    assert_eq!(case["detail"], detail);
    // This wait ends, though only after the play does.
    let case = lab
        .settings("play = { duration = '500ms' }")
        .play("loader")
        .cases()
        .remove(0);
    assert_eq!(
        (&case["ended"], &case["play"]["millis"]),
        (&"frame_limit".into(), &500.into())
    );
    let case = lab.play("loader cancel").is(3, "not_run");
    assert!(
        case["detail"]
            .as_str()
            .unwrap()
            .contains("it cancels a thread"),
        "{case:#}"
    );
}

#[test]
fn a_part_of_the_window_that_is_not_updated_stays_as_it_was() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    lab.play("rects").is(0, "new");
    assert_eq!(
        first(&lab.play("rects lazy").is(1, "changed")),
        ("picture", 1000)
    );
}

#[test]
fn what_waits_in_the_buffer_of_cout_is_in_the_log() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let source = "#include <SDL2/SDL.h>\n#include <iostream>\n\
                  int main() { std::ios::sync_with_stdio(false); SDL_Init(0); std::cout << \"score 1\\n\"; SDL_Delay(9999); }";
    let source = framelab_testkit::write(lab.path("score.cc"), source);
    let mut compiler = std::process::Command::new("c++");
    assert!(
        compiler
            .arg(source)
            .args(["-lSDL2", "-o"])
            .arg(lab.path("engine/play"))
            .status()
            .unwrap()
            .success()
    );
    lab.play("");
    assert_eq!(lab.log(), "score 1\n");
}
