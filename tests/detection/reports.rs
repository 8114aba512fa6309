//! Entries from the reports that real builds write.

use std::path::Path;

use framelab_testkit::{Scummvm, scummvm, write};
use serde_json::{Value, json};

use crate::engine::{ask, engines};
use crate::made_up::{noise, windows_projector};
use crate::sources::{release, some_engines};
use crate::{Fixture, text, warnings};

fn report(fixture: &Fixture, engine: &Path, folder: &Path) {
    write(
        fixture.path("report.txt"),
        ask(fixture, engine, folder, &["--detect"]),
    );
}

fn from_report(fixture: &Fixture, flags: &[&str]) -> Value {
    fixture.detect(&[&["add", "--report", "report.txt", "--dry-run"], flags].concat())
}

#[test]
fn a_tail_without_its_prefix_is_still_a_tail() {
    let fixture = Fixture::new();
    for name in ["BITDEMO.EXE", "START.EXE"] {
        let folder = fixture.game(name, &[(name, windows_projector(1))]);
        let tail = fixture.detect(&["hash", &format!("{name}/{name}"), "--prefix", "t"]);
        for engine in engines() {
            report(&fixture, &engine, &folder);
            let entry = &from_report(&fixture, &[])["entry"];
            let files = &entry["files"];
            assert_eq!(
                json!([files[0]["prefix"], files[0]["md5"], files[1]]),
                json!(["t", tail["md5"], null])
            );
            // BITDEMO.EXE is the name of a Japanese demo.
            let expected = match name {
                "BITDEMO.EXE" => json!([true, "ja_JP"]),
                _ => json!([false, "en"]),
            };
            assert_eq!(json!([entry["demo"], entry["language"]]), expected);
        }
    }
}

#[test]
fn each_game_in_a_report_gets_its_own_files() {
    let (Some(tree), Some(engine)) = (release("2.9.0"), scummvm(Scummvm::V2_9)) else {
        return;
    };
    let fixture = Fixture::new();
    let names = ["DARK_EYE.EXE", "JMAN.EXE", "queen.1"];
    let files: Vec<_> = names
        .into_iter()
        .zip(1..)
        .map(|(name, seed)| (name, noise(seed, 9000)))
        .collect();
    report(&fixture, &engine, &fixture.game("all", &files));
    let (_, said) = fixture.run(2, &["detect", "add", "--report", "report.txt"]);
    assert!(said.contains("queen:queen"), "{said}");

    some_engines(&fixture, &tree, &["director", "queen"]);
    fixture.detect(&["import", "tree"]);
    let choices: [(&[&str], _); 3] = [
        (&[], "darkeye"),
        (&["--id", "jman"], "jman"),
        (&["--engine-id", "queen"], "queen"),
    ];
    for ((flags, id), name) in choices.into_iter().zip(names) {
        let added = from_report(&fixture, flags);
        let (entry, files) = (&added["entry"], &added["entry"]["files"]);
        assert_eq!(
            json!([entry["game_id"], files[0]["name"], files[1]]),
            json!([id, name, null])
        );
        let prefix = text(&files[0]["prefix"]);
        let hash = fixture.detect(&["hash", &format!("all/{name}"), "--prefix", prefix]);
        assert_eq!(files[0]["md5"], hash["md5"]);
        assert!(warnings(&added).contains(&"several-games"), "{added}");
    }
}
