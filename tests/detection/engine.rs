//! Our answers beside those of real ScummVM builds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use framelab_testkit::{Scummvm, corpus_with, scummvm, write};
use serde_json::Value;

use crate::made_up::{mac_binary, mac_projector_3, mac_projector_4, movie, windows_projector};
use crate::{Fixture, text};

pub fn engines() -> impl Iterator<Item = PathBuf> {
    [Scummvm::V2_7, Scummvm::V2_9]
        .into_iter()
        .filter_map(scummvm)
}

pub fn ask(fixture: &Fixture, engine: &Path, folder: &Path, args: &[&str]) -> String {
    let mut command = Command::new(engine.join("scummvm"));
    command
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .env("HOME", fixture.path(""))
        .env("SDL_VIDEODRIVER", "dummy");
    String::from_utf8(
        command
            .current_dir(folder)
            .args(args)
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap()
}

/// The hash and size in a line such as `X (data): 0123… (last 5000 bytes), 5100 bytes`.
fn printed(output: &str, label: &str) -> Option<(String, u64)> {
    let line = output.lines().find_map(|line| line.split_once(label))?.1;
    let size = line.rsplit_once(", ")?.1.split(' ').next()?.parse().ok()?;
    Some((line[..32].to_owned(), size))
}

#[test]
fn hashes_equal_those_of_md5_and_md5mac() {
    let Some(corpus) = corpus_with("detection/vectors") else {
        return;
    };
    let fixture = Fixture::new();
    let containers = [
        "macbinary2",
        "macbinary3-bin",
        "appledouble",
        "macosx",
        "rsrc-raw",
        "short-offset-512",
        "precedence-1",
        "precedence-2",
        "precedence-4",
    ];
    let mut files: Vec<_> = containers
        .map(|it| corpus.join("detection/vectors").join(it).join("Sample"))
        .into();
    files.push(corpus.join("director-tests/D3-mac/D3.1-BITD-Test"));
    for engine in engines() {
        for (file, length) in files.iter().zip([5000, 77, 0].into_iter().cycle()) {
            let (folder, name) = (
                file.parent().unwrap(),
                file.file_name().unwrap().to_str().unwrap(),
            );
            for (sign, whole, data, resource) in [("", "f", "d", "r"), ("-", "t", "dt", "rt")] {
                let theirs = |command: &str| {
                    let args = [
                        command,
                        &format!("--md5-path={name}"),
                        &format!("--md5-length={sign}{length}"),
                    ];
                    ask(&fixture, &engine, folder, &args)
                };
                let forks = theirs("--md5mac");
                let mut answers = vec![
                    (data, printed(&forks, "(data): ")),
                    (resource, printed(&forks, "(resource): ")),
                ];
                if file.exists() {
                    answers.push((whole, printed(&theirs("--md5"), &format!("{name}: "))));
                }
                for (prefix, theirs) in answers {
                    let ours = fixture.detect(&[
                        "hash",
                        file.to_str().unwrap(),
                        "--prefix",
                        prefix,
                        "--bytes",
                        &length.to_string(),
                    ]);
                    let ours = (
                        text(&ours["md5"]).to_owned(),
                        ours["size"].as_u64().unwrap(),
                    );
                    assert_eq!(Some(ours), theirs, "{engine:?} {file:?} {prefix} {length}");
                }
            }
        }
    }
}

#[test]
fn the_dump_of_2_9_0_is_imported_whole() {
    let Some(engine) = scummvm(Scummvm::V2_9) else {
        return;
    };
    let fixture = Fixture::new();
    write(
        fixture.path("dump.dat"),
        ask(
            &fixture,
            &engine,
            &fixture.path(""),
            &["--dump-all-detection-entries"],
        ),
    );
    assert_eq!(fixture.detect(&["import", "dump.dat"])["added"], 14_701);
    assert_eq!(
        fixture.detect(&["search", "--engine-id", "director"])["total"],
        3877
    );
    assert_eq!(fixture.detect(&["import", "dump.dat"])["unchanged"], 14_701);
}

/// Each file's name, hash and size. The prefix is left out: `d:` and `f:` are one for a plain file.
fn hashes(added: &Value) -> BTreeSet<String> {
    let files = added["entry"]["files"].as_array().unwrap().iter();
    files
        .map(|it| format!("{} {} {}", text(&it["name"]), text(&it["md5"]), it["size"]))
        .collect()
}

#[test]
fn proposals_equal_the_unknown_variant_report_and_scan_tells_them_apart() {
    let fixture = Fixture::new();
    let (data, resources) = mac_projector_4(5);
    // ScummVM's table knows each of these names, from other games.
    let editions = [
        ("win", vec![("DARK_EYE.EXE", windows_projector(1))]),
        ("win-de", vec![("DARK_EYE.EXE", windows_projector(2))]),
        ("mac", vec![("•Main Menu", mac_projector_3(3))]),
        (
            "mac-4",
            vec![(
                "BigSound VW Player",
                mac_binary(b"APPLPJ93", &data, &resources),
            )],
        ),
    ];
    let mut saved = Vec::new();
    for (name, files) in &editions {
        let folder = fixture.game(&format!("games/{name}"), files);
        let added = fixture.detect(&["add", folder.to_str().unwrap(), "--no-save"]);
        for engine in engines() {
            let report = ask(&fixture, &engine, &folder, &["--detect"]);
            let first = &added["entry"]["files"][0];
            let line = format!(
                "0, \"{}:{}\", {}}},",
                text(&first["prefix"]),
                text(&first["md5"]),
                first["size"]
            );
            assert!(report.contains(&line), "{line} is not in {report}");
            write(fixture.path("report.txt"), &report);
            let reported = fixture.detect(&["add", "--report", "report.txt", "--dry-run"]);
            assert!(
                hashes(&reported).is_subset(&hashes(&added)),
                "{reported} {added}"
            );
            assert_eq!(reported["entry"]["platform"], added["entry"]["platform"]);
        }
        saved.push((folder, added));
    }
    // The data fork of the Director 4 projector, which the report does not hash.
    for engine in engines() {
        let (folder, added) = &saved[3];
        let forks = ask(
            &fixture,
            &engine,
            folder,
            &[
                "--md5mac",
                "--md5-path=BigSound VW Player",
                "--md5-length=5000",
            ],
        );
        assert_eq!(
            printed(&forks, "(data): ").unwrap().0,
            added["entry"]["files"][1]["md5"]
        );
    }

    let mut expected = Vec::new();
    for (name, _) in &editions {
        let folder = format!("games/{name}");
        let added = fixture.detect(&["add", &folder, "--id", "tide", "--extra", name]);
        expected.push(format!("{folder} known {}", text(&added["edition"])));
    }
    fixture.game("games/other", &[("A.DIR", movie(1))]);
    expected.push("games/other unknown ".to_owned());
    let scanned = fixture.detect(&["scan", "games"]);
    let describe = |seen: &Value| {
        let names: String = seen["editions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| text(&it["edition"]))
            .collect();
        format!(
            "{} {} {names}",
            text(&seen["folder"]),
            text(&seen["status"])
        )
    };
    let seen: BTreeSet<_> = scanned["folders"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect();
    assert_eq!(seen, expected.into_iter().collect());
}
