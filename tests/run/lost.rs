//! What the lab no longer has is said to be lost, and never taken for absent or unchanged.

use std::fs;

use framelab_testkit::write;

use crate::browser::Browser;
use crate::fixture::{Fixture, greys};
use crate::server::Server;

const DROPPED: &str = "has dropped the results and logs of 1 case";

/// Run 2 keeps `intro`, which changed in it, and loses `quiet`, whose log holds "needle".
fn trimmed_lab() -> Fixture {
    let fixture = Fixture::new();
    fixture.target(&["intro", "quiet"], "");
    fixture.stage("quiet", &[greys(&[5]).printing("needle")]);
    for shade in [0, 99, 99, 99] {
        fixture.play(greys(&[shade]));
    }
    fixture.framelab(&["gc", "--keep", "1"]);
    assert_eq!(fixture.report("2").json()["counts"]["trimmed"], 1);
    fixture
}

#[test]
fn commands_and_reports_say_that_a_run_is_trimmed() {
    let fixture = trimmed_lab();
    let files = ["--junit", "r.xml", "--markdown", "r.md", "--html", "r"];
    let ended = fixture.framelab(&[&["report", "2"], &files[..]].concat());
    assert!(ended.stdout.contains(DROPPED), "{ended:#?}");
    for file in ["r.xml", "r.md", "r/index.html"] {
        let text = fs::read_to_string(fixture.path(file)).unwrap();
        assert!(text.contains(DROPPED), "{text}");
    }
    for command in [
        "log 2 quiet",
        "approve 2 --case quiet",
        "bisect quiet --run 2",
    ] {
        let ended = fixture.framelab(&Vec::from_iter(command.split(' ')));
        assert!(
            ended.code == 2 && ended.stderr.contains(DROPPED),
            "{ended:#?}"
        );
    }
    assert!(
        !fixture
            .framelab(&["report", "4"])
            .stdout
            .contains("dropped")
    );
}

#[test]
fn a_trimmed_run_is_neither_resumed_nor_joined() {
    let fixture = Fixture::new();
    fixture.target(&["intro", "quiet"], "");
    fixture.stage("quiet", &[greys(&[5])]);
    fixture.play(greys(&[0]));
    let targets = fs::read_to_string(fixture.path("framelab.toml")).unwrap();
    let without_data = targets.replace("'game'", "'absent'");
    write(
        fixture.path("partly.toml"),
        format!("{targets}{without_data}"),
    );
    let server = Server::start(&fixture.path(".framelab"));
    write(fixture.path("token"), server.token("ci", "ci"));
    let job = format!(
        "--targets=partly.toml --server={} --token-file=token --key=k --shard=1/1",
        server.url("")
    );
    let job = Vec::from_iter(job.split(' '));
    assert_eq!(fixture.play_with(greys(&[99]), &job).code, 3);
    fixture.run(&[]);
    fixture.run(&[]);
    // An incomplete run is spared for a day after its last result.
    let db = rusqlite::Connection::open(fixture.path(".framelab/framelab.db")).unwrap();
    db.execute("UPDATE runs SET updated = 0 WHERE id = 2", [])
        .unwrap();
    fixture.framelab(&["gc", "--keep", "1"]);
    for ended in [
        fixture.run(&job),
        fixture.framelab(&["run", "--resume", "2"]),
    ] {
        assert!(
            ended.code == 2 && ended.stderr.contains("has dropped the results"),
            "{ended:#?}"
        );
    }
}

#[test]
fn pages_and_answers_say_that_a_run_is_trimmed() {
    let fixture = trimmed_lab();
    let server = Server::start(&fixture.path(".framelab"));
    for (run, trimmed, matches) in [(2, 1, 0), (4, 0, 1)] {
        for list in ["logs?q=needle", "cases?q=quiet"] {
            let answer = server.get(&format!("/api/v1/runs/{run}/{list}")).json();
            assert_eq!(answer["trimmed"], trimmed);
            assert_eq!(answer["items"].as_array().unwrap().len(), matches);
        }
    }
    let case = "target=game&case=quiet";
    for (path, status) in [
        ("/runs/2".to_owned(), 200),
        ("/runs/2/shards".to_owned(), 200),
        ("/runs/2/logs?q=needle".to_owned(), 200),
        (format!("/runs/2/case?{case}"), 404),
        (format!("/runs/2/log?{case}"), 404),
        (format!("/api/v1/runs/2/case?{case}"), 404),
        (format!("/api/v1/runs/2/case/frames?{case}"), 404),
        (format!("/api/v1/runs/2/case/log?{case}"), 404),
        ("/view/game/2/quiet".to_owned(), 404),
        ("/api/v1/runs/2?against=2".to_owned(), 400),
        ("/runs/4?against=2".to_owned(), 400),
    ] {
        let text = server.get(&path).expect(status).text();
        assert!(text.contains(DROPPED), "{path}: {text}");
        assert!(!text.contains("No log holds"), "{path}");
    }
    let token = server.token("me", "reviewer");
    let recipe = format!("/api/v1/runs/2/case/recipe?{case}");
    let recipe = server.call("GET", &recipe, &token, &serde_json::Value::Null);
    assert!(recipe.expect(404).text().contains(DROPPED));
    let bars = server.get("/api/target_data/game").json();
    assert_eq!(bars["continuous_bars"]["quiet"][1]["trimmed"], true);
    let history = server.get("/history?target=game").text();
    assert_eq!(history.matches("aria-label=\"not kept\"").count(), 1);

    let Some(browser) = Browser::start() else {
        return;
    };
    browser.goto(&server.url("/runs/2/logs?q=needle"));
    browser.wait_for_text("#search-end", "None of the logs that were kept");
    browser.screenshot("trimmed-logs");
    browser.goto(&server.url("/runs/2?q=quiet"));
    browser.wait_for_text("#cases", "None of the cases that were kept");
    browser.screenshot("trimmed-run");
    browser.goto(&server.url("/history?target=game"));
    browser.screenshot("trimmed-history");
    browser.assert_no_console_errors();
}

#[test]
fn a_lost_baseline_picture_is_said_to_be_lost() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    fs::remove_dir_all(fixture.path(".framelab/pictures")).unwrap();
    let case = fixture.play(greys(&[99])).is(1, "changed");
    assert_eq!(
        case["explanations"][0]["text"],
        "A stored picture is lost or damaged, so frame 1 could not be compared"
    );
    let summary = fixture.framelab(&["report", "--html", "r"]).stdout;
    let server = Server::start(&fixture.path(".framelab"));
    let page = "/runs/2/case?target=game&case=intro";
    for text in [
        summary,
        fs::read_to_string(fixture.path("r/index.html")).unwrap(),
        server.get("/").text(),
        server.get(page).text(),
    ] {
        assert!(text.contains("stored picture is lost or damaged"), "{text}");
        let text = text.replace("tolerance 2, 0 pixels", "");
        for wrong in ["redrawn", "0 pixel", "0 px"] {
            assert!(!text.contains(wrong), "{wrong}: {text}");
        }
    }
    if let Some(browser) = Browser::start() {
        browser.goto(&server.url(page));
        browser.wait_for_text("#strip", "picture lost");
        browser.screenshot("lost-picture");
    }
}
