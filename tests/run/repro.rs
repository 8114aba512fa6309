//! `framelab repro`, from a lab on this machine and from a server.

use std::process::Command;

use framelab_testkit::{Scummvm, scummvm, write};
use serde_json::json;

use crate::fixture::{Fixture, count_files, greys};
use crate::samples;
use crate::server::Server;

#[test]
fn a_stored_result_is_run_again_and_is_no_baseline() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    fixture.play(greys(&[0]).crashing());
    let repro = || fixture.framelab(&["repro", "2", "intro", "--json"]);
    assert_eq!(repro().is(0, "same")["outcome"], "crashed");
    fixture.stage("intro", &[greys(&[0])]);
    repro().is(1, "fixed");
    assert_eq!(fixture.run(&[]).is(0, "fixed")["baseline"], 2);
}

#[test]
fn a_build_or_a_game_that_has_changed_is_not_passed_off_as_the_stored_one() {
    for (file, message) in [
        ("engine/library", "does not hold the build"),
        ("game/data", "does not hold the data"),
    ] {
        let fixture = Fixture::new();
        fixture.play(greys(&[0]));
        write(fixture.path(file), "changed");
        let ended = fixture.framelab(&["repro", "1", "intro"]);
        assert!(
            ended.code == 2 && ended.stderr.contains(message),
            "{ended:#?}"
        );
    }
}

#[test]
fn the_printed_command_draws_what_real_scummvm_drew_in_the_lab() {
    let Some(engine) = scummvm(Scummvm::V2_9) else {
        return;
    };
    let (fixture, movie) = (Fixture::new(), "two words.dir");
    write(
        fixture.path("movies").join(movie),
        samples::movie("09-actor-list"),
    );
    write(fixture.path("movies/D4-win"), "");
    let target = "[[target]]\nname = 'movies'\npath = 'movies'\ncases = ['*.dir']";
    let targets = write(fixture.path("movies.toml"), target);
    let run = fixture.framelab(&[
        "run",
        "--json",
        "--engine",
        engine.to_str().unwrap(),
        "--targets",
        targets.to_str().unwrap(),
        "--case",
        movie,
    ]);
    let printed = fixture
        .framelab(&["repro", "1", movie, "--dir", "by hand"])
        .stdout;
    assert!(
        Command::new("sh")
            .args(["-c", &printed])
            .output()
            .unwrap()
            .status
            .success(),
        "{printed}"
    );
    let files = walkdir::WalkDir::new(fixture.path("by hand"))
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let last = files
        .into_iter()
        .find(|file| file.to_string_lossy().ends_with("-19.png"))
        .unwrap();
    let drawn = framelab_frames::Picture::decode(&std::fs::read(last).unwrap()).unwrap();
    assert_eq!(json!(drawn.digest()), run.case(movie)["picture"]);

    let watched = fixture
        .framelab(&[
            "repro",
            "1",
            movie,
            "--window",
            "--debugger",
            "--dir",
            "watched",
        ])
        .stdout;
    assert!(
        watched.contains("gdb --args /bin/sh ") && !watched.contains("dummy"),
        "{watched}"
    );
}

#[test]
fn a_result_is_fetched_by_its_address_with_its_build_and_data() {
    let (theirs, ours) = (Fixture::new(), Fixture::new());
    theirs.stage("intro", &[greys(&[0, 99]).then("cat \"$OLDPWD/data\"")]);
    let server = Server::start_with(&theirs.path("lab"), &["--prefix", "/lab"]);
    let (address, token) = (
        server.url(""),
        write(theirs.path("token"), server.token("ci", "admin")),
    );
    let on_server = |args: &[&str]| {
        let ended = theirs.framelab(
            &[
                args,
                &[
                    "--server",
                    &address,
                    "--token-file",
                    token.to_str().unwrap(),
                ],
            ]
            .concat(),
        );
        assert_eq!(ended.code, 0, "{ended:#?}");
    };
    on_server(&["build", "push", "--engine", "engine", "--exe", "play"]);
    on_server(&["targets", "push"]);
    on_server(&["run", "--engine", "engine", "--exe", "play"]);
    for folder in ["engine", "game"] {
        std::fs::remove_dir_all(theirs.path(folder)).unwrap();
    }

    let page = server.url("/runs/1/case?target=game&case=intro");
    let anonymous = ours.framelab(&["repro", &page]);
    assert!(
        anonymous.code == 2 && anonymous.stderr.contains("token"),
        "{anonymous:#?}"
    );
    assert_eq!(count_files(&ours.path(".framelab")), 0);
    write(ours.path("token"), server.token("maintainer", "reviewer"));
    // The scripted engine reaches outside its build, which the strict sandbox must be told to allow.
    let grant = format!("--grant=write={}", theirs.path("").display());
    assert_eq!(
        ours.framelab(&["repro", &page, "--token-file", "token", "--json", &grant])
            .is(0, "same")["frames"],
        2
    );
    assert_eq!(ours.framelab(&["log", "latest", "intro"]).stdout, "game\n");
}
