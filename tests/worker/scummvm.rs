//! The `scummvm` driver on real builds and movies.

use std::fs;
use std::path::Path;

use framelab_model::{Ending, Outcome, TestTotals, Verdict};
use framelab_testkit::{Scummvm, corpus_with, scummvm};

use crate::fixture::{Fixture, each_isolation};
use crate::samples;

/// Gives a fixture a real build and a target on a folder of the corpus, if both are here.
pub fn set(fixture: &mut Fixture, version: Scummvm, folder: &str, settings: &str) -> Option<()> {
    let folder = format!("director-tests/{folder}");
    let path = corpus_with(&folder)?.join(folder);
    fixture.engine = scummvm(version)?;
    fixture.target(&format!("driver = 'scummvm'\npath = {path:?}\n{settings}"));
    Some(())
}

fn run_unit_tests(version: Scummvm, limits: &str) -> Option<framelab_model::Output> {
    let mut fixture = Fixture::new();
    set(
        &mut fixture,
        version,
        "D4-unit",
        &format!("cases = ['RUNTESTS.DIR']\ndebugflags = ['fast']\nscreenshots = false\n{limits}"),
    )?;
    Some(fixture.run().output("RUNTESTS.DIR"))
}

#[test]
#[ignore = "needs the newest ScummVM"]
fn the_unit_suite_is_counted_on_the_newest_build() {
    let Some(output) = run_unit_tests(Scummvm::Newest, "timeout = '2m'") else {
        return;
    };
    assert_eq!(
        output.tests,
        Some(TestTotals {
            passed: 184,
            failed: 6
        })
    );
    assert_eq!((output.outcome, output.complete), (Outcome::Failed, true));
}

#[test]
fn the_unit_suite_is_stopped_where_it_loops_for_ever() {
    let Some(output) = run_unit_tests(Scummvm::V2_9, "timeout = '2m'\nlimits = { log = '256KiB' }")
    else {
        return;
    };
    assert_eq!(
        (output.outcome, output.ended),
        (Outcome::TimedOut, Ending::LogCap)
    );
    assert!(output.tests.unwrap().passed > 0);
}

#[test]
fn a_movie_that_does_not_open_is_not_ok_even_without_screenshots() {
    for version in [Scummvm::V2_7, Scummvm::V2_9] {
        let Some(engine) = scummvm(version) else {
            return;
        };
        let mut fixture = Fixture::new();
        fixture.engine = engine;
        let movie = samples::movie("text-exact-fit");
        fixture.write("game/D4-win", "");
        fixture.write("game/whole", &movie);
        fixture.write("game/cut", &movie[..100]);
        fixture.write("game/empty", "");
        let ran = fixture.target("driver = 'scummvm'\npath = 'game'\ncases = ['whole', 'cut', 'empty']\nscreenshots = false").run();
        let outcomes = ["whole", "cut", "empty"].map(|case| ran.case(case).outcome);
        assert_eq!(
            outcomes,
            [Outcome::Ok, Outcome::NoOutput, Outcome::NoOutput]
        );
        assert_eq!(ran.case("whole").frames, 0);

        fs::remove_file(fixture.path("game/D4-win")).unwrap();
        fixture.write("game/whole", "");
        assert_eq!(fixture.run().case("whole").outcome, Outcome::NoOutput);
    }
}

#[test]
fn odd_names_and_stale_dumps_do_not_disturb_a_real_play() {
    let (Some(old), Some(new)) = (scummvm(Scummvm::V2_7), scummvm(Scummvm::V2_9)) else {
        return;
    };
    each_isolation(|mut fixture| {
        let game = Path::new(" 日本語, a:b");
        let cases = ["SUB/ a b.DIR", "ムービー.DIR", "xn--File IO-oa82b"];
        fixture.write(game.join("SUB/other"), "");
        fixture.write(game.join("D4-win"), "");
        fixture.write(game.join("dumps/old-movie-77.png"), "stale");
        let movie = fixture.write("elsewhere.dir", samples::movie("text-exact-fit"));
        for case in cases {
            std::os::unix::fs::symlink(&movie, fixture.path(game).join(case)).unwrap();
        }
        fixture.target(&format!(
            "driver = 'scummvm'\npath = {game:?}\ncases = {cases:?}"
        ));
        for (engine, frames) in [(&old, 9), (&new, 19)] {
            fixture.engine = engine.clone();
            let ran = fixture.run();
            for case in cases {
                assert_eq!(
                    (ran.case(case).outcome, ran.case(case).frames),
                    (Outcome::Ok, frames),
                    "{}",
                    ran.log(case)
                );
            }
        }
        assert_eq!(
            fs::read_dir(fixture.path(game).join("dumps"))
                .unwrap()
                .count(),
            1
        );
    });
}

#[test]
fn a_games_own_configuration_is_used_and_left_alone() {
    let mut fixture = Fixture::new();
    let Some(()) = set(
        &mut fixture,
        Scummvm::V2_9,
        "D3-replay",
        "cases = ['putter']\ngame_id = 'replay-mac'",
    ) else {
        return;
    };
    let first = fixture.run();
    let output = first.output("putter");
    assert_eq!((output.mismatches.len(), output.frames.len()), (6, 10));
    let log = first.log("putter");
    let line = log.lines().nth(output.frames[2].line.unwrap() as usize - 1);
    assert_eq!(
        line,
        Some("Dumping screenshot to <out>/replay-mac/2/putter-3.png")
    );

    fixture.isolation = "copy";
    let again = fixture.run();
    assert_eq!(
        (again.output("putter"), again.case("putter").verdict),
        (output, Verdict::Same)
    );
}

#[test]
fn frames_keep_distinct_names_where_a_jump_restarts_the_count() {
    let fixture = Fixture::new();
    fixture.script(r#"echo playing; for name in z-movie-1 z-movie-2 a-movie-1 a-movie-2 a-movie-3; do cp "$RED" dumps/$name.png; sleep 0.02; done"#);
    let ran = fixture
        .target("driver = 'scummvm'\npath = 'game'\ncases = ['data']")
        .run();
    assert_eq!(ran.frame_names("data"), ["1", "2", "a-1", "a-2", "3"]);
}
