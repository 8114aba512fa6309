//! The JSON API: lists, filters, errors and the document that describes them.

use std::time::Duration;
use std::{fs, thread};

use framelab_frames::Picture;
use framelab_model::{Blob, CaseKey, Digest, Outcome, Output, RunId, Size, Tree};
use serde_json::{Value, json};

use crate::server::Server;
use crate::synthetic::{BLUE, GREEN, RED, SyntheticLab, TARGET, column, of, query};

/// Follows `next` to the end, and gives one field of every item.
fn all(server: &Server, path: &str, field: &str) -> Vec<String> {
    let (mut found, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = settled(server, &format!("{path}&cursor={cursor}"));
        found.extend(column(&page, field));
        if page["next"].is_null() {
            return found;
        }
        cursor = page["next"].to_string();
    }
}

/// Asks again while a comparison is being worked out.
fn settled(server: &Server, path: &str) -> Value {
    loop {
        let answer = server.get(path);
        if answer.status != 202 {
            return answer.expect(200).json();
        }
        thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn cases_come_worst_first_and_can_be_filtered() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    for against in ["", "&against=1"] {
        let cases = |filter: &str| {
            all(
                &server,
                &format!("/api/v1/runs/2/cases?limit=2{against}&{filter}"),
                "case",
            )
            .concat()
        };
        assert_eq!(cases(""), "dabce");
        assert_eq!(cases("verdict=changed"), "abc");
        assert_eq!(cases("outcome=crashed"), "d");
        assert_eq!(cases("decision=undecided"), "dabc");
        assert_eq!(cases("decision=approved"), "");
        assert_eq!(cases("q=B"), "b");
        assert_eq!(cases("q=%25"), "");
        assert_eq!(cases("target=other"), "");
        assert_eq!(cases(&query(&[("group", "crashed: SIGSEGV")])), "d");
    }
    assert_eq!(all(&server, "/api/v1/runs?limit=1", "run"), ["2", "1"]);
    assert_eq!(
        all(&server, "/api/v1/runs/2/groups?limit=1", "undecided"),
        ["1", "3"]
    );
    assert_eq!(
        all(&server, "/api/v1/inbox?limit=1", "verdict"),
        ["broken", "changed"]
    );
    assert_eq!(all(&server, "/api/v1/builds?", "runs"), ["2"]);
    assert_eq!(
        all(&server, "/api/v1/targets?", "outcomes"),
        [r#"{"crashed":1,"ok":4}"#]
    );
}

#[test]
fn names_are_searched_decoded_and_as_stored() {
    let fixture = SyntheticLab::new();
    fixture.run(&[
        ("xn--File IO-oa82b", fixture.shows(RED)),
        ("other", fixture.shows(RED)),
    ]);
    let server = fixture.serve();
    for text in ["file i/o", "oa82b"] {
        let path = format!("/api/v1/runs/1/cases?{}", query(&[("q", text)]));
        assert_eq!(all(&server, &path, "name"), ["File I/O"]);
    }
}

#[test]
fn a_comparison_gives_the_verdicts_of_the_compare_command() {
    let fixture = SyntheticLab::new();
    let mut random = fastrand::Rng::with_seed(7);
    let failing = Output {
        errors: vec!["BUILDBOT: no".to_owned()],
        outcome: Outcome::Failed,
        ..fixture.shows(RED)
    };
    let outputs = [
        fixture.shows(RED),
        fixture.shows(RED),
        fixture.shows(BLUE),
        failing,
        Output::bare(Outcome::Crashed),
        Output::bare(Outcome::DataMissing),
    ];
    let names: Vec<String> = (0..40).map(|n| format!("case {n}")).collect();
    for _ in 0..3 {
        let cases: Vec<_> = names
            .iter()
            .map(String::as_str)
            .filter(|_| random.u8(..8) > 0)
            .collect();
        let run = fixture.plan(&cases, |_| {});
        for case in cases {
            for attempt in 1..=random.choice([0, 1, 1, 1, 1, 2]).unwrap() {
                let output = random
                    .choice(&outputs[..outputs.len() + 1 - attempt])
                    .unwrap();
                fixture.hand_in(run, CaseKey::new(TARGET, case), attempt as u32, output);
                if !output.outcome.ran() {
                    break;
                }
            }
        }
    }
    let server = fixture.serve();
    for (old, new) in [(1, 2), (1, 3), (3, 1), (2, 2), (3, 2)] {
        let whole = fixture.lab.compare(RunId(old), RunId(new)).unwrap();
        let summary = settled(&server, &format!("/api/v1/runs/{new}?against={old}"));
        assert_eq!(summary, json!(whole.summary), "{old} to {new}");
        let mut listed = all(
            &server,
            &format!("/api/v1/runs/{new}/cases?against={old}"),
            "case",
        );
        listed.sort();
        assert_eq!(
            listed,
            whole
                .cases
                .iter()
                .map(|it| it.case.clone())
                .collect::<Vec<_>>()
        );
        for case in &listed {
            server
                .get(&format!("/runs/{new}/case?{}&against={old}", of(case)))
                .expect(200);
        }
    }
}

#[test]
fn a_comparison_follows_new_results() {
    let fixture = SyntheticLab::with_news();
    let run = fixture.plan(&["a"], |plan| plan.targets[0].filtered = true);
    let server = fixture.serve();
    let verdicts = || settled(&server, "/api/v1/runs/3?against=1")["counts"]["verdicts"].clone();
    assert_eq!(verdicts(), json!({ "not_run": 1 }));
    fixture.hand_in(run, CaseKey::new(TARGET, "a"), 1, &fixture.shows(GREEN));
    assert_eq!(verdicts(), json!({ "changed": 1 }));
}

#[test]
fn a_case_comes_with_the_log_round_its_first_changed_frame() {
    let fixture = SyntheticLab::new();
    let play = |colour, word: &str| {
        let mut output = fixture.plays(&[
            fixture.square(GREEN),
            fixture.square(colour),
            fixture.square(colour),
        ]);
        for (frame, line) in output.frames.iter_mut().zip([10, 30, 40]) {
            frame.line = Some(line);
        }
        let lines = (1..=50).map(|n| {
            if n == 29 {
                format!("{word}\n")
            } else {
                format!("line {n}\n")
            }
        });
        fixture.logs(&lines.collect::<String>(), output)
    };
    fixture.run(&[("a", play(RED, "warm palette"))]);
    fixture.run(&[("a", play(BLUE, "cold palette"))]);
    let server = fixture.serve();
    let case = server
        .get(&format!("/api/v1/runs/2/case?{}", of("a")))
        .json();
    let at = &case["log_at_change"];
    assert_eq!((&at["frame"], &at["line"]), (&json!("2"), &json!(30)));
    assert_eq!(
        at["lines"][9],
        json!({ "number": 29, "text": "cold palette" })
    );
    assert_eq!(
        case["log_difference"]["hunks"][0][2],
        json!({ "side": "old", "number": 29, "text": "warm palette" })
    );
    assert_eq!(case["report"]["explanations"][0]["kind"], "recoloured");
    let strip = server
        .get(&format!("/api/v1/runs/2/case/frames?{}", of("a")))
        .json();
    assert_eq!(column(&strip, "frames"), [r#"["1"]"#, r#"["2","3"]"#]);
    assert_eq!(column(&strip, "pixels"), ["0", "400"]);
}

#[test]
fn a_log_search_goes_on_from_its_cursor_and_owns_up_to_lost_logs() {
    let fixture = SyntheticLab::new();
    let names: Vec<String> = (0..130).map(|n| format!("case {n:03}")).collect();
    let result = |name: &str| {
        fixture.logs(
            &format!("{name}\nWARNING: Palette (7) ÜBER\n"),
            Output::bare(Outcome::Ok),
        )
    };
    let results: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), result(name)))
        .collect();
    fixture.run(&results);
    let server = fixture.serve();
    let path = format!(
        "/api/v1/runs/1/logs?{}",
        query(&[("q", "palette (7) über")])
    );
    let first = server.get(&path).json();
    assert!(first["next"].is_number());
    let line =
        json!({ "number": 2, "before": "WARNING: ", "matched": "Palette (7) ÜBER", "after": "" });
    assert_eq!(first["items"][0]["lines"], json!([line]));
    assert_eq!(all(&server, &path, "case"), names);
    assert!(all(&server, "/api/v1/runs/1/logs?q=p.lette", "case").is_empty());

    fs::remove_file(
        fixture
            .lab
            .blobs()
            .path(Blob::file(results[0].1.log.unwrap())),
    )
    .unwrap();
    assert_eq!(server.get(&path).json()["unreadable"], 1);
    let page = server
        .get(&format!("/runs/1/case?{}", of("case 000")))
        .expect(200);
    assert!(page.text().contains("A log cannot be read"));
}

#[test]
fn mistakes_get_a_status_and_a_message() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let (zeros, red) = ("0".repeat(64), fixture.square(RED));
    let long = format!("/runs/2/logs?q={}", "x".repeat(201));
    let both = [
        ("/runs/99", 404, "no run 99"),
        ("/runs/x", 400, "x"),
        ("/runs/2?against=99", 404, "no run 99"),
        ("/runs/2/case?target=game&case=zz", 404, "no case"),
        ("/runs/2/case?target=game", 400, "case"),
        ("/runs/99/case?target=game&case=a", 404, "no run 99"),
        ("/runs?cursor=x", 400, "cursor"),
        ("/runs?limit=0", 400, "from 1 to 200"),
        ("/runs?build=abc", 400, "hexadecimal"),
        ("/runs/99/logs?q=a", 404, "no run 99"),
        (&long, 400, "200 characters"),
        ("/history?target=zz", 404, "no target"),
        ("/nowhere", 404, "nothing at"),
    ];
    for (path, status, message) in both {
        let page = server.get(path).expect(status).text();
        assert!(
            page.contains("<html") && page.contains(message),
            "{path}: {page}"
        );
        let answer = server.get(&format!("/api/v1{path}")).expect(status).json();
        assert!(
            answer["error"].as_str().unwrap().contains(message),
            "{path}: {answer}"
        );
    }
    for (path, status) in [
        ("/runs/2?verdict=odd".to_owned(), 400),
        (format!("/runs/2/case?{}&frame=9", of("a")), 404),
        (format!("/runs/2/log?{}", of("a")), 404),
        (format!("/api/v1/pictures/{zeros}"), 404),
        (format!("/api/v1/pictures/{red}?width=9999"), 400),
        (format!("/api/v1/pictures/{red}/difference/{zeros}"), 404),
        (format!("/api/v1/changes/{zeros}/reviews"), 404),
        ("/compare?old=1&new=nope".to_owned(), 404),
        ("/?decision=approved".to_owned(), 400),
        ("/?cursor=4294967295".to_owned(), 200),
    ] {
        server.get(&path).expect(status);
    }

    let token = server.token("ann", "reviewer");
    let post = |body: Value| server.call("POST", "/api/v1/reviews", &token, &body);
    let huge = post(json!({ "decision": "approved", "run": 2, "note": "x".repeat(1 << 20) }));
    assert!(huge.expect(413).json()["error"].is_string());
    post(json!({ "decision": "maybe", "run": 2 })).expect(400);
    post(json!({ "decision": "approved", "run": 2, "gruop": "x" })).expect(400);
    post(json!({ "decision": "approved" })).expect(400);
    post(json!({ "decision": "approved", "changes": [zeros] })).expect(404);
    assert_eq!(server.get("/api/v1/inbox").json()["counts"]["undecided"], 4);
}

