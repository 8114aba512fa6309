//! Playthroughs on a server, in its pages and API, and under bisect.

use framelab_testkit::{Repo, write};

use crate::fixture::{Build, Fixture, first};
use crate::server::Server;

#[test]
fn a_server_judges_shows_and_reproduces_a_playthrough() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let ci = crate::server::token(&lab.path("served"), "ci", "admin");
    let server = Server::start(&lab.path("served"));
    write(lab.path("token"), &ci);
    let address = server.url("");
    let run = [
        "run",
        "--engine",
        "engine",
        "--exe",
        "play",
        "--json",
        "--server",
        &address,
        "--token-file",
        "token",
    ];
    lab.input("1s click 20 30")
        .build("")
        .framelab(&run)
        .is(0, "new");
    lab.build("tint").framelab(&run).is(0, "same");
    assert_eq!(
        first(&lab.build("askew").framelab(&run).is(1, "changed")),
        ("picture", 1000)
    );

    let case = "case?target=game&case=walk";
    let shown = server
        .get(&format!("/api/v1/runs/3/{case}"))
        .expect(200)
        .json();
    assert_eq!(
        shown["report"]["play"]["first_difference"]["input"][0],
        "1s click 20 30"
    );
    let steps = server
        .get("/api/v1/runs/3/case/frames?target=game&case=walk")
        .expect(200)
        .json();
    let step = &steps["items"][10];
    assert_eq!(
        (&step["frames"][0], &step["pixels"]),
        (&"0:01.000".into(), &4.into())
    );
    let picture = server.get(&format!(
        "/api/v1/pictures/{}",
        step["new"].as_str().unwrap()
    ));
    assert!(framelab_frames::is_png(&picture.expect(200).body));
    let page = server.get(&format!("/runs/3/{case}")).expect(200).text();
    assert!(
        page.contains("First difference: the picture at 0:01.000, after 1s click 20 30"),
        "{page}"
    );

    let page = server.url(&format!("/runs/3/{case}"));
    let flags = [
        "--token-file",
        "token",
        "--engine",
        "engine",
        "--exe",
        "play",
        "--targets",
        "framelab.toml",
        concat!("--grant=read=", env!("CARGO_TARGET_TMPDIR")),
    ];
    let again = lab.framelab(&[&["repro", &page][..], &flags].concat());
    assert_eq!(again.code, 0, "{again:#?}");
}

#[test]
fn bisect_finds_the_commit_that_lost_the_sound() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let repo = Repo::init();
    let commits: Vec<_> = (0..6)
        .map(|number| {
            write(
                repo.path().join("words"),
                format!("{} {number}", if number < 4 { "" } else { "mute" }),
            );
            repo.commit(&format!("Commit {number}"))
        })
        .collect();
    let build = format!(
        "mkdir -p out && cp words '{}' out",
        lab.path("engine/play").display()
    );
    let range = [
        "--good",
        &commits[0],
        "--bad",
        &commits[5],
        "--repo",
        repo.path().to_str().unwrap(),
    ];
    let found = lab.framelab(
        &[
            &[
                "bisect", "walk", "--build", &build, "--engine", "out", "--exe", "play",
            ][..],
            &range,
        ]
        .concat(),
    );
    assert!(
        found.stdout.contains("Commit 4") && !found.stdout.contains("Commit 3"),
        "{found:#?}"
    );
}
