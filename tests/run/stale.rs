//! A program that a failed build left in place.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use framelab_testkit::{Repo, flat_png, write, write_script};
use serde_json::json;

use crate::fixture::{Ended, Fixture, greys};

const SAME_BUILD: &str = "is the very build that run 1 had";
const OLDER: &str = "program is older than commit";

fn commit(repo: &Repo, path: &str, text: &str) -> String {
    write(repo.path().join(path), text);
    repo.commit(text)
}

#[test]
fn another_commits_build_is_named_unless_only_docs_differ() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    let warns = || {
        let ended = fixture.play_in(&repo, greys(&[0]));
        assert_eq!(ended.code, 0);
        ended.stderr.contains(SAME_BUILD)
    };
    commit(&repo, "main.cpp", "first");
    assert_eq!([warns(), warns()], [false; 2]);
    commit(&repo, "docs/guide.txt", "docs");
    commit(&repo, "engines/README", "more docs");
    assert!(!warns());
    commit(&repo, "main.cpp", "does not compile");
    assert_eq!([warns(), warns()], [true; 2]);
    let without_repo = fixture.play_with(greys(&[0]), &["--commit", "r2"]);
    assert!(without_repo.stderr.contains(SAME_BUILD));
    write(fixture.path("engine/library"), "rebuilt");
    assert!(!warns());
}

#[test]
fn a_program_older_than_its_source_is_named() {
    let warns = |edited: &str, edited_hours_ago: u64| {
        let (fixture, repo) = (Fixture::new(), Repo::init());
        let date = |path, hours: u64| {
            let time = SystemTime::now() - Duration::from_secs(hours * 3600);
            File::open(path).unwrap().set_modified(time).unwrap();
        };
        repo.commit("first");
        commit(&repo, edited, "second");
        date(repo.path().join(edited), edited_hours_ago);
        date(fixture.path("engine/play"), 2);
        let ended = fixture.play_in(&repo, greys(&[0]));
        assert_eq!(ended.code, 0);
        ended.stderr.contains(OLDER)
    };
    assert!(warns("main.cpp", 1));
    assert!(!warns("main.cpp", 3), "built, and committed afterwards");
    assert!(!warns("NEWS.md", 1));
}

/// Commits 0 to 2. The picture changes in 1, which does not compile, and 2 mends the build.
/// `sh make` writes the program `real`.
fn history(fixture: &Fixture) -> (Repo, Vec<String>) {
    let repo = Repo::init();
    write(repo.path().join(".gitignore"), "real\nout\n");
    write_script(repo.path().join("launch"), r#"exec "${0%/*}/real" "$@""#);
    let commits = [(0, true), (99, false), (99, true)].map(|(shade, compiles)| {
        let picture = write(
            fixture.path(&format!("{shade}.png")),
            flat_png(8, 8, [shade; 3]),
        );
        let program = format!(r#"cp '{}' "$2/1.png""#, picture.display());
        write_script(repo.path().join("source"), &program);
        commit(
            &repo,
            "make",
            &format!("{compiles} && cat source >real && chmod +x real"),
        )
    });
    (repo, commits.into())
}

fn bisect(fixture: &Fixture, repo: &Repo, commits: &[String], flags: &[&str]) -> Ended {
    let repo = repo.path().to_str().unwrap();
    let range = ["--repo", repo, "--good", &commits[0], "--bad", &commits[2]];
    fixture.framelab(&[&["bisect", "intro", "--json"], &range[..], flags].concat())
}

#[test]
fn bisect_takes_no_program_that_an_earlier_build_left() {
    for (build, engine) in [
        ("sh make; true", "real"),
        ("sh make; mkdir -p out; cp real out/play", "out"),
        ("sh make; mkdir -p out; ln -sf ../real out/play", "out"),
        (
            "sh make; mkdir -p out; cp launch out/play; cp real out",
            "out",
        ),
        ("sh make && mv real play; tar cf out play", "out"),
    ] {
        let fixture = Fixture::new();
        let (repo, commits) = history(&fixture);
        let flags = ["--build", build, "--engine", engine, "--exe", "play"];
        let answer = bisect(&fixture, &repo, &commits, &flags).json();
        let steps = answer["steps"].as_array().unwrap();
        let broken = steps
            .iter()
            .find(|step| step["commit"] == commits[1])
            .unwrap();
        assert_eq!(broken["finding"], "skipped", "{build}: {answer:#}");
    }
}

#[test]
fn bisect_takes_a_program_outside_its_checkout_only_if_the_build_wrote_it() {
    let fixture = Fixture::new();
    let (repo, commits) = history(&fixture);
    let engine = fixture.path("installed").display().to_string();
    let build = format!("sh make && cp real '{engine}'; true");
    let ended = bisect(
        &fixture,
        &repo,
        &commits,
        &["--build", &build, "--engine", &engine],
    );
    assert_eq!(ended.json()["suspects"].as_array().unwrap().len(), 2);
    assert!(ended.stderr.contains("installed as it was"), "{ended:#?}");
}

#[test]
fn bisect_builds_a_commit_again_whose_stored_result_is_of_a_leftover() {
    let fixture = Fixture::new();
    let (repo, commits) = history(&fixture);
    let dir = repo.path().to_str().unwrap();
    repo.git(&["checkout", "-q", &commits[0]]);
    fs::copy(repo.path().join("source"), fixture.path("engine/play")).unwrap();
    for commit in &commits[..2] {
        assert_eq!(fixture.run(&["--repo", dir, "--commit", commit]).code, 0);
    }
    let build = [
        "--build",
        "mkdir -p out; cp source out/play",
        "--engine",
        "out",
        "--exe",
        "play",
    ];
    let ended = bisect(&fixture, &repo, &commits, &build);
    assert_eq!(ended.json()["commit"], json!(commits[1]), "{ended:#?}");
    assert!(ended.stderr.contains(SAME_BUILD), "{ended:#?}");
}
