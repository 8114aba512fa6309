//! A case that is set aside, and what a report says beside the verdicts.

use serde_json::json;

use crate::fixture::{Fixture, greys};
use crate::server::Server;

fn day(from_today: i64) -> String {
    let time = framelab_model::Time(framelab_model::Time::now().0 + from_today * 24 * 3600);
    format!("{:.10}", time.to_string())
}

fn set_aside(fixture: &Fixture, days: i64) -> crate::fixture::Ended {
    fixture.framelab(&[
        "quarantine",
        "add",
        "intro",
        "--until",
        &day(days),
        "--reason",
        "a <b>clock</b>",
        "--by=ann",
    ])
}

#[test]
fn it_runs_is_listed_and_counted_and_hides_nothing_for_good() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    assert_eq!(set_aside(&fixture, 7).code, 0);
    let told = format!("in quarantine until {}, by ann: a <b>clock</b>", day(7));
    assert!(
        fixture
            .framelab(&["quarantine", "list"])
            .stdout
            .contains(&told)
    );
    for level in [50, 100] {
        let ended = fixture.play(greys(&[level]));
        let case = ended.is(0, "changed");
        assert_eq!(
            (&case["baseline"], &case["attempts"]),
            (&json!(1), &json!(1))
        );
        assert_eq!(ended.json()["counts"]["quarantined"], 1);
    }
    let text = fixture
        .framelab(&["report", "3", "--junit=junit.xml"])
        .stdout;
    assert!(
        text.contains("In quarantine: 1 case") && text.contains(&told),
        "{text}"
    );
    assert!(
        std::fs::read_to_string(fixture.path("junit.xml"))
            .unwrap()
            .contains("<skipped")
    );
    let server = Server::start(&fixture.path(".framelab"));
    for page in ["/runs/3", "/runs/3/case?target=game&case=intro"] {
        assert!(
            server
                .get(page)
                .expect(200)
                .text()
                .contains("a &lt;b&gt;clock"),
            "{page}"
        );
    }

    fixture.play(greys(&[100]).crashing()).is(1, "broken");
    assert_eq!(fixture.framelab(&["quarantine", "remove", "intro"]).code, 0);
    assert_eq!(fixture.play(greys(&[100])).is(1, "changed")["baseline"], 1);
    fixture.report("3").is(0, "changed");
}

#[test]
fn it_needs_an_end_and_ends_by_itself() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0]));
    for days in [-1, 400] {
        let refused = set_aside(&fixture, days);
        assert!(
            refused.code == 2 && refused.stderr.contains("366 days"),
            "{}",
            refused.stderr
        );
    }
    assert_eq!(fixture.framelab(&["quarantine", "remove", "intro"]).code, 2);

    let server = Server::start(&fixture.path(".framelab"));
    let asked = json!({"target": "game", "case": "intro", "reason": "noise", "until": format!("{}T00:00:00Z", day(2))});
    server
        .call(
            "POST",
            "/api/v1/quarantines",
            &server.token("bob", "worker"),
            &asked,
        )
        .expect(403);
    server
        .call(
            "POST",
            "/api/v1/quarantines",
            &server.token("ann", "reviewer"),
            &asked,
        )
        .expect(201);
    assert_eq!(server.get("/api/v1/quarantines").json()[0]["by"], "ann");
    let db = rusqlite::Connection::open(fixture.path(".framelab/framelab.db")).unwrap();
    db.execute("UPDATE quarantines SET until = until - 3 * 86400", [])
        .unwrap();
    assert_eq!(server.get("/api/v1/quarantines").json(), json!([]));
    fixture.play(greys(&[50])).is(1, "changed");
}
