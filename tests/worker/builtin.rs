//! The built-in engine in ScummVM's place.

use framelab_model::{Outcome, Verdict};

use crate::fixture::Fixture;

fn fixture(cases: &[&str], settings: &str) -> Fixture {
    let mut fixture = Fixture::new();
    fixture.engine = "builtin".into();
    fixture.target(&format!(
        "driver = 'scummvm'\npath = 'game'\ncases = {cases:?}\n{settings}"
    ));
    fixture
}

/// A movie that loops on its one frame.
fn write_movie(fixture: &Fixture, name: &str, on_exit_frame: &str) {
    let score = "version = 4\nstage = [32, 32]\n[[frame]]\nframes = 1\nscript = 'frame.lingo'\n";
    fixture.write(format!("game/{name}/movie.toml"), score);
    let script = format!("global score\non exitFrame\n{on_exit_frame}\ngo the frame\nend\n");
    fixture.write(format!("game/{name}/frame.lingo"), script);
}

#[test]
fn its_exit_codes_and_lines_decide_the_outcome() {
    let fixture = fixture(&["loops", "halts"], "");
    write_movie(&fixture, "loops", "put 1");
    write_movie(&fixture, "halts", "noSuchCommand");
    let ran = fixture.run();
    assert_eq!(
        (ran.case("loops").outcome, ran.case("loops").frames),
        (Outcome::Ok, 19)
    );
    let halts = ran.output("halts");
    assert_eq!((halts.outcome, halts.complete), (Outcome::Failed, false));
    assert!(halts.errors[0].starts_with("ERROR: "), "{halts:?}");

    let ran = self::fixture(&["data"], "screenshots = false").run();
    assert_eq!(ran.case("data").outcome, Outcome::NoOutput);
}

#[test]
fn a_changed_global_is_reported_by_name_and_frame() {
    let fixture = fixture(&["counts"], "builtin = { frames = 5, state = true }");
    let play = |bonus: u32| {
        write_movie(
            &fixture,
            "counts",
            &format!("set score = score + 1\nif score = 3 then set score = score + {bonus}"),
        );
        fixture.run()
    };
    play(10);
    assert_eq!(play(10).case("counts").verdict, Verdict::Same);
    let ran = play(20);
    let case = ran.case("counts");
    assert_eq!(case.verdict, Verdict::Changed);
    let changes = case.comparison.trace_changes.iter();
    let changes: Vec<_> = changes
        .map(|change| (change.key.as_str(), change.frame.as_str()))
        .collect();
    assert_eq!(changes, [("globals.score", "3")]);
}
