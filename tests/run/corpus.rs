//! Real ScummVM builds over real movies, against tables that were measured without the lab.

use std::fs;
use std::path::Path;

use framelab_testkit::{Scummvm, corpus_with, scummvm, skip_even_in_ci};
use serde_json::Value;

use crate::fixture::{Ended, Fixture};

/// The version of the newest build for which the tables hold.
const NEWEST: &str = "2026.4.0";

fn run(fixture: &Fixture, movies: &Path, engine: &Path) -> Ended {
    let targets = movies.join("targets.json");
    let args = [
        "run",
        "--engine",
        engine.to_str().unwrap(),
        "--targets",
        targets.to_str().unwrap(),
        "--json",
        "--confirm-budget",
        "4",
    ];
    fixture.framelab(&args)
}

/// The rows of a table whose first column is `build`, without that column.
fn table(file: &Path, build: &str) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let mut rows: Vec<_> = text
        .lines()
        .filter_map(|row| row.strip_prefix(build)?.strip_prefix('\t'))
        .map(String::from)
        .collect();
    rows.sort();
    assert_eq!(rows.len(), 49);
    rows
}

/// A row for each case: its target, its name, and what `columns` gives.
fn rows(ended: &Ended, columns: impl Fn(&Value) -> String) -> Vec<String> {
    let row = |case: &Value| {
        let target = case["target"].as_str().unwrap().split(':').next().unwrap();
        format!(
            "{target}\t{}\t{}",
            case["case"].as_str().unwrap(),
            columns(case)
        )
    };
    let mut rows: Vec<_> = ended.json()["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(row)
        .collect();
    rows.sort();
    rows
}

fn check_runs(ended: &Ended, movies: &Path, build: &str) {
    let ours = rows(ended, |case| {
        let errors = case["log_errors"].as_array().unwrap().iter();
        let buildbot_lines = errors
            .filter(|line| line.as_str().unwrap().contains("BUILDBOT"))
            .count();
        let exit = if case["outcome"] == "crashed"
            && case["detail"].as_str().unwrap().contains("SIGABRT")
        {
            "signal 6"
        } else {
            "0"
        };
        format!(
            "{exit}\t{}\t{buildbot_lines}\t{}",
            case["frames"],
            case["outcome"].as_str().unwrap()
        )
    });
    assert_eq!(ours, table(&movies.join("expected-runs.tsv"), build));
}

fn check_changes(ended: &Ended, movies: &Path, builds: &str) {
    let ours = rows(ended, |case| {
        let changes = case["frame_changes"].as_array().unwrap();
        let of_kind = |kind: &str| {
            changes
                .iter()
                .filter(|change| change["kind"] == kind)
                .count() as u64
        };
        let most = changes
            .iter()
            .map(|change| change["pixels"].as_u64().unwrap())
            .max()
            .unwrap_or(0);
        let common = case["frames"].as_u64().unwrap() - of_kind("added");
        format!(
            "{common}\t{}\t{most}\t{}\t{}",
            of_kind("pixels") + of_kind("resized"),
            of_kind("added"),
            of_kind("missing")
        )
    });
    assert_eq!(ours, table(&movies.join("expected-changes.tsv"), builds));
}

#[test]
fn two_releases_agree_with_the_measured_tables() {
    let (Some(corpus), Some(old), Some(new)) = (
        corpus_with("director-tests/expected-runs.tsv"),
        scummvm(Scummvm::V2_7),
        scummvm(Scummvm::V2_9),
    ) else {
        return;
    };
    let (fixture, movies) = (Fixture::new(), corpus.join("director-tests"));

    let first = run(&fixture, &movies, &old);
    check_runs(&first, &movies, "2.7.0");
    assert_eq!(first.code, 1);
    assert_eq!(
        first.case("putter")["mismatches"].as_array().unwrap().len(),
        6
    );

    let second = run(&fixture, &movies, &new);
    check_runs(&second, &movies, "2.9.0");
    check_changes(&second, &movies, "2.7.0\t2.9.0");
    check_changes(
        &fixture.framelab(&["compare", "1", "2", "--json"]),
        &movies,
        "2.7.0\t2.9.0",
    );
    let ink = second.case("INK1B-1.DIR");
    assert_eq!(
        [&ink["baseline_outcome"], &ink["outcome"], &ink["verdict"]],
        ["failed", "ok", "changed"]
    );
    assert_eq!(ink["frame_changes"][1]["pixels"], 159_281);

    let around = fixture
        .framelab(&["log", "2", "INK1B-1.DIR", "--around-change"])
        .stdout;
    assert!(
        around.starts_with("Frame 1 was drawn at line") && around.contains("\n> "),
        "{around}"
    );

    let before = fixture.stored_pictures();
    fixture.framelab(&["approve", "2"]);
    let again = run(&fixture, &movies, &new);
    // SOFT1.DXR first takes about twice the CPU on 2.9.0, and a change with a rise is another change.
    let has_risen = |ended| {
        rows(ended, |case| {
            (case["cost_changes"][0] != Value::Null).to_string()
        })
    };
    let expected = i32::from(has_risen(&second) != has_risen(&again));
    assert_eq!(
        (
            again.code,
            &again.json()["counts"]["verdicts"],
            fixture.stored_pictures()
        ),
        (expected, &second.json()["counts"]["verdicts"], before),
        "{:#}",
        again.json()["cases"]
    );
    assert_eq!(
        fixture.framelab(&["compare", "2", "3", "--json"]).json()["counts"]["verdicts"],
        serde_json::json!({"same": 49})
    );
}

#[test]
#[ignore = "needs the newest ScummVM"]
fn the_newest_build_agrees_with_the_measured_tables() {
    let newest = scummvm(Scummvm::Newest).unwrap();
    if !is_measured_version(&newest) {
        return skip_even_in_ci(&format!("the newest ScummVM to be {NEWEST}"));
    }
    let (Some(corpus), Some(old)) = (
        corpus_with("director-tests/expected-runs.tsv"),
        scummvm(Scummvm::V2_9),
    ) else {
        return;
    };
    let (fixture, movies) = (Fixture::new(), corpus.join("director-tests"));
    run(&fixture, &movies, &old);
    let last = run(&fixture, &movies, &newest);
    check_runs(&last, &movies, NEWEST);
    check_changes(&last, &movies, &format!("2.9.0\t{NEWEST}"));
    assert_eq!(
        crate::fixture::frame_changes(&last.case("sev-Frames")),
        ["1 pixels 10"]
    );
}

fn is_measured_version(folder: &Path) -> bool {
    let home = tempfile::tempdir().unwrap();
    let output = std::process::Command::new(folder.join("scummvm"))
        .arg("--version")
        .env("HOME", home.path())
        .env("SDL_VIDEODRIVER", "dummy")
        .output()
        .unwrap();
    String::from_utf8_lossy(&output.stdout).contains(NEWEST)
}
