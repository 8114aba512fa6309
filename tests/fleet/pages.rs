//! The workers and shards pages.

use serde_json::json;

use crate::browser::Browser;
use crate::rig::Rig;

#[test]
fn workers_and_shards_are_shown_as_they_go() {
    let Some(browser) = Browser::start() else {
        return;
    };
    let rig = Rig::start();
    browser.goto(&rig.server.url("/workers"));
    browser.wait_for_text("main", "No worker has taken a shard");

    let run = rig.plan("--shards 2 --label nightly --job-url http://127.0.0.1:1/builds/7");
    rig.work(&format!(
        "{run} --shard 1 --job-url http://127.0.0.1:1/builds/8"
    ))
    .code(0);
    let odd = json!({
        "key": "k", "run": 1, "shard": 2, "worker": "<b>two</b>", "url": "javascript:alert(1)",
        "state": "working", "cases": 2, "finished": 0, "fetched_bytes": 1_250_000, "sent_bytes": 0,
    });
    rig.server
        .call("POST", "/api/v1/shifts", &rig.worker, &odd)
        .expect(200);
    browser.goto(&rig.server.url("/workers"));
    assert_eq!(browser.texts(".sessions tbody th"), ["<b>two</b>", "one"]);
    assert_eq!(browser.texts(".sessions .badge"), ["working", "done"]);
    assert_eq!(
        browser.eval("document.querySelectorAll('.sessions [target]').length"),
        1
    );
    browser.screenshot("fleet-workers");

    browser.click("a[href$='/runs/1/shards']");
    browser.wait_for_text("#shards", "0 of 2");
    assert_eq!(
        browser.eval("document.querySelector('#ci-build').href"),
        "http://127.0.0.1:1/builds/7"
    );
    let db = rusqlite::Connection::open(rig.path("lab/framelab.db")).unwrap();
    db.execute("UPDATE shifts SET seen = seen - 100 WHERE key = 'k'", [])
        .unwrap();
    rig.as_ci("status 1 --close").code(3);
    browser.wait_for_text("#headline", "2 of 4 cases missing");
    assert_eq!(browser.texts(".sessions .badge"), ["done", "lost"]);
    assert_eq!(browser.texts("#missing tbody td:last-child"), ["b", "d"]);
    browser.screenshot("fleet-shards");
    browser.assert_no_console_errors();
}

#[test]
fn the_api_is_described() {
    let rig = Rig::start();
    let api = rig.server.get("/api/v1/openapi.json").expect(200).json();
    for path in [
        "results",
        "plans",
        "blobs/{kind}/{digest}",
        "runs/{run}/shard",
        "workers",
    ] {
        assert!(
            api["paths"][format!("/api/v1/{path}")].is_object(),
            "{path}"
        );
    }
    let text = api.to_string();
    for rest in text.split("#/components/schemas/").skip(1) {
        let name = rest.split('"').next().unwrap();
        assert!(api["components"]["schemas"][name].is_object(), "{name}");
    }
}
