use serde_json::json;

use crate::browser::Browser;
use crate::made_up::{mac_projector_3, mac_projector_4, movie, noise, windows_projector};
use crate::server::Server;
use crate::{Fixture, text};

const IS_READY: &str = "document.querySelector('#result[aria-busy=false] #proposal:not([hidden])')";

#[test]
fn an_edition_is_added_from_a_folder_then_edited_and_removed() {
    let Some(browser) = Browser::start() else {
        return;
    };
    let fixture = Fixture::new();
    let files = [
        ("START.EXE", windows_projector(1)),
        ("DATA/Möwe.DXR", movie(1)),
        ("FILM.MOV", noise(1, 1 << 20)),
    ];
    let folder = fixture.game("Coral Reef", &files);
    let title = "Reef <b>&\"";
    let expected = fixture.detect(&["add", "Coral Reef", "--dry-run", "--title", title]);
    let server = Server::start_with(&fixture.path(".framelab"), &["--prefix", "/lab"]);
    browser.goto(&(server.sign_in_link("cy", "contributor") + "&next=/catalogue"));
    browser.wait_for_text("#editions", "The catalogue is empty");
    browser.screenshot("catalogue-empty");
    browser.click("a.primary");

    browser.find("#folder");
    browser.eval(
        "(window.largest = 0, window.send = fetch, window.fetch = (to, options) =>
            (largest = Math.max(largest, options.body.length), send(to, options)), null)",
    );
    browser.type_into("#folder", folder.to_str().unwrap());
    browser.wait_until(IS_READY);
    browser.type_into("[name=title]", title);
    browser.wait_for_text("#title-lines pre", "Reef <b>&\\\"");
    assert_eq!(
        browser.eval("document.querySelector('#entry-lines button').dataset.copy"),
        expected["cpp"]
    );
    // Two hashes of 5000 bytes in hex, some headers, and the list of files.
    assert!(browser.eval("largest").as_u64().unwrap() < 24_000);
    browser.screenshot("catalogue-new");

    browser.click("#save");
    browser.wait_for_text("#changes", "cy");
    assert_eq!(browser.texts("h1")[0].trim(), title);
    let saved = &fixture.detect(&["scan", "Coral Reef"])["folders"][0];
    assert_eq!(
        (&saved["status"], &saved["editions"][0]["entry"]),
        (&json!("known"), &expected["entry"])
    );

    browser.click("#edit");
    browser.type_into("[name=extra]", "v1.1");
    browser.screenshot("catalogue-edit");
    browser.click("#editor .primary");
    browser.wait_for_text("#changes", "v1.1");
    let edited = fixture.detect(&["show", text(&saved["editions"][0]["edition"])]);
    assert_eq!(edited["entry"]["files"], expected["entry"]["files"]);
    browser.click("#remove");
    browser.wait_for_text("h1", "removed");
    browser.click("#restore");
    browser.wait_for_text("#changes", "restored");

    browser.goto(&server.url("/catalogue"));
    browser.type_into("[name=q]", "möwe\n");
    browser.wait_until("location.search.includes('q=')");
    browser.wait_for_text("#editions tbody", "DATA/Möwe.DXR");
    browser.assert_no_console_errors();
}

#[test]
fn a_contributor_can_drop_a_folder_or_paste_a_report() {
    let Some(browser) = Browser::start() else {
        return;
    };
    let fixture = Fixture::new();
    fixture.table();
    fixture.detect(&["import", "table.h"]);
    let server = Server::start(&fixture.path(".framelab"));
    browser.goto(&server.url("/catalogue/new"));
    browser.wait_for_text("main", "This needs the contributor role");
    browser.goto(&(server.sign_in_link("cy", "contributor") + "&next=/catalogue/new"));
    let drop = |folder| {
        let data = json!({ "items": [], "files": [folder], "dragOperationsMask": 1 });
        for step in ["dragEnter", "dragOver", "drop"] {
            browser.devtools(
                "Input.dispatchDragEvent",
                json!({ "type": step, "x": 200, "y": 200, "data": data }),
            );
        }
    };

    drop(fixture.game("Anchor", &[("HD/•Main Menu", mac_projector_3(1))]));
    browser.wait_for_text(
        "#entry-lines pre",
        "MACGAME1(\"anchor\", \"\", \"HD/xn--Main Menu-zd0e\", \"r:",
    );
    browser.wait_for_text("#warnings", "already listed");
    browser.screenshot("catalogue-warning");

    browser.click("details summary");
    let report =
        r#"{"xn--xn--xn--Main Menu-zd0e--", 0, "r:6156aec61340b06dd1c3675722088c0f", 5200},"#;
    browser.type_into("#report", report);
    browser.wait_for_text(
        "#entry-lines pre",
        r#""xn--Main Menu-zd0e", "r:6156aec61340b06dd1c3675722088c0f", 5200"#,
    );
    browser.assert_no_console_errors();

    drop(fixture.game("Stripped", &[("Reef", mac_projector_4(1).0)]));
    browser.wait_for_text("#failure", "lost its resource forks");
}

#[test]
fn the_forms_keep_what_is_chosen() {
    let (Some(browser), Some(tree)) = (Browser::start(), crate::sources::release("2.9.0")) else {
        return;
    };
    let fixture = Fixture::new();
    crate::sources::some_engines(&fixture, &tree, &["kyra"]);
    fixture.detect(&["import", "tree"]);
    let server = Server::start(&fixture.path(".framelab"));
    browser.goto(&(server.sign_in_link("cy", "contributor") + "&next=/catalogue/new"));
    let choose = |name, files: &[_]| {
        browser.type_into("#folder", fixture.game(name, files).to_str().unwrap());
    };
    choose("Kyra", &[("GEMCUT.EMC", noise(1, 2 << 20))]);
    browser.wait_for_text("#entry-lines pre", "KYRA1_");
    let expected = fixture.detect(&["add", "Kyra", "--dry-run"]);
    assert_eq!(
        browser.eval("document.querySelector('#entry-lines pre').textContent"),
        expected["cpp"]
    );
    browser.screenshot("catalogue-other-engine");

    browser.goto(&server.url("/catalogue/new"));
    choose(
        "Reef",
        &[("REEF.EXE", windows_projector(1)), ("A.DXR", movie(1))],
    );
    browser.wait_until(IS_READY);
    browser.type_into("[name=language]", "Unknown");
    browser.click("#own-files summary");
    browser.type_into("#own-files label:last-child input", "A.DXR");
    browser.wait_for_text("#entry-lines pre", "A.DXR");
    let lines = &browser.texts("#entry-lines pre")[0];
    assert!(
        lines.contains("REEF.EXE") && lines.contains("UNK_LANG"),
        "{lines}"
    );

    browser.click("#save");
    browser.click("#edit");
    browser.click("#add-file");
    browser.type_into(".file:last-child [name=name]", "B.DXR");
    browser.click(".file:nth-child(2) [name=drop]");
    browser.screenshot("catalogue-add-file");
    browser.click("#editor .primary");
    browser.wait_for_text("#changes", "B.DXR");
    let files = &fixture.detect(&["search", "reef"])["editions"][0]["entry"]["files"];
    assert_eq!(
        json!([files[0]["name"], files[1]["name"], files[2]]),
        json!(["REEF.EXE", "B.DXR", null])
    );
    browser.assert_no_console_errors();
}
