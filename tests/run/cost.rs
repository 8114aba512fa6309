//! Cost, on an engine whose work and memory are set by its build.

use framelab_testkit::{Repo, write, write_script};
use serde_json::{Value, json};

use crate::fixture::{Ended, Fixture};
use crate::server::{Server, token};

/// It spins until it has used so many milliseconds of CPU, so load does not matter.
const ENGINE: &str = r#"
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
int main(int count, char **words) {
  for (int step = 0; step < 3; step++, usleep(atoi(words[2]) ? 450000 : 0))
    memset(malloc(atoi(words[2]) << 20), 1, atoi(words[2]) << 20);
  while (clock() < atoi(words[1]) * (CLOCKS_PER_SEC / 1000)) {}
}"#;

fn lab(cases: &str, settings: &str) -> Fixture {
    let fixture = Fixture::new();
    write(fixture.path("spin.c"), ENGINE);
    let mut cc = std::process::Command::new("cc");
    assert!(
        cc.arg(fixture.path("spin.c"))
            .arg("-o")
            .arg(fixture.path("spin"))
            .status()
            .unwrap()
            .success()
    );
    write(fixture.path("data/file"), "");
    let target = "name = 'game'\ndriver = 'command'\npath = 'data'\ncommand = ['{engine}']";
    write(
        fixture.path("framelab.toml"),
        format!("[[target]]\n{target}\ncases = {cases}\n{settings}"),
    );
    fixture
}

/// Makes a build in a folder. `machine` holds milliseconds that every build takes longer.
fn build(fixture: &Fixture, folder: &str, millis: u32, mib: u32) {
    let [spin, machine] = ["spin", "machine"].map(|name| fixture.path(name).display().to_string());
    let script =
        format!("exec '{spin}' $(({millis} + $(cat '{machine}' 2>/dev/null || echo 0))) {mib}");
    write_script(fixture.path(folder).join("play"), &script);
}

fn run(fixture: &Fixture, folder: &str, (millis, mib): (u32, u32), more: &[&str]) -> Ended {
    build(fixture, folder, millis, mib);
    fixture.framelab(&[&["run", "--json", "--exe=play", "--engine", folder], more].concat())
}

fn rises(case: &Value) -> Vec<(&str, bool)> {
    let all = case["cost_changes"].as_array().unwrap().iter();
    all.map(|it| (it["kind"].as_str().unwrap(), it["in_turns"] == true))
        .collect()
}

fn inbox(server: &Server) -> String {
    server
        .get("/api/v1/inbox?decision=rejected")
        .expect(200)
        .text()
}

#[test]
fn a_slowdown_is_news_once_and_stays_in_the_inbox_until_it_is_undone() {
    let fixture = lab("['intro']", "");
    let first = run(&fixture, "one", (100, 0), &[]).is(0, "new");
    assert!(
        (100..200).contains(&first["cost"]["cpu_millis"].as_u64().unwrap()),
        "{first}"
    );
    let case = run(&fixture, "two", (800, 0), &[]).is(1, "changed");
    assert_eq!(
        (rises(&case), &case["attempts"]),
        (vec![("cpu", true)], &json!(3))
    );
    assert_eq!(case["group"], "it takes more CPU time");
    assert!(
        fixture
            .framelab(&["report", "2"])
            .stdout
            .contains(" times the CPU time: 0.8")
    );
    // A retry does not turn it green.
    run(&fixture, "two", (800, 0), &["--reuse"]).is(1, "changed");

    assert_eq!(fixture.framelab(&["reject", "2"]).code, 0);
    let server = Server::start(&fixture.path(".framelab"));
    run(&fixture, "three", (801, 0), &[]).is(0, "same");
    assert!(inbox(&server).contains("it takes more CPU time"));
    run(&fixture, "four", (101, 0), &[]).is(0, "same");
    assert!(!inbox(&server).contains("it takes more CPU time"));

    let points = server
        .get("/api/v1/history/costs?target=game&case=intro")
        .expect(200)
        .json();
    let is_slow: Vec<_> = points
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["cpu_millis"].as_u64() > Some(500))
        .collect();
    assert_eq!(is_slow, [false, true, true, true, false]);
    for page in [
        "/history?target=game",
        "/history/case?target=game&case=intro",
    ] {
        assert_eq!(
            server
                .get(page)
                .expect(200)
                .text()
                .matches("<circle")
                .count(),
            10,
            "{page}"
        );
    }
}

