//! Showing ScummVM the baseline's frames must alter nothing but its CPU time.

use framelab_model::Verdict;
use framelab_testkit::{Scummvm, flat_png, scummvm};

use crate::fixture::Fixture;
use crate::samples;

#[test]
fn results_are_the_same_with_and_without_seeds() {
    let (Some(old), Some(new)) = (scummvm(Scummvm::V2_7), scummvm(Scummvm::V2_9)) else {
        return;
    };
    // From 2.7.0, after the first frame: the same pictures; a few pixels changed; many changed.
    let cases = ["13-property-lists", "text-exact-fit", "17-blend"];
    let play = |args: &[&str]| {
        let mut fixture = Fixture::new();
        fixture.write("game/D4-win", "");
        for case in cases {
            fixture.write(format!("game/{case}"), samples::movie(case));
        }
        fixture.target(&format!(
            "driver = 'scummvm'\npath = 'game'\ncases = {cases:?}"
        ));
        fixture.engine = old.clone();
        fixture.run();
        fixture.engine = new.clone();
        let runs = [fixture.run_with(args), fixture.run_with(args)];
        let skipped = runs[0].raw_log(cases[0]).unwrap().contains("skipping");

        let results = runs.map(|ran| cases.map(|case| (ran.case(case).verdict, ran.output(case))));
        (results, skipped)
    };
    let (seeded, skipped) = play(&["--confirm=0"]);
    assert!(skipped);
    assert_eq!(
        play(&["--confirm=0", "--no-seed-frames"]),
        (seeded.clone(), false)
    );
    // The second is a retry, which keeps its news. Its seeds are its own frames.
    assert_eq!(seeded[0], seeded[1]);
    assert!(
        seeded[0]
            .iter()
            .all(|(verdict, _)| *verdict == Verdict::Changed)
    );
}

/// Plays red frames, then `now` with the red ones as seeds, on an engine that runs `on_seed` for
/// each seed that it finds. Gives the verdict, and how often the second run started the engine.
fn with_engine_that(on_seed: &str, now: [u8; 3]) -> (Verdict, usize) {
    let fixture = Fixture::new();
    fixture.script(&format!(
        r#"for arg; do case $arg in --screenshotpath=*) out=${{arg#*=}}/director ;; esac; done
        echo >>"$FIXTURE/starts"; mkdir -p "$out/2"
        for n in 1 2 3; do
            seed=$out/1/data-$n.png
            skip() {{ echo "WARNING: Screenshot is equal to previous one, skipping: $seed!"; }}
            if [ -e "$seed" ]; then {on_seed}; fi
            echo "Dumping screenshot to $out/2/data-$n.png"; cp "$RED" "$out/2/data-$n.png"
        done"#
    ));
    fixture
        .target(
            "driver = 'scummvm'\npath = 'game'\ncases = ['data']\nthreshold = { tolerance = 0 }",
        )
        .run();
    fixture.write("red.png", flat_png(8, 8, now));
    fixture.write("starts", "");
    (
        fixture.run().case("data").verdict,
        fixture.read("starts").len(),
    )
}

const RED: [u8; 3] = [200, 0, 0];

#[test]
fn an_engine_that_accounts_for_every_frame_runs_once() {
    let honest = r#"cmp -s "$seed" "$RED" && skip && continue
        echo 'WARNING: BUILDBOT: Score::checkShotSimilarity(): Dimensions or format do not match!'"#;
    assert_eq!(with_engine_that(honest, RED), (Verdict::Same, 1));
    assert_eq!(with_engine_that(honest, [201, 0, 0]), (Verdict::Changed, 1));
}

#[test]
fn any_doubt_runs_the_case_again_without_seeds() {
    for on_seed in [
        "continue",
        r#"echo "kept $seed""#,
        "kill -SEGV $$",
        "[ $n = 1 ] && skip",
    ] {
        assert_eq!(
            with_engine_that(on_seed, RED),
            (Verdict::Same, 2),
            "{on_seed}"
        );
    }
}

#[test]
fn an_engine_that_skips_frames_that_differ_is_found_out() {
    assert_eq!(
        with_engine_that("skip; continue", [201, 0, 0]),
        (Verdict::Changed, 2)
    );
}
