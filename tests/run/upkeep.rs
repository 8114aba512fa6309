//! `gc`, `fsck`, `backup`, `doctor` and `completions` as commands.

use serde_json::json;

use crate::fixture::{Fixture, greys};
use crate::server::Server;

#[test]
fn a_lab_is_trimmed_checked_and_copied_while_it_is_served() {
    let fixture = Fixture::new();
    for _ in 0..5 {
        fixture.play(greys(&[0]));
    }
    let server = Server::start(&fixture.path(".framelab"));
    assert!(
        fixture
            .framelab(&["gc", "--older-than", "0s", "--dry-run"])
            .stdout
            .starts_with("Would remove 2 runs")
    );
    server.get("/runs/2").expect(200);
    assert_eq!(
        fixture.framelab(&["gc", "--keep", "1", "--json"]).json()["removed_runs"],
        json!([2, 3])
    );
    server.get("/runs/2").expect(404);
    for page in [
        "/",
        "/runs/4",
        "/runs/4/case?target=game&case=intro",
        "/history?target=game",
        "/history/case?target=game&case=intro",
    ] {
        server.get(page).expect(200);
    }
    assert_eq!(fixture.framelab(&["backup", "copy"]).code, 0);
    assert_eq!(
        fixture
            .framelab(&["report", "5", "--json", "--lab", "copy"])
            .json(),
        fixture.report("5").json()
    );

    std::fs::remove_dir_all(fixture.path("copy/pictures")).unwrap();
    let ended = fixture.framelab(&["fsck", "--lab", "copy"]);
    assert!(
        ended.code == 3 && ended.stdout.contains("is lost"),
        "{ended:#?}"
    );
    assert_eq!(fixture.framelab(&["gc", "--older-than", "soon"]).code, 2);
}

#[test]
fn the_doctor_tries_a_case_and_names_what_is_missing() {
    let fixture = Fixture::new();
    let ended = fixture.framelab(&[
        "doctor",
        "--json",
        "--engine",
        "nowhere",
        "--targets",
        "framelab.toml",
    ]);
    let checks = ended.json()["checks"].as_array().unwrap().clone();
    let is_ok =
        |name: &str| checks.iter().find(|check| check["name"] == name).unwrap()["ok"] == true;
    assert_eq!(
        (
            ended.code,
            ["running a case", "git", "targets", "engine"].map(is_ok)
        ),
        (3, [true, true, true, false]),
        "{ended:#?}"
    );
    assert!(!fixture.path(".framelab").exists());
}

#[test]
fn bash_completes_a_command() {
    let script = Fixture::new().framelab(&["completions", "bash"]).stdout;
    let asked = format!(
        "{script}\nCOMP_WORDS=(framelab bise); COMP_CWORD=1; _framelab framelab bise framelab; echo $COMPREPLY"
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, asked).unwrap();
    assert_eq!(
        std::process::Command::new("bash")
            .arg(file.path())
            .output()
            .unwrap()
            .stdout,
        b"bisect\n"
    );
}
