//! Whatever a script does, it meets a stated limit, and never the end of the stack or of memory.

use framelab_engine::{Settings, limits, lingo};

use crate::stage::{Movie, Play};

fn error(script: &str, steps: u64) -> String {
    let mut movie = Movie::scripted(script);
    movie.settings.steps = steps;
    movie.settings.frames = None;
    movie.play().error().into()
}

#[test]
fn endless_scripts_meet_the_budget() {
    for body in [
        "repeat while TRUE\nend repeat",
        "repeat with i = 1 to 2\nset i = 0\nend repeat",
        "repeat while TRUE\nupdateStage\nend repeat",
        // Small in memory, but with 2^60 paths through it.
        "set a = [1]\nset b = [1]\nrepeat with i = 1 to 60\nset a = [a, a]\nset b = [b, b]\nend repeat\nput a = b",
    ] {
        let message = error(&format!("on startMovie\n{body}\nend"), 20_000);
        assert!(
            message.starts_with(
                "the budget of 20000 Lingo steps in one frame is spent, in startMovie"
            ),
            "{message}"
        );
    }
}

#[test]
fn recursion_by_any_route_meets_a_limit() {
    let deep = format!("{}f(){}", "[#a: -(".repeat(30), ")]".repeat(30));
    for script in [
        "on startMovie\nstartMovie\nend".to_owned(),
        format!("on startMovie\nf\nend\non f\nreturn {deep}\nend"),
        format!(
            "on startMovie\n{}startMovie\n{}end",
            "repeat with i = 1 to 2\n".repeat(90),
            "end repeat\n".repeat(90)
        ),
        format!(
            "on startMovie\n{}startMovie\n{}end",
            "tell the stage\n".repeat(90),
            "end tell\n".repeat(90)
        ),
        format!(
            "on startMovie\nf\nend\non f\nput 1 into char f() of {}x\nend",
            "char 1 of ".repeat(90)
        ),
        "on startMovie\nset s = \"value(s)\"\nput value(s)\nend".into(),
        "on startMovie\nset s = \"do s\"\ndo s\nend".into(),
        "on startMovie\ngo movie \"test\"\nend".into(),
        "on startMovie\nsendSprite 1, #startMovie\nend".into(),
        "on exitFrame\nplay frame 1\nend".into(),
        "on startMovie\nopen window (\"x\" & the ticks & random(9999) & \":test\")\nend".into(),
    ] {
        let message = error(&script, limits::STEPS_PER_FRAME);
        assert!(message.contains("over "), "{message}");
    }
}

#[test]
fn values_that_grow_meet_a_limit() {
    for (body, expected) in [
        (
            "set s = \"x\"\nrepeat while TRUE\nput s after s\nend repeat",
            "a string is longer than 4 MB",
        ),
        (
            "put 1 into item the maxInteger of s",
            "a string is longer than 4 MB",
        ),
        (
            "setAt [], the maxInteger, 1",
            "a list has more than 1000000 items",
        ),
        ("set a = []\nadd a, a\nput a", "a list holds itself"),
        ("set a = []\nadd a, a\nput a + 1", "a list holds itself"),
        (
            "set s = \"x\"\nrepeat with i = 1 to 21\nput s after s\nend repeat\nset a = []\nrepeat while TRUE\nadd a, s & 1\nend repeat",
            "the movie holds more than 512 MB",
        ),
    ] {
        let message = error(&format!("on startMovie\n{body}\nend"), u64::MAX);
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn very_deep_lists_are_snapshotted_and_freed_without_recursion() {
    let script = "global a, b\non startMovie\nrepeat with i = 1 to 30000\nset a = [[[[[[[[[[a]]]]]]]]]]\nend repeat\nset b = []\nadd b, b\nadd b, b\nhalt\nend";
    let play = Movie::scripted(script).play();
    assert!(play.puts().is_empty());
    assert!(
        std::fs::read_to_string(play.out.path().join("state.jsonl"))
            .unwrap()
            .contains(r#"{"truncated":true}"#)
    );
}

#[test]
fn the_parser_refuses_deep_and_long_scripts_and_takes_long_flat_ones() {
    for piece in [
        "(",
        "[",
        "- ",
        "not ",
        "f(",
        "the a of ",
        "char 1 of ",
        "sprite ",
        "a.",
    ] {
        let error = lingo::check(&format!("put {}1", piece.repeat(5000))).unwrap_err();
        assert_eq!(
            error.message, "this is nested more than 100 deep",
            "{piece}"
        );
    }
    for piece in [
        "if 1 then ",
        "if 1 then\n",
        "repeat while 1\n",
        "tell a to ",
        "case 1 of\n1: ",
    ] {
        assert_eq!(
            lingo::check(&piece.repeat(5000)).unwrap_err().message,
            "this is nested more than 100 deep",
            "{piece}"
        );
    }
    assert!(
        lingo::check(&" ".repeat(limits::SCRIPT_BYTES + 1))
            .unwrap_err()
            .message
            .contains("longer than")
    );
    let flat = format!(
        "on startMovie\nif 0 then\n{}else\nput 0{}\nend if\nend",
        "else if 0 then\n".repeat(900),
        "+1".repeat(5000)
    );
    assert_eq!(Movie::scripted(&flat).play().story(), "5000");
}

#[test]
fn oversized_files_and_stages_are_refused_before_they_are_allocated() {
    let movie = Movie::scripted("");
    let path = movie.build();
    let refusal = || {
        Play::of(&path, Settings::default())
            .unwrap_err()
            .to_string()
    };
    let mut bytes = std::fs::read(&path).unwrap();
    let stage = bytes
        .windows(10)
        .position(|at| at[4..] == [0, 0, 0, 80, 0, 80] || at[4..] == [80, 0, 0, 0, 0, 80])
        .unwrap()
        + 12;
    bytes[stage..stage + 8].copy_from_slice(&[0, 0, 0, 0, 0x7F, 0xFF, 0x7F, 0xFF]);
    std::fs::write(&path, bytes).unwrap();
    assert!(
        refusal().ends_with("its stage is 32767x32767, and the limit is 4096 a side"),
        "{}",
        refusal()
    );
    std::fs::File::create(&path)
        .unwrap()
        .set_len(limits::FILE_BYTES + 1)
        .unwrap();
    assert!(
        refusal().ends_with("it is larger than 256 MB"),
        "{}",
        refusal()
    );
}
