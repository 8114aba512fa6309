//! Decisions and masks, and what they do to the inbox.

use serde_json::{Value, json};

use crate::server::Server;
use crate::synthetic::{BLUE, RED, SyntheticLab, TARGET, column, of};

fn counts(server: &Server) -> (u64, u64) {
    let counts = &server.get("/api/v1/inbox").json()["counts"];
    (
        counts["undecided"].as_u64().unwrap(),
        counts["rejected"].as_u64().unwrap(),
    )
}

#[test]
fn a_change_a_group_and_a_run_can_be_decided_and_undone() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let token = server.token("ann", "reviewer");
    let post = |body: Value| server.call("POST", "/api/v1/reviews", &token, &body);
    let a = &server
        .get(&format!("/api/v1/runs/2/case?{}", of("a")))
        .json()["report"];

    post(json!({ "decision": "rejected", "changes": [a["change"]], "note": "too blue" }))
        .expect(200);
    assert_eq!(counts(&server), (3, 1));
    let stale = post(json!({ "decision": "approved", "run": 2, "group": a["group"], "expect": 3 }));
    assert!(stale.expect(409).text().contains("now 2"));
    assert_eq!(counts(&server), (3, 1));
    post(json!({ "decision": "approved", "run": 2, "group": a["group"], "expect": 2 })).expect(200);
    assert_eq!(counts(&server), (1, 1));
    // Approving a run leaves a rejection alone.
    post(json!({ "decision": "approved", "run": 2 })).expect(200);
    assert_eq!(counts(&server), (0, 1));
    post(json!({ "decision": "undecided", "run": 2, "current": "approved" })).expect(200);
    post(json!({ "decision": "undecided", "changes": [a["change"]] })).expect(200);
    assert_eq!(counts(&server), (4, 0));

    let reviews = server
        .get(&format!(
            "/api/v1/changes/{}/reviews",
            a["change"].as_str().unwrap()
        ))
        .json();
    assert_eq!(column(&reviews, "decision"), ["rejected", "undecided"]);
    assert_eq!(column(&reviews, "by"), ["ann", "ann"]);
    assert_eq!(column(&reviews, "note"), ["too blue", ""]);
}

#[test]
fn the_inbox_keeps_a_change_through_quiet_runs_and_a_regression_until_it_recovers() {
    let fixture = SyntheticLab::new();
    for colour in [RED, BLUE, BLUE, BLUE] {
        fixture.run(&[("a", fixture.shows(colour))]);
    }
    let server = fixture.serve();
    assert_eq!(column(&server.get("/api/v1/inbox").json(), "run"), ["2"]);
    let rejection = json!({ "decision": "rejected", "run": 2, "inbox": true });
    server
        .call(
            "POST",
            "/api/v1/reviews",
            &server.token("ann", "reviewer"),
            &rejection,
        )
        .expect(200);
    fixture.run(&[("a", fixture.shows(BLUE))]);
    let regressions = || column(&server.get("/api/v1/inbox?decision=rejected").json(), "run");
    assert_eq!(regressions(), ["2"]);
    assert!(server.get("/").text().contains("<h2>Open regressions</h2>"));
    fixture.run(&[("a", fixture.shows(RED))]);
    assert!(regressions().is_empty());
    assert_eq!(counts(&server).1, 0);
}

#[test]
fn a_mask_on_a_case_or_a_target_judges_them_again() {
    let fixture = SyntheticLab::with_news();
    let server = fixture.serve();
    let token = server.token("ann", "reviewer");
    let changed = || {
        column(
            &server.get("/api/v1/runs/2/cases?verdict=changed").json(),
            "case",
        )
        .concat()
    };
    let mask = |case: Value| {
        let rect = json!({ "x": 10, "y": 10, "width": 20, "height": 20 });
        server.call(
            "POST",
            "/api/v1/masks",
            &token,
            &json!({ "target": TARGET, "case": case, "rect": rect }),
        )
    };
    mask(json!("nobody")).expect(404);
    mask(json!("b")).expect(201);
    assert_eq!((changed().as_str(), counts(&server).0), ("ac", 3));
    let id = mask(Value::Null).expect(201).json()["id"].clone();
    assert_eq!((changed().as_str(), counts(&server).0), ("", 1));
    assert_eq!(
        column(&server.get("/api/v1/masks?target=game").json(), "case"),
        ["b", "null"]
    );
    let remove = || {
        server.call(
            "DELETE",
            &format!("/api/v1/masks/{id}"),
            &token,
            &Value::Null,
        )
    };
    remove().expect(204);
    assert_eq!((changed().as_str(), counts(&server).0), ("ac", 3));
    remove().expect(404);
}
