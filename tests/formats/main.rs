//! A lab of each released format must open whole in this version. `make` stores one.

mod aliases;
#[path = "../run/fixture.rs"]
#[allow(dead_code, reason = "only its way to call the binary is used")]
mod fixture;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fixture::Fixture;
use framelab_history::{FORMAT_VERSION, Lab};
use framelab_testkit::write;
use serde_json::Value;

fn here() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats")
}

fn copy(from: &Path, to: &Path) {
    assert!(
        Command::new("cp")
            .arg("-r")
            .args([from, to])
            .status()
            .unwrap()
            .success()
    );
}

/// Each stored format's folder, with a fixture that holds a copy of its lab.
fn formats() -> Vec<(PathBuf, Fixture)> {
    assert!(
        here().join(FORMAT_VERSION.to_string()).is_dir(),
        "store a lab of format {FORMAT_VERSION} with tests/formats/make"
    );
    let folders = (1..=FORMAT_VERSION).map(|format| here().join(format.to_string()));
    let with_copy = |folder: PathBuf| {
        let fixture = Fixture::new();
        for (from, to) in [
            (folder.join("lab"), ".framelab"),
            (here().join("input"), "input"),
        ] {
            copy(&from, &fixture.path(to));
        }
        (folder, fixture)
    };
    folders
        .filter(|folder| folder.is_dir())
        .map(with_copy)
        .collect()
}

/// A later version may add keys, and must keep each that there was.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, value) in fields {
                assert_holds(
                    now.get(key)
                        .unwrap_or_else(|| panic!("{place}.{key} is gone")),
                    value,
                    &format!("{place}.{key}"),
                );
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter()
                .zip(then)
                .for_each(|(now, then)| assert_holds(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn a_stored_lab_is_sound_and_gives_the_answers_that_it_gave() {
    for (folder, fixture) in formats() {
        assert_eq!(fixture.framelab(&["fsck"]).code, 0);
        let files = fs::read_dir(&folder)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let answers: Vec<_> = files
            .filter(|file| file.extension().is_some_and(|it| it == "json"))
            .collect();
        assert!(answers.len() >= 8);
        for file in answers {
            let question = file.file_stem().unwrap().to_str().unwrap();
            let args: Vec<&str> = question.split('-').chain(["--json"]).collect();
            let then = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
            assert_holds(&fixture.framelab(&args).json(), &then, question);
        }
    }
}

#[test]
fn its_baselines_reviews_masks_and_settings_still_apply_to_a_new_run() {
    for (_, fixture) in formats() {
        let commit = fixture.report("2").json()["commit"]
            .as_str()
            .unwrap()
            .to_owned();
        let retry = fixture.framelab(&[
            "run",
            "--json",
            "--engine",
            "input/new",
            "--exe",
            "play",
            "--targets",
            "input/framelab.toml",
            "--commit",
            &commit,
        ]);
        for decision in ["approved", "rejected"] {
            let case = retry.case(decision);
            assert_eq!(
                (&case["review"]["decision"], &case["notes"]),
                (&decision.into(), &Value::Array(Vec::new())),
                "{case:#}"
            );
        }
        assert_eq!(retry.case("masked")["verdict"], "same");
    }
}

/// Format 6 knew these changes by their first differences. `6-stopped/make` stored them.
#[test]
fn approvals_of_plays_that_the_lab_ended_hold_for_what_was_shown_and_nothing_else() {
    let fixture = Fixture::new();
    copy(&here().join("6-stopped"), &fixture.path("input"));
    let push = |second_line: &str| {
        write(
            fixture.path("input/engine/lines"),
            format!("v2\n{second_line}\n"),
        );
        let line = "run --json --lab input/lab --targets input/framelab.toml --engine input/engine \
                    --exe play --commit c --branch topic --confirm 0";
        let ended = fixture.framelab(&Vec::from_iter(line.split(' ')));
        let approved = |case| ended.case(case)["review"]["decision"] == "approved";
        (ended.code, ["hang", "errors", "stopped"].map(approved))
    };
    assert_eq!(push("score=100"), (0, [true; 3]));
    assert_eq!(push("score=0"), (1, [false; 3]));
}

#[test]
fn once_opened_it_has_the_tables_of_a_new_lab() {
    let tables = |dir: PathBuf| {
        Lab::create(&dir).unwrap();
        let db = rusqlite::Connection::open(dir.join("framelab.db")).unwrap();
        let mut query = db
            .prepare("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name")
            .unwrap();
        query
            .query_map([], |row| row.get(0))
            .unwrap()
            .collect::<Result<Vec<String>, _>>()
            .unwrap()
    };
    for (_, fixture) in formats() {
        assert_eq!(
            tables(fixture.path(".framelab")),
            tables(fixture.path("new")),
            "a released migration was edited"
        );
    }
}
