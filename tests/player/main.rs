//! `framelab play` as a process: its files, its output and its exit codes.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use framelab_testkit::write;
use tempfile::TempDir;

/// A folder with `m.dir`, a movie of three frames with this script.
fn movie(script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(
        folder.path().join("m/movie.toml"),
        "stage = [8, 8]\nframes = 3\nscript = 'main.lingo'",
    );
    write(folder.path().join("m/main.lingo"), script);
    for (name, bytes) in framelab_engine::author::compile(&folder.path().join("m"))
        .unwrap()
        .files
    {
        write(folder.path().join(name), bytes);
    }
    folder
}

/// The exit code, standard output and standard error.
fn play(folder: &TempDir, args: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
    let output = command
        .current_dir(folder)
        .arg("play")
        .args(args.split(' '))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn writes_a_picture_for_each_frame_and_leaves_none_of_an_earlier_play() {
    let folder = movie("on exitFrame\nput \"frame\" && the frame\nend");
    let log = "-- \"frame 1\"\n-- \"frame 2\"\n-- \"frame 3\"\n";
    assert_eq!(
        play(&folder, "m.dir --out a/b"),
        (0, log.into(), String::new())
    );
    assert_eq!(
        names(&folder.path().join("a/b")),
        ["1.png", "2.png", "3.png"]
    );
    assert_eq!(play(&folder, "m.dir --out a/b --frames 2 --state").0, 0);
    assert_eq!(
        names(&folder.path().join("a/b")),
        ["1.png", "2.png", "state.jsonl"]
    );
}

#[test]
fn takes_input_a_seed_and_rules() {
    let folder =
        movie("on prepareMovie\nput \"six\"\nend\non mouseUp\nput the clickLoc, random(1000)\nend");
    write(folder.path().join("clicks"), "2 up 3 4");
    let input = "input: frame 2: up 3 4 on no sprite\n";
    assert_eq!(
        play(&folder, "m.dir --out o --input clicks").1,
        format!("{input}-- point(0, 0) 466\n")
    );
    assert_eq!(
        play(&folder, "m.dir --out o --input clicks --seed 2 --rules 6").1,
        format!("-- \"six\"\n{input}-- point(0, 0) 111\n")
    );
}

#[test]
fn a_lingo_error_or_a_spent_budget_exits_1_and_keeps_the_frames() {
    for (statement, start) in [
        ("frobnicate", "ERROR: unknown command"),
        ("repeat while 1\nend repeat", "ERROR: the budget of 9000"),
    ] {
        let folder = movie(&format!(
            "on exitFrame\nif the frame = 2 then\n{statement}\nend if\nend"
        ));
        let (code, log, _) = play(&folder, "m.dir --out o --steps 9000");
        assert!(code == 1 && log.starts_with(start), "{code}: {log}");
        assert_eq!(names(&folder.path().join("o")), ["1.png", "2.png"]);
    }
}

#[test]
fn a_script_that_does_not_compile_exits_1() {
    let folder = movie("on startMovie\nput (1)\nend");
    let mut bytes = fs::read(folder.path().join("m.dir")).unwrap();
    let at = bytes.windows(3).position(|text| text == b"(1)").unwrap();
    bytes[at + 2] = b' ';
    write(folder.path().join("m.dir"), bytes);
    let (code, log, _) = play(&folder, "m.dir --out o");
    assert!(
        code == 1
            && log.contains(
                "\nERROR: syntax error: expected `)`, but found the end of the line, in startMovie"
            ),
        "{log}"
    );
}

#[test]
fn bad_files_and_flags_are_named_and_nothing_is_written() {
    let folder = movie("");
    write(
        folder.path().join("cut.dir"),
        &fs::read(folder.path().join("m.dir")).unwrap()[..100],
    );
    write(folder.path().join("bad"), "\n1 click here");
    for (args, expected, message) in [
        ("none.dir --out o", 2, "cannot read none.dir"),
        ("m --out o", 2, "cannot read m: it is not a file"),
        ("cut.dir --out o", 2, "cannot play cut.dir: it is damaged"),
        (
            "m.dir --out o --input bad",
            2,
            "line 2: \"here\" is not a whole number",
        ),
        (
            "m.dir --out o --input none",
            2,
            "cannot read the input script none",
        ),
        ("m.dir --out o --rules 7", 2, "Director 4, 5 and 6"),
        ("m.dir --out o --frames 0", 2, "--frames"),
        ("m.dir --out bad", 3, "cannot write the results to bad"),
    ] {
        let (code, log, error) = play(&folder, args);
        assert!(
            code == expected && log.is_empty() && error.contains(message),
            "{args}: {code}: {error}"
        );
    }
    assert!(!folder.path().join("o").exists());
}
