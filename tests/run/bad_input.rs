//! Bad input gets a message, exit code 2, and nothing stored.

use framelab_testkit::{Repo, write};

use crate::fixture::{Fixture, greys};

#[track_caller]
fn refused(fixture: &Fixture, args: &[&str], words: &[&str]) {
    let ended = fixture.framelab(args);
    assert_eq!((ended.code, ended.stdout.as_str()), (2, ""), "{ended:#?}");
    for word in words {
        assert!(
            ended.stderr.contains(word),
            "{word:?} is not in: {}",
            ended.stderr
        );
    }
    assert!(!fixture.path(".framelab").exists());
}

#[test]
fn a_missing_or_unusable_engine() {
    let fixture = Fixture::new();
    refused(&fixture, &["run", "--engine", "nowhere"], &["nowhere"]);
    refused(
        &fixture,
        &["run", "--engine", "engine"],
        &["scummvm", "--exe"],
    );
    write(fixture.path("plain"), "#!/bin/sh\n");
    refused(
        &fixture,
        &["run", "--engine", "plain"],
        &["plain", "executable"],
    );
}

#[test]
fn a_typo_in_the_target_file() {
    let fixture = Fixture::new();
    fixture.target(&["intro"], "treshold = { pixels = 1 }");
    refused(
        &fixture,
        &["run", "--engine", "engine/play"],
        &["framelab.toml", "treshold", "threshold"],
    );
}

#[test]
fn a_filter_a_commit_or_a_report_that_cannot_be() {
    let (fixture, repo) = (Fixture::new(), Repo::init());
    repo.commit("first");
    let repo = repo.path().to_str().unwrap();
    for (args, word) in [
        (&["--case", "nothing"][..], "nothing"),
        (&["--repo", "game"], "not a git repository"),
        (&["--repo", repo, "--commit=--all"], "has no commit"),
        (
            &["--repo", repo, "--main-branch", "trunk"],
            "has no branch trunk",
        ),
        (&["--junit", "game"], "is a folder"),
        (&["--html", "game/data/report"], "is a file"),
        (&["--jobs", "0"], "--jobs"),
    ] {
        refused(
            &fixture,
            &[&["run", "--engine", "engine/play"], args].concat(),
            &[word],
        );
    }
}

#[test]
fn commands_that_read_make_no_lab() {
    let fixture = Fixture::new();
    for args in [
        &["runs"][..],
        &["compare", "1", "2"],
        &["approve", "1"],
        &["report"],
        &["run", "--resume"],
    ] {
        refused(&fixture, args, &["there is no lab in .framelab"]);
    }
}

#[test]
fn a_run_is_resumed_only_with_its_own_build() {
    let fixture = Fixture::new();
    std::fs::rename(fixture.path("game"), fixture.path("away")).unwrap();
    assert_eq!(fixture.play(greys(&[0])).code, 3);
    write(fixture.path("engine/library"), "rebuilt");
    let ended = fixture.framelab(&["run", "--resume", "1"]);
    assert!(
        ended.code == 2 && ended.stderr.contains("the engine is now"),
        "{ended:#?}"
    );
}
