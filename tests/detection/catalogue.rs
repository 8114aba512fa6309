use framelab_testkit::write;
use serde_json::{Value, json};

use crate::server::Server;
use crate::{Fixture, SMALL_TABLE, text};

fn imported() -> (Fixture, String) {
    let fixture = Fixture::new();
    fixture.table();
    assert_eq!(
        fixture.detect(&["import", "table.h", "--by", "ada"])["added"],
        4
    );
    let edition = text(&fixture.detect(&["search", "MÖWE"])["editions"][0]["edition"]).to_owned();
    (fixture, edition)
}

#[test]
fn every_change_is_on_record_and_a_second_import_keeps_edits() {
    let (fixture, edition) = imported();
    fixture.detect(&["edit", &edition, "--title", "Gull", "--language", "de"]);
    assert_eq!(fixture.detect(&["import", "table.h"])["unchanged"], 4);
    assert_eq!(
        fixture.detect(&["search", "gull", "--platform", "win"])["total"],
        1
    );
    fixture.run(0, &["detect", "remove", &edition, "--by", "bo"]);
    fixture.run(2, &["detect", "show", &edition]);
    fixture.run(0, &["detect", "remove", &edition, "--undo"]);
    assert_eq!(
        fixture.detect(&["show", &edition])["entry"]["title"],
        "Gull"
    );

    let log = fixture.detect(&["log", &edition]);
    let who_did = |it: &Value| format!("{} {}", text(&it["by"]), text(&it["action"]));
    let changes: Vec<_> = log["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(who_did)
        .collect();
    assert_eq!(
        changes,
        [
            "tester restored",
            "bo removed",
            "tester edited",
            "ada imported"
        ]
    );
    let fields = json!([
        { "field": "title", "old": "Die Möwe", "new": "Gull" },
        { "field": "language", "old": "sv_SE", "new": "de_DE" },
    ]);
    assert_eq!(log["changes"][2]["fields"], fields);
}

#[test]
fn exports_are_read_back_and_a_table_completes_a_dump() {
    let (fixture, _) = imported();
    let export = |lab: &str, format| {
        fixture
            .run(0, &["detect", "export", "--format", format, "--lab", lab])
            .0
    };
    for format in ["json", "cpp", "dat"] {
        let exported = export(".framelab", format);
        fixture
            .command(&["detect", "import", "-", "--lab", format])
            .write_stdin(exported)
            .assert()
            .success();
    }
    assert_eq!(
        fixture.detect(&["import", "table.h", "--lab", "dat"])["completed"],
        4
    );
    for lab in ["json", "cpp", "dat"] {
        assert_eq!(export(lab, "json"), export(".framelab", "json"), "{lab}");
    }
}

#[test]
fn a_bad_file_imports_nothing() {
    let fixture = Fixture::new();
    write(
        fixture.path("cut.h"),
        &SMALL_TABLE[..SMALL_TABLE.find("AD_NO_SIZE").unwrap()],
    );
    let error = fixture.run(2, &["detect", "import", "cut.h"]).1;
    assert!(
        error.contains("cut.h") && error.contains("line 38: this bracket is never closed"),
        "{error}"
    );
    assert!(!fixture.path(".framelab").exists());
}

#[test]
fn the_api_needs_a_contributor_and_loses_no_edit() {
    let (fixture, edition) = imported();
    let server = Server::start(&fixture.path(".framelab"));
    let (token, path) = (
        server.token("cy", "contributor"),
        format!("/api/v1/editions/{edition}"),
    );
    let mut read = server.get(&path).json();
    read["entry"]["extra"] = json!("v2");

    let worker = server.token("w", "worker");
    let restore = format!("{path}/restore");
    for (method, path, body) in [
        ("PUT", &*path, &read),
        ("DELETE", &path, &Value::Null),
        ("POST", &restore, &Value::Null),
        ("POST", "/api/v1/editions", &read["entry"]),
    ] {
        server.call(method, path, &worker, body).expect(403);
        server.send(method, path, &[], b"").expect(401);
    }
    let mut edited = server.call("PUT", &path, &token, &read).expect(200).json();
    server.call("PUT", &path, &token, &read).expect(409);
    edited["entry"]["files"][0]["md5"] = json!("1234");
    assert!(
        server
            .call("PUT", &path, &token, &edited)
            .expect(400)
            .text()
            .contains("32 lower-case hex digits")
    );

    assert_eq!(
        server.get(&format!("{path}/changes")).json()["changes"][0]["by"],
        "cy"
    );
    assert_eq!(
        server.get("/api/v1/editions?q=anchor&limit=1").json()["total"],
        2
    );
    assert!(
        server
            .get("/api/v1/catalogue/export?format=cpp&q=v2")
            .text()
            .contains("WINGAME1_l(\"moewe\", \"v2\"")
    );
    let documented = server.get("/api/v1/openapi.json").json();
    assert!(documented["paths"]["/api/v1/catalogue/proposals"]["post"].is_object());

    let files = vec![json!({ "path": "a", "size": 1 }); 20_001];
    let too_many = json!({ "folder": { "name": "big", "files": files } });
    assert!(
        server
            .call("POST", "/api/v1/catalogue/proposals", &token, &too_many)
            .expect(400)
            .text()
            .contains("20000 files")
    );
}
