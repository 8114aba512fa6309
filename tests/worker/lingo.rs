//! ScummVM's own tests are run to their end, and give the same each time.

use std::fs;
use std::process::Command;

use framelab_model::{Outcome, Verdict};
use framelab_testkit::{Scummvm, lingo_tests, scummvm};

use crate::addresses::can_be_fixed;
use crate::fixture::Fixture;
use crate::scummvm::set;

/// A fixture with 2.9.0, whose game is some of that release's Lingo tests.
fn fixture_with(scripts: &[&str]) -> Option<Fixture> {
    let (mut fixture, tests) = (Fixture::new(), lingo_tests()?);
    fixture.engine = scummvm(Scummvm::V2_9)?;
    for name in scripts.iter().chain(&["lingotests"]) {
        fixture.write(format!("game/{name}"), fs::read(tests.join(name)).unwrap());
    }
    Some(fixture)
}

#[test]
fn a_false_assertion_at_the_end_of_a_long_script_is_found_under_any_flags() {
    for settings in [
        "game_id = 'directortest'\ndebugflags = ['fast']",
        "game_id = 'directortest'\nscreenshots = false",
        "debugflags = 'fewframesonly,fast'",
    ] {
        let Some(fixture) = fixture_with(&["lists.lingo"]) else {
            return;
        };
        fixture.target(&format!("path = 'game'\ncases = ['*.lingo']\n{settings}"));
        let known = fixture.run().output("lists.lingo").errors;
        let script = fs::read(fixture.path("game/lists.lingo")).unwrap();
        fixture.write(
            "game/lists.lingo",
            [&script[..], b"\nscummvmAssertEqual(41, 42)\n"].concat(),
        );
        let ran = fixture.run();
        assert_eq!(
            (ran.code, ran.case("lists.lingo").verdict),
            (1, Verdict::Broken),
            "{settings}"
        );
        let errors = ran.output("lists.lingo").errors;
        assert_eq!(errors[..known.len()], known);
        assert!(
            errors[known.len()].contains("41 is not equal 42"),
            "{errors:?}"
        );
    }
}

#[test]
fn a_fatal_error_still_ends_a_test_under_the_usual_flags_and_a_long_one_is_finished() {
    let (Some(mut fixture), Some(old)) = (fixture_with(&["ilk.lingo"]), scummvm(Scummvm::V2_7))
    else {
        return;
    };
    fixture.engine = old;
    let long = "repeat with i = 1 to 2000\n  set x = i\nend repeat\nput x\n";
    fixture.write("game/long.lingo", long);
    fixture.target("path = 'game'\ncases = ['*.lingo']\nscreenshots = false");
    let ran = fixture.run();
    let outcomes = ["ilk.lingo", "long.lingo"].map(|case| ran.case(case).outcome);
    assert_eq!(outcomes, [Outcome::Failed, Outcome::Ok]);
    assert!(ran.log("long.lingo").contains("\n-- 2000\n"));
}

#[test]
fn a_unit_suite_that_fewframesonly_stops_is_not_ok() {
    let mut fixture = Fixture::new();
    let settings = "cases = ['RUNTESTS.DIR']\nscreenshots = false";
    let Some(()) = set(&mut fixture, Scummvm::V2_9, "D4-unit", settings) else {
        return;
    };
    let output = fixture.run().output("RUNTESTS.DIR");
    assert_eq!(output.outcome, Outcome::Failed);
    assert!(output.errors[0].contains("fewframesonly stopped a test"));
}

#[test]
fn the_tests_that_compare_pointers_repeat() {
    let fixture = fixture_with(&["strings.lingo", "equality.lingo"]);
    let Some(fixture) = fixture.filter(|_| can_be_fixed()) else {
        return;
    };
    let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/ci/check-repeats"))
        .args([&fixture.engine, &fixture.path("game")])
        .arg("4")
        .env("FRAMELAB", env!("CARGO_BIN_EXE_framelab"))
        .env("FRAMELAB_CACHE", fixture.path("cache"))
        .output()
        .unwrap();
    let repeats = String::from_utf8_lossy(&output.stdout);
    assert_eq!(repeats.matches(": 2 of 2 same\n").count(), 4, "{output:?}");
}
