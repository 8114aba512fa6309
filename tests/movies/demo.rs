//! `framelab demo`, away from the checkout.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use framelab_testkit::write_script;

use crate::{Fixture, cases, printed};

/// Ends the demo's server even when an assertion fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The verdicts of a run that are not `same`, as `verdict name`.
fn news(fixture: &Fixture, run: &str) -> Vec<String> {
    let cases = cases(
        &fixture
            .framelab(&["report", run, "--json"])
            .output()
            .unwrap(),
    );
    let news = cases.iter().filter(|case| case["verdict"] != "same");
    let line =
        |case: &serde_json::Value| format!("{} {}", case["verdict"], case["name"]).replace('"', "");
    let mut lines: Vec<_> = news.map(line).collect();
    lines.sort();
    lines
}

#[test]
fn it_ends_at_a_dashboard_with_real_changes_however_often_it_runs() {
    let fixture = Fixture::new();
    printed(&mut fixture.framelab(&["demo", "--no-serve"]));
    // Just the version 4 movies that hold the playhead beside a film loop.
    let expected = [
        "broken loop-freezes-on-go-the-frame",
        "changed 05-pass-chain",
        "changed 06-primary-handler",
        "changed 12-matte-hit-area",
        "changed 14-sorted-lists",
        "changed Up/Down",
        "changed loop-freezes-on-go-the-frame",
        "changed loop-swap-keeps-place",
    ];
    assert_eq!(news(&fixture, "2"), expected);
    fixture
        .framelab(&["approve", "2", "--case", "05-pass-chain"])
        .output()
        .unwrap();

    let browser = write_script(
        fixture.path("browser"),
        r#"echo "$1" >link.new && mv link.new link"#,
    );
    let mut demo = fixture.framelab(&["demo", "--listen", "127.0.0.1:0"]);
    let mut demo = Running(
        demo.env("BROWSER", browser)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut lines = BufReader::new(demo.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let sign_in = lines.find(|line| line.starts_with("Sign in")).unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !fixture.path("link").exists() {
        assert!(Instant::now() < deadline, "no browser was started");
        thread::sleep(Duration::from_millis(20));
    }
    let link = fs::read_to_string(fixture.path("link")).unwrap();
    assert!(sign_in.ends_with(link.trim()), "{link} is not in {sign_in}");

    let runs = printed(&mut fixture.framelab(&["runs"]));
    assert_eq!(runs.matches("Director 6 rules").count(), 1, "{runs}");
    let report = cases(
        &fixture
            .framelab(&["report", "latest", "--json"])
            .output()
            .unwrap(),
    );
    let approved = report
        .iter()
        .filter(|case| case["review"]["decision"] == "approved");
    assert_eq!(approved.count(), 1);
    let entries = printed(&mut fixture.framelab(&["detect", "search", "framelab"]));
    assert_eq!(entries.matches("framelab samples").count(), 2, "{entries}");
}
