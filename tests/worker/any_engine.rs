//! Engines other than Director's: set-up commands, exit codes, traces and SDL capture.

use std::path::PathBuf;

use framelab_model::{Ending, Outcome, Verdict};
use framelab_testkit::{Scummvm, scummvm, skip};

use crate::fixture::{Fixture, each_isolation};
use crate::pictures::flat_bmp;

#[test]
fn exit_codes_mean_what_the_target_says() {
    let fixture = Fixture::new();
    fixture.script("exit $1");
    let settings = "exit_codes = { 3 = 'ok', 4 = 'failed', 5 = 'no_output' }";
    let ran = fixture
        .cases(&["0", "1", "3", "4", "5", "134"], settings)
        .run();
    for (case, outcome, complete) in [
        ("0", Outcome::Ok, true),
        ("1", Outcome::Failed, false),
        ("3", Outcome::Ok, true),
        ("4", Outcome::Failed, true),
        ("5", Outcome::NoOutput, false),
        ("134", Outcome::Crashed, false),
    ] {
        let output = ran.output(case);
        assert_eq!(
            (output.outcome, output.complete),
            (outcome, complete),
            "{case}"
        );
    }
    assert_eq!(
        ran.case("1").log_errors,
        ["framelab: the engine exited with code 1"]
    );
}

#[test]
fn a_command_that_cannot_start_leaves_the_run_incomplete() {
    let fixture = Fixture::new();
    fixture.script("").target(
        "driver = 'command'\npath = 'game'\ncases = ['a']\ncommand = ['./absent', '{engine}']",
    );
    let ran = fixture.run();
    assert_eq!((ran.case("a").outcome, ran.code), (Outcome::NotRun, 3));
}

#[test]
fn a_set_up_command_prepares_the_cases_own_folder() {
    each_isolation(|fixture| {
        fixture.script("cat made");
        let setup = r#"setup = ['sh', '-c', 'printf "BUILDBOT: $$"; echo $0 >made; [ $0 = good ]', '{case}']"#;
        fixture.write("good.log", "good\n");
        let ran = fixture
            .cases(
                &["good", "bad"],
                &format!("{setup}\n[target.case.good]\nexpected = 'good.log'"),
            )
            .run();
        assert_eq!(ran.case("good").outcome, Outcome::Ok);
        let bad = ran.output("bad");
        assert_eq!(bad.outcome, Outcome::NoOutput);
        assert_eq!(bad.detail.unwrap(), "the set-up command exited with code 1");
        assert!(!fixture.path("game/made").exists());
    });
}

#[test]
fn a_trace_is_compared_by_key_and_cannot_drift() {
    let fixture = Fixture::new();
    fixture.script(r#"cp "$FIXTURE/now" "$2/state.json""#);
    fixture.cases(
        &["a"],
        "traces = { files = '*.json', masks = ['clock'], tolerance = 0.5 }",
    );
    let play = |clock: u32, x: f64| {
        fixture.write(
            "now",
            format!(r#"[{{"frame": 1}}, {{"frame": 7, "clock": {clock}, "hero": {{"x": {x}}}}}]"#),
        );
        fixture.run()
    };
    play(1, 10.0);
    assert_eq!(play(2, 10.4).case("a").verdict, Verdict::Same);
    let drifted = play(3, 10.8);
    let [change] = &drifted.case("a").comparison.trace_changes[..] else {
        panic!("{:?}", drifted.case("a"))
    };
    assert_eq!(
        (change.key.as_str(), change.frame.as_str()),
        ("hero.x", "7")
    );

    fixture.write("now", "{}\n{oops");
    assert_eq!(
        fixture.run().case("a").log_errors,
        ["framelab: cannot read the trace state.json: line 2 is not JSON"]
    );
    assert_eq!(
        fixture.script("").run().case("a").log_errors,
        ["framelab: no trace matches *.json"]
    );
}

#[test]
fn sdl_capture_skips_folds_and_stops() {
    each_isolation(|fixture| {
        for shade in 0..5 {
            fixture.write(format!("{shade}.bmp"), flat_bmp(8, [shade * 50, 0, 0]));
        }
        fixture.write("game/SDL_window1-00000099.bmp", flat_bmp(8, [1, 2, 3]));
        fixture.script(
            r#"[ "$SDL_VIDEO_DUMMY_SAVE_FRAMES" ] || exit 1
            n=0; for shade in $(echo $1 | tr - ' '); do n=$((n + 1)); cp "$FIXTURE/$shade.bmp" SDL_window1-0000000$n.bmp; done
            [ $1 = 0-1 ] || sleep 600"#,
        );
        let (repeats, plain, short) = ("0-0-1-1-1-2-1-3-4", "4-1-2-1", "0-1");
        let ran = fixture
            .cases(
                &[repeats, plain, short],
                "sdl = { frames = 3, skip = 1 }\ntimeout = '10m'",
            )
            .run();
        let output = ran.output(repeats);
        assert_eq!(
            (output.outcome, output.ended, output.complete),
            (Outcome::Ok, Ending::FrameLimit, true)
        );
        assert_eq!(ran.frame_names(repeats), ["1", "2", "3"]);
        assert_eq!(output.frames, ran.output(plain).frames);
        assert_eq!(ran.output(short).frames, output.frames[..1]);
    });
}

#[test]
fn two_adventure_games_are_the_same_on_a_repeat_and_on_the_next_release() {
    let (Some(old), Some(new)) = (scummvm(Scummvm::V2_7), scummvm(Scummvm::V2_9)) else {
        return;
    };
    let games = PathBuf::from(std::env::var_os("FRAMELAB_ENGINES").unwrap()).join("games");
    if !games.join("queen").is_dir() {
        return skip("the games of ci/get-games in $FRAMELAB_ENGINES/games");
    }
    let mut fixture = Fixture::new();
    let targets = ["sky", "queen"].map(|game| {
        let path = games.join(game);
        format!("[[target]]\nname = '{game}'\ndriver = 'scummvm'\npath = {path:?}\ncases = ['{game}']\nsdl = {{ frames = 12, skip = 2 }}\ntimeout = '2m'\n")
    });
    fixture.write("framelab.toml", targets.concat());
    for (engine, verdict) in [
        (&old, Verdict::New),
        (&old, Verdict::Same),
        (&new, Verdict::Same),
    ] {
        fixture.engine = engine.clone();
        let ran = fixture.run();
        for game in ["sky", "queen"] {
            let case = ran.case(game);
            assert_eq!(
                (case.outcome, case.verdict, case.frames),
                (Outcome::Ok, verdict, 12),
                "{case:?}"
            );
        }
    }
}