#[test]
fn a_leak_is_news_without_the_baselines_build_and_its_memory_is_plotted() {
    let fixture = lab("['intro']", "");
    run(&fixture, "engine", (0, 0), &[]).is(0, "new");
    let case = run(&fixture, "engine", (0, 30), &["--confirm=1"]).is(1, "changed");
    assert!(rises(&case).contains(&("memory", false)), "{case}");
    assert!(case["cost"]["peak_bytes"].as_u64() > Some(90 << 20));
    let samples = case["cost"]["memory_mib"].as_array().unwrap();
    assert!(
        samples.iter().any(|it| it.as_u64() >= Some(60)),
        "{samples:?}"
    );
    let server = Server::start(&fixture.path(".framelab"));
    let page = server
        .get("/runs/2/case?target=game&case=intro")
        .expect(200)
        .text();
    assert!(
        page.contains("times the memory: 9") && page.contains("Memory over the play"),
        "{page}"
    );
}

#[test]
fn a_machine_that_has_become_slow_is_told_by_the_baselines_build_on_a_worker() {
    let fixture = lab("['intro']", "");
    let served = fixture.path("served");
    for role in ["ci", "worker"] {
        write(fixture.path(role), token(&served, role, role));
    }
    let server = Server::start(&served);
    let call = |role: &str, words: &[&str]| {
        let ended = fixture
            .framelab(&[words, &["--server", &server.url(""), "--token-file", role]].concat());
        assert_eq!(ended.code, 0, "{}", ended.stderr);
        ended.stdout.trim().to_owned()
    };
    call("ci", &["targets", "push"]);
    let work = |millis| {
        build(&fixture, "engine", millis, 0);
        let digest = call("ci", &["build", "push", "--engine=engine", "--exe=play"]);
        let run = call("ci", &["plan", "--build", &digest]);
        // With a cache of its own, it must fetch the earlier build.
        call(
            "worker",
            &["work", "--run", &run, "--cache", &format!("cache-{run}")],
        );
        let case = server
            .get(&format!("/api/v1/runs/{run}/case?target=game&case=intro"))
            .json();
        (
            case["report"]["verdict"].clone(),
            case["report"]["attempts"].clone(),
        )
    };
    work(100);
    write(fixture.path("machine"), "700");
    assert_eq!(work(101), (json!("same"), json!(2)));
}

#[test]
fn a_target_sets_its_own_limits() {
    let fixture = lab("['intro']", "cost = { cpu_more = '100ms' }");
    run(&fixture, "one", (20, 0), &[]);
    run(&fixture, "two", (200, 0), &[]).is(1, "changed");
    let fixture = lab("['intro']", "cost = { judged = false }");
    run(&fixture, "one", (20, 0), &[]);
    run(&fixture, "two", (700, 0), &[]).is(0, "same");
    let refused = run(
        &lab("['intro']", "cost = { cpu_factor = 0.5 }"),
        "one",
        (0, 0),
        &[],
    );
    assert!(
        refused.code == 2 && refused.stderr.contains("a factor is from 1"),
        "{}",
        refused.stderr
    );
}

#[test]
fn a_thin_slowdown_is_said_once_for_the_run() {
    let fixture = lab(
        &format!("{:?}", (0..10).map(|it| it.to_string()).collect::<Vec<_>>()),
        "",
    );
    run(&fixture, "one", (30, 0), &[]);
    let report = run(&fixture, "two", (120, 0), &[]);
    assert_eq!(
        (report.code, &report.json()["counts"]["slowdown"]["slower"]),
        (0, &json!(10))
    );
    let text = fixture.framelab(&["report", "2"]).stdout;
    assert_eq!(text.matches("CPU time").count(), 1, "{text}");
    write(fixture.path("machine"), "200");
    assert_eq!(
        run(&fixture, "two", (120, 0), &[]).json()["counts"]["slowdown"],
        Value::Null
    );
}

#[test]
fn bisect_finds_the_commit_that_made_it_slow() {
    let (fixture, repo) = (
        lab("['intro']", "cost = { cpu_more = '200ms' }"),
        Repo::init(),
    );
    let commits: Vec<_> = (0..6)
        .map(|number| {
            build(
                &fixture,
                "next",
                number + if number < 4 { 50 } else { 400 },
                0,
            );
            std::fs::copy(fixture.path("next/play"), repo.path().join("play")).unwrap();
            repo.commit(&format!("Commit {number}"))
        })
        .collect();
    let range = [
        "--good",
        &commits[0],
        "--bad",
        &commits[5],
        "--repo",
        repo.path().to_str().unwrap(),
    ];
    let building = [
        "--build=mkdir -p out && cp play out",
        "--engine=out",
        "--exe=play",
        "--json",
    ];
    let found = fixture.framelab(&[&["bisect", "intro"], &range[..], &building].concat());
    assert_eq!(found.json()["commit"], commits[4], "{}", found.stderr);
}
