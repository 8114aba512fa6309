//! The grid, and a case's pictures over time.

use framelab_model::Revision;
use serde_json::{Value, json};

use crate::synthetic::{BLUE, GREEN, RED, SyntheticLab, column, of};

/// Each column as its newest run and how many runs it stands for.
fn spans(grid: &Value) -> Vec<(u64, u64)> {
    let columns = grid["columns"].as_array().unwrap().iter();
    columns
        .map(|it| {
            (
                it["run"]["run"].as_u64().unwrap(),
                it["runs"].as_u64().unwrap(),
            )
        })
        .collect()
}

#[test]
fn quiet_runs_are_folded_and_eventful_cases_come_first() {
    let fixture = SyntheticLab::new();
    for colour in [RED, RED, RED, RED, BLUE, BLUE, BLUE] {
        fixture.run(&[("a", fixture.shows(RED)), ("z", fixture.shows(colour))]);
    }
    fixture.plan(&["a", "z"], |_| {});
    let server = fixture.serve();
    let grid = server.get("/api/v1/history").json();
    // A run without results is not a quiet one.
    assert_eq!(spans(&grid), [(8, 1), (7, 2), (5, 1), (4, 3), (1, 1)]);
    let cells = grid["rows"]["items"][1]["cells"].as_array().unwrap();
    let verdicts: Vec<_> = cells.iter().map(|cell| &cell["verdict"]).collect();
    assert_eq!(
        json!(verdicts),
        json!(["not_run", "same", "changed", "same", "new"])
    );
    assert_eq!(
        spans(&server.get("/api/v1/history?q=a&from=7").json()),
        [(7, 6), (1, 1)]
    );
}

#[test]
fn a_long_history_is_paged_without_a_gap() {
    let fixture = SyntheticLab::new();
    let outputs = [fixture.shows(RED), fixture.shows(BLUE)];
    for run in 0..140 {
        fixture.run(&[
            ("a", outputs[0].clone()),
            ("z", outputs[run.min(30) % 2].clone()),
        ]);
    }
    let server = fixture.serve();
    let (mut from, mut expected) = (String::new(), 140);
    while from != "null" {
        let grid = server.get(&format!("/api/v1/history?from={from}")).json();
        for (newest, runs) in spans(&grid) {
            assert_eq!(newest, expected);
            expected -= runs;
        }
        from = grid["older"].to_string();
    }
    assert_eq!(expected, 0);
    assert_eq!(
        column(
            &server.get("/api/v1/history?from=30").json()["rows"],
            "case"
        ),
        ["z", "a"]
    );
}

#[test]
fn each_picture_is_listed_once_with_the_commit_that_brought_it() {
    let fixture = SyntheticLab::new();
    let mut ancestors = Vec::new();
    for (colour, number) in [RED, BLUE, RED, GREEN].into_iter().zip(1..) {
        let commit = format!("{number}").repeat(40);
        let revision = Revision {
            commit: Some(commit.clone()),
            ancestors: Some(ancestors.clone()),
            repo_url: Some("https://git.invalid/engine".to_owned()),
            ..Revision::default()
        };
        fixture.run_with(&[("a", fixture.shows(colour))], |plan| {
            plan.revision = revision
        });
        ancestors.insert(0, commit);
    }
    let server = fixture.serve();
    let pictures = server
        .get(&format!("/api/v1/history/pictures?{}", of("a")))
        .json();
    assert_eq!(
        column(&pictures, "picture"),
        [GREEN, BLUE, RED].map(|it| fixture.square(it).to_string())
    );
    assert_eq!(column(&pictures, "first_run"), ["4", "2", "1"]);
    let page = server.get(&format!("/history/case?{}", of("a"))).text();
    assert!(page.contains(&format!(
        "https://git.invalid/engine/commit/{}",
        "2".repeat(40)
    )));
}
