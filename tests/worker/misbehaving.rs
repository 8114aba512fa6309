//! Engines that do what they should not. Each would run for ten minutes if the lab let it.

use framelab_model::{Ending, Outcome, Verdict};

use crate::fixture::{Fixture, each_isolation};

#[test]
fn an_engine_is_stopped_at_its_time_limit_whatever_it_makes_of_sigterm() {
    each_isolation(|fixture| {
        fixture.script(
            r#"case $1 in
                deaf) trap '' TERM; echo up; sleep 600 ;;
                polite) trap 'echo bye; exit 0' TERM; sleep 600 & wait ;;
                frozen) kill -STOP $$ ;;
                mute) exec >&- 2>&-; sleep 600 ;;
            esac"#,
        );
        let cases = ["deaf", "polite", "frozen", "mute"];
        let ran = fixture.cases(&cases, "timeout = '2s'").run();
        for case in cases {
            let output = ran.output(case);
            assert_eq!(
                (output.outcome, output.ended),
                (Outcome::TimedOut, Ending::Time),
                "{case}"
            );
            assert!(!output.complete);
        }
        assert_eq!(ran.log("polite"), "bye\n");
        assert_eq!(ran.code, 1);
    });
}

#[test]
fn floods_meet_their_caps() {
    each_isolation(|fixture| {
        fixture.script(
            r#"fill() { n=0; while :; do n=$((n + 1)); head -c "$2" /dev/zero >"$1/$n.bin"; done; }
            case $1 in
                log) exec yes flood ;;
                one-file) exec cat /dev/zero >"$2/big" ;;
                out) fill "$2" 500000 ;;
                home) fill "$HOME" 500000 ;;
                game) fill . 500000 ;;
                empty-files) n=0; while :; do n=$((n + 1)); : >"$TMPDIR/$n"; done ;;
                quick) for n in 1 2 3; do head -c 500000 /dev/zero >"$2/$n"; done ;;
                frames) for n in 1 2 3 4 5 6; do cp "$RED" "$2/$n.png"; done; sleep 600 ;;
            esac"#,
        );
        let fillers = [
            "one-file",
            "out",
            "home",
            "game",
            "empty-files",
            "quick",
            "frames",
        ];
        let settings = "frames = '*.png'\ntimeout = '10m'\nlimits = { log = '64KiB', output = '1MiB', frames = 5 }";
        let ran = fixture
            .cases(&[&fillers[..], &["log"]].concat(), settings)
            .run();
        for case in fillers {
            let output = ran.output(case);
            assert_eq!(
                (output.outcome, output.ended),
                (Outcome::TimedOut, Ending::OutputCap),
                "{case}"
            );
        }
        assert_eq!(ran.case("frames").frames, 5);
        assert_eq!(ran.output("log").ended, Ending::LogCap);
        assert_eq!(ran.log("log"), "flood\n".repeat((64 << 10) / 6));
    });
}

#[test]
fn children_end_with_their_case_wherever_they_go() {
    each_isolation(|fixture| {
        fixture.script(
            r#"case $1 in
                background) sleep 600 & ;;
                session) setsid sh -c 'trap "" TERM; : >up; sleep 600' & until [ -e up ]; do sleep 0.05; done ;;
                daemon) (setsid sh -c '(sleep 600 &) ; : >up; sleep 600' >/dev/null 2>&1 &); until [ -e up ]; do sleep 0.05; done ;;
            esac
            echo done"#,
        );
        let ran = fixture
            .cases(&["background", "session", "daemon"], "timeout = '10m'")
            .run();
        assert_eq!(ran.report.summary.counts.outcomes[&Outcome::Ok], 3);
    });
}

#[test]
fn a_death_in_mid_frame_keeps_the_frames_before_it() {
    each_isolation(|fixture| {
        fixture.script(r#"cp "$RED" "$2/1.png"; head -c 40 "$BLUE" >"$2/2.png"; printf 'last wor'; kill -SEGV $$"#);
        let ran = fixture.cases(&["a"], "frames = '*.png'").run();
        let output = ran.output("a");
        assert_eq!((output.outcome, output.complete), (Outcome::Crashed, false));
        assert_eq!(
            output.detail.unwrap(),
            "the engine died of signal 11 (SIGSEGV)"
        );
        assert_eq!(output.log_tail, ["last wor"]);
        assert_eq!(ran.frame_names("a"), ["1"]);
    });
}

#[test]
fn a_known_crash_is_the_same_after_an_edit_moves_it() {
    let fixture = Fixture::new();
    fixture.cases(&["assertion", "sanitizer"], "");
    let crash_at = |line: u32, function: &str| {
        fixture.script(&format!(
            r#"case $1 in
                assertion) echo "engine: /b/{line}/cast.cpp:{line}: {function}(): Assertion \`ok' failed." >&2; kill -ABRT $$ ;;
                sanitizer) echo "==$$==ERROR: AddressSanitizer: SEGV on address 0x{line}0000aa"
                    echo "SUMMARY: AddressSanitizer: SEGV /b/{line}/cast.cpp:{line}:9 in {function}" ;;
            esac"#
        ));
        let ran = fixture.run();
        assert_eq!(ran.report.summary.counts.outcomes[&Outcome::Crashed], 2);
        ["assertion", "sanitizer"].map(|case| ran.case(case).verdict)
    };
    crash_at(10, "load");
    assert_eq!(crash_at(11, "load"), [Verdict::Same; 2]);
    assert_eq!(crash_at(11, "save"), [Verdict::Broken; 2]);
}

#[test]
fn a_time_out_under_load_is_tried_again_alone() {
    let fixture = Fixture::new();
    fixture.script(
        r#"if [ $1 = other ]; then sleep 1; : >"$FIXTURE/other-done"; exit; fi
        [ -e "$FIXTURE/tried" ] || { : >"$FIXTURE/tried"; sleep 600; }
        ls "$FIXTURE/other-done" >/dev/null"#,
    );
    let settings = "[target.case.slow]\ntimeout = '2s'";
    let ran = fixture
        .cases(&["slow", "other"], settings)
        .run_with(&["--jobs=2"]);
    let outcomes: Vec<_> = ran
        .outputs("slow")
        .iter()
        .map(|output| output.outcome)
        .collect();
    assert_eq!(outcomes, [Outcome::TimedOut, Outcome::Ok]);
}
