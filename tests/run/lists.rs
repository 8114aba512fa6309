//! What leaves its list is news. A filter or another list is no loss, and speaks for no commit.

use std::fs;

use framelab_testkit::write;

use crate::fixture::{Ended, Fixture, greys};
use crate::server::Server;

/// Writes a target file, with each target as `name:case,case`.
fn list(fixture: &Fixture, file: &str, targets: &[&str]) {
    let toml = targets.iter().map(|target| {
        let (name, cases) = target.split_once(':').unwrap();
        let cases: Vec<&str> = cases.split(',').collect();
        cases
            .iter()
            .for_each(|case| fixture.stage(case, &[greys(&[0])]));
        format!(
            "[[target]]\nname = '{name}'\ndriver = 'command'\npath = {:?}\ncases = {cases:?}\n\
             command = ['{{engine}}', '{{case}}', '{{out}}']\nframes = '*.png'\n",
            fixture.path("game")
        )
    });
    write(fixture.path(file), toml.collect::<String>());
}

/// The exit code, and the cases that are removed.
fn losses(ended: &Ended) -> (i32, String) {
    let report = ended.json();
    let cases = report["cases"].as_array().unwrap().iter();
    let removed = cases.filter(|case| case["verdict"] == "removed");
    (
        ended.code,
        removed.map(|it| it["case"].as_str().unwrap()).collect(),
    )
}

const NONE: (i32, String) = (0, String::new());

#[test]
fn a_target_that_leaves_its_list_is_removed_once() {
    let fixture = Fixture::new();
    list(&fixture, "framelab.toml", &["one:a", "two:b,c", "three:d"]);
    fixture.run(&[]);
    list(&fixture, "framelab.toml", &["one:a", "three:d"]);
    assert_eq!(losses(&fixture.run(&["--target", "one"])), NONE);
    assert_eq!(losses(&fixture.run(&["--case", "a"])), NONE);
    assert_eq!(losses(&fixture.run(&[])), (1, "bc".into()));
    assert_eq!(losses(&fixture.run(&[])), NONE);
    let compared = fixture.framelab(&["compare", "1", "5", "--json"]);
    assert_eq!(losses(&compared), (1, "bc".into()));

    let server = Server::start(&fixture.path(".framelab"));
    for page in [
        "/",
        "/runs/4",
        "/runs/4/case?target=two&case=b",
        "/runs/4?target=two",
    ] {
        server.get(page).expect(200);
    }
    assert_eq!(fixture.framelab(&["approve", "4"]).code, 0);
    assert_eq!(fixture.report("4").code, 0);
}

#[test]
fn another_list_in_the_same_lab_is_no_loss() {
    let fixture = Fixture::new();
    list(&fixture, "framelab.toml", &["one:a,b", "two:c"]);
    list(&fixture, "smoke.toml", &["one:a"]);
    list(&fixture, "other/framelab.toml", &["three:d"]);
    for _ in 0..2 {
        for file in ["framelab.toml", "smoke.toml", "other/framelab.toml"] {
            assert_eq!(losses(&fixture.run(&["--targets", file])), NONE, "{file}");
        }
    }
    list(&fixture, "framelab.toml", &["one:a"]);
    assert_eq!(losses(&fixture.run(&[])), (1, "bc".into()));
}

#[test]
fn a_list_that_moves_or_gets_a_name_still_owes_what_it_had() {
    for (file, flags) in [
        ("there/framelab.toml", &[][..]),
        ("here/renamed.toml", &[]),
        ("here/framelab.toml", &["--list", "nightly"]),
    ] {
        let fixture = Fixture::new();
        list(&fixture, "here/framelab.toml", &["one:a,b", "two:c"]);
        fixture.run(&["--targets", "here/framelab.toml"]);
        fs::remove_dir_all(fixture.path("here")).unwrap();
        list(&fixture, file, &["one:a"]);
        for branch in ["topic", "topic", "main"] {
            let ended = fixture.run(&[&["--targets", file, "--branch", branch], flags].concat());
            assert_eq!(losses(&ended), (1, "bc".into()), "{file} on {branch}");
        }
    }
}

#[test]
fn a_shorter_list_does_not_speak_for_its_build() {
    let fixture = Fixture::new();
    list(&fixture, "framelab.toml", &["game:intro,outro"]);
    list(&fixture, "smoke.toml", &["other:a"]);
    fixture.run(&["--label", "old"]);
    fixture.play_with(greys(&[99]), &["--label", "new"]);
    fixture.run(&["--label", "new", "--targets", "smoke.toml"]);
    fixture.report("new").is(1, "changed");
    let server = Server::start(&fixture.path(".framelab"));
    assert!(server.get("/badge.svg").text().contains(">1 to review<"));
}

#[test]
fn a_filtered_run_does_not_stand_for_its_commit() {
    let fixture = Fixture::new();
    list(&fixture, "framelab.toml", &["game:intro,outro"]);
    fixture.run(&["--commit", "first"]);
    fixture.play_with(greys(&[99]), &["--commit", "second"]);
    assert_eq!(
        fixture.run(&["--commit", "second", "--case", "outro"]).code,
        0
    );
    fixture
        .framelab(&["compare", "first", "second", "--json"])
        .is(1, "changed");
    fixture.report("second").is(1, "changed");
    assert_eq!(fixture.report("latest").json()["counts"]["filtered"], true);

    fixture.run(&["--commit", "third", "--case", "outro"]);
    let ended = fixture.framelab(&["compare", "first", "third"]);
    assert!(
        ended.code == 3 && ended.stderr.contains("only filtered runs"),
        "{ended:#?}"
    );
    fixture
        .framelab(&["compare", "third", "first", "--json"])
        .is(3, "not_run");
}

#[test]
fn a_filtered_run_of_a_branch_leaves_its_other_changes_in_the_inbox() {
    let fixture = Fixture::new();
    list(&fixture, "framelab.toml", &["game:intro,outro"]);
    fixture.run(&[]);
    fixture.play_with(greys(&[99]), &["--branch", "topic"]);
    let lab = framelab_history::Lab::open(fixture.path(".framelab")).unwrap();
    fixture.run(&["--branch", "topic", "--case", "outro"]);
    assert_eq!(lab.browse().inbox_counts().unwrap().undecided, 1);
    fixture.play_with(greys(&[0]), &["--branch", "topic"]);
    assert_eq!(lab.browse().inbox_counts().unwrap().undecided, 0);
}