#[test]
fn a_small_change_is_shown_close_up() {
    let fixture = SyntheticLab::new();
    for colour in [RED, BLUE] {
        let picture = fixture.picture(
            640,
            480,
            |x, y| if (x, y) == (639, 100) { colour } else { GREEN },
        );
        fixture.run(&[("a", fixture.plays(&[picture]))]);
    }
    let server = fixture.serve();
    let page = server.get("/").text();
    let source = page
        .rsplit_once(r#"class="thumb" src=""#)
        .unwrap()
        .1
        .split('"')
        .next()
        .unwrap();
    let close_up = Picture::decode(&server.get(source).expect(200).body).unwrap();
    assert_eq!(
        close_up.size(),
        Size {
            width: 40,
            height: 30
        }
    );
    assert_eq!(
        (close_up.get(38, 15), close_up.get(39, 15)),
        (Some(GREEN), Some(BLUE))
    );
    server.get(&format!("{source},1")).expect(400);
}

#[test]
fn a_target_whose_data_has_left_its_edition_is_flagged() {
    let (fixture, dir) = (SyntheticLab::new(), tempfile::tempdir().unwrap());
    let game = dir.path().join("game");
    framelab_testkit::write(game.join("START.DIR"), crate::samples::movie("17-blend"));
    let edition = fixture
        .lab
        .editions()
        .add_edition_of(&game, &Default::default(), "ann")
        .unwrap()
        .edition;
    let mut tree = framelab_targets::snapshot(&game, &mut Default::default()).unwrap();
    let server = fixture.serve();
    let check = |edition: &str, tree: &Tree| {
        fixture.plan(&["a"], |plan| {
            let target = &mut plan.targets[0].target;
            target.edition = Some(edition.to_owned());
            target.data.digest = Some(fixture.lab.blobs().add(&tree.to_blob()).unwrap());
        });
        server.get("/api/v1/targets").json()["items"][0]["edition_check"]["warning"].to_string()
    };
    assert_eq!(check(&edition, &tree), "null");
    assert!(check("nothing", &tree).contains("has no edition"));
    tree.files
        .iter_mut()
        .for_each(|file| file.digest = Digest::of(&file.path));
    assert!(check(&edition, &tree).contains("no longer matches"));
    let page = server.get("/targets").text();
    assert!(page.contains("no longer matches") && page.contains("/catalogue/editions/"));
}

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(references).collect(),
        Value::Object(fields) => {
            let own = fields.get("$ref").and_then(Value::as_str);
            own.into_iter()
                .chain(fields.values().flat_map(references))
                .collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn the_openapi_document_is_whole_and_its_paths_are_served() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let document = server.get("/api/v1/openapi.json").json();
    let mut dangling = references(&document);
    dangling.retain(|reference| document.pointer(&reference[1..]).is_none());
    assert_eq!(dangling, [""; 0]);
    let token = server.token("root", "admin");
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/v1/runs/{run}/cases"));
    let export = &paths["/api/v1/catalogue/export"]["get"]["responses"]["200"]["content"];
    assert_eq!(export["application/json"]["schema"]["type"], "object");
    assert_eq!(export["text/plain"]["schema"]["type"], "string");
    let search = paths["/api/v1/runs/{run}/logs"]["get"]["parameters"]
        .as_array()
        .unwrap();
    assert!(
        search
            .iter()
            .any(|it| it["name"] == "q" && it["required"] == true)
    );
    for (path, _) in paths.iter().filter(|(_, item)| item.get("get").is_some()) {
        let answer = server.call(
            "GET",
            &path.replace("{run}", "2").replace(['{', '}'], ""),
            &token,
            &Value::Null,
        );
        assert!(
            answer.status < 500 && answer.status != 405,
            "{path}: {}",
            answer.text()
        );
        assert!(!answer.text().contains("is nothing at"), "{path}");
    }
}

#[test]
fn metrics_and_the_badge_tell_how_the_lab_stands() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    assert!(server.get("/runs/2").header("x-request-id").is_some());
    let answer = server.get("/metrics");
    let media_type = answer.header("content-type").unwrap();
    assert!(media_type.starts_with("application/openmetrics-text;"));
    let metrics = answer.text();
    assert!(metrics.contains(r#"le="5""#) && metrics.ends_with("# EOF\n"));
    for line in [
        r#"framelab_inbox_changes{decision="undecided"} 4"#,
        r#"framelab_newest_run_cases{series="default",verdict="changed"} 3"#,
        r#"framelab_http_requests_total{route="/runs/{run}",status="200"} 1"#,
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} in {metrics}");
    }
    let badge = |query: &str| server.get(&format!("/badge.svg{query}")).expect(200).text();
    assert!(badge("").contains(">4 to review<"));
    assert!(badge("?series=asan").contains(">no runs<"));
    fixture.plan(&["a"], |_| {});
    assert!(badge("").contains(">incomplete<"));
}

#[test]
fn a_filtered_run_cannot_turn_the_badge_green() {
    let fixture = SyntheticLab::new();
    let server = fixture.serve();
    let badge_after = |colour, filtered| {
        fixture.run_with(&[("a", fixture.shows(colour))], |plan| {
            plan.origin.filtered = filtered
        });
        server.get("/badge.svg").expect(200).text()
    };
    let (black, white) = ([0, 0, 0, 255], [255; 4]);
    assert!(badge_after(black, true).contains(">partly run<"));
    assert!(badge_after(white, false).contains(">1 to review<"));
    assert!(badge_after(white, true).contains(">1 to review<"));
    assert!(badge_after(white, false).contains(">nothing new<"));
    assert!(badge_after(black, true).contains(">1 to review<"));
    assert!(badge_after(black, true).contains(">1 to review<"));
    let metrics = server.get("/metrics").text();
    assert!(metrics.contains(r#"verdict="changed"} 1"#), "{metrics}");
}

#[test]
fn pages_answer_while_writes_wait_for_the_database() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let token = server.token("ann", "reviewer");
    let other = rusqlite::Connection::open(fixture.dir.path().join("framelab.db")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let approval = json!({ "decision": "approved", "run": 2 });
    thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| server.call("POST", "/api/v1/reviews", &token, &approval));
        }
        for _ in 0..20 {
            assert_eq!(server.get("/api/v1/inbox").json()["counts"]["undecided"], 4);
        }
        other.execute_batch("COMMIT").unwrap();
    });
    assert_eq!(server.get("/api/v1/inbox").json()["counts"]["undecided"], 0);
}
