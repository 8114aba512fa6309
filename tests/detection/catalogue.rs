use framelab_testkit::write;
use serde_json::{Value, json};

use crate::made_up::{mac_projector_3, windows_projector};
use crate::server::Server;
use crate::{Fixture, SMALL_TABLE, text, warnings};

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

#[test]
fn an_import_does_not_bring_back_what_was_removed() {
    let (fixture, edition) = imported();
    fixture.detect(&["edit", &edition, "--extra", "v2"]);
    fixture.run(0, &["detect", "remove", &edition]);
    assert_eq!(fixture.detect(&["import", "table.h"])["added"], 0);
    fixture.run(0, &["detect", "remove", &edition, "--undo"]);
    assert_eq!(fixture.detect(&["show", &edition])["entry"]["extra"], "v2");
}

#[test]
fn search_finds_what_people_paste() {
    let (fixture, _) = imported();
    fixture.game("Reef", &[("REEF.EXE", windows_projector(1))]);
    let added = fixture.detect(&["add", "Reef"]);
    let anchor =
        &fixture.detect(&["search", "director:anchor"])["editions"][0]["entry"]["files"][0];
    assert_eq!(anchor["prefix"], "m");
    let sha256 = text(&added["entry"]["files"][0]["sha256"]).to_uppercase();
    let words = [
        sha256,
        format!("r:{}", text(&anchor["md5"])),
        "Mowe".to_owned(),
        "Mo\u{308}we".to_owned(),
    ];
    for word in words {
        assert_eq!(fixture.detect(&["search", &word])["total"], 1, "{word}");
    }
    assert_eq!(fixture.detect(&["search", "sci:anchor"])["total"], 0);
}

#[test]
fn a_duplicate_is_noticed_and_replaces_nothing() {
    let fixture = Fixture::new();
    fixture.game("Reef", &[("Reef", mac_projector_3(1))]);
    let mut listed = fixture.detect(&["add", "Reef", "--no-save"])["entry"].clone();
    (listed["version"], listed["flags"]) = (json!(313), json!(["ADGF_CD"]));
    listed["files"][0]["prefix"] = json!("m");
    write(
        fixture.path("listed.json"),
        json!({ "entries": [listed] }).to_string(),
    );
    fixture.detect(&["import", "listed.json"]);

    let added = fixture.detect(&["add", "Reef", "--director-version", "3"]);
    assert!(warnings(&added).contains(&"duplicate"), "{added}");
    assert_eq!(
        fixture.detect(&["show", text(&added["edition"])])["entry"],
        listed
    );
}

#[test]
fn a_game_has_one_title_which_only_an_edit_changes() {
    let (fixture, edition) = imported();
    let id = fixture.detect(&["show", &edition])["entry"]["game_id"].clone();
    fixture.game("Reef", &[("REEF.EXE", windows_projector(1))]);
    let added = fixture.detect(&["add", "Reef", "--id", text(&id), "--title", "Other"]);
    let export = || fixture.run(0, &["detect", "export"]).0;
    assert!(export().contains("Die Möwe") && !export().contains("Other"));
    fixture.detect(&["edit", text(&added["edition"]), "--title", "Gull"]);
    assert!(export().contains("Gull") && !export().contains("Die Möwe"));
    assert_eq!(
        fixture.detect(&["show", &edition])["entry"]["title"],
        "Gull"
    );
}
