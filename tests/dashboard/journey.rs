//! A maintainer's way through the dashboard, in Chromium, on the results of real engines.

use std::path::Path;

use fantoccini::key::Key;
use framelab_detection::name::encode;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::real::{RealLab, TARGET, TWINS};
use crate::server::Server;
use crate::synthetic::{column, query};
use crate::viewer::wait_for_pictures;

const PREFIX: &str = "/plugins/wsgi_dashboards/imagediff/";

fn of(case: &str) -> String {
    query(&[("target", TARGET), ("case", case)])
}

/// One test, since filling the lab is slow.
#[test]
fn from_2_7_to_2_9() {
    let Some((real, browser)) = RealLab::prepare(&TWINS).zip(Browser::start()) else {
        return;
    };
    real.repo.commit("Release 2.7.0");
    real.run(&real.old);
    real.repo.commit("Release 2.9.0");
    assert_eq!(real.run(&real.new), 1);

    review(&browser, real.copy_lab().path(), &[]);
    review(&browser, real.copy_lab().path(), &["--prefix", PREFIX]);
    odd_names_show_their_own_frames(&browser, &Server::start(&real.lab()));
}

fn review(browser: &Browser, lab: &Path, args: &[&str]) {
    let server = Server::start_with(lab, args);
    browser.goto(&server.sign_in_link("ann", "reviewer"));
    browser.wait_for_text("h1", "Inbox");
    browser.click(r#"a.tile[href$="case=text-exact-fit"]"#);
    browser.wait_for_text("#case-name", "text-exact-fit");
    wait_for_pictures(browser, &["old", "new"]);
    browser.wait_for_text("#step-title", "21 pixels differ");
    browser.wait_for_text("#reasons", "It plays 10 frames longer");
    browser.wait_for_text("#log-at-change", "frame");

    for (key, mode) in [
        ('2', "slider"),
        ('3', "blink"),
        ('4', "diff"),
        ('m', "side"),
    ] {
        browser.press(key);
        browser.find(&format!("#stage[data-mode={mode}]"));
        browser.find(&format!("button[data-mode={mode}][aria-pressed=true]"));
        wait_for_pictures(
            browser,
            if mode == "diff" {
                &["diff"]
            } else {
                &["old", "new"]
            },
        );
    }

    browser.press('c');
    browser.type_into("#note", &format!("a new font{}", char::from(Key::Enter)));
    browser.press('a');
    browser.wait_for_text("#decision", "approved");

    // The same movie under another name: mask all that differs in its common frames.
    browser.goto(&server.url(&format!("/runs/2/case?{}", of(&encode(TWINS[0].1)))));
    wait_for_pictures(browser, &["old", "new"]);
    let size = browser
        .eval("(i => [i.naturalWidth, i.naturalHeight])(document.querySelector('.pane.new img'))");
    let corner = (
        size[0].as_f64().unwrap() - 1.0,
        size[1].as_f64().unwrap() - 1.0,
    );
    browser.press('d');
    browser.drag(
        browser.point("new", (0.0, 0.0)),
        browser.point("new", corner),
    );
    browser.click("#save-mask");
    browser.wait_for_text("#masks", "this case");
    browser.wait_for_text("#step-title", "within the threshold");
    browser.assert_no_console_errors();

    browser.goto("about:blank");
    drop(server);
    let server = Server::start_with(lab, args);
    browser.goto(&server.url(&format!("/runs/2/case?{}", of("text-exact-fit"))));
    browser.wait_for_text("#decisions", "ann approved");
    browser.wait_for_text("#decisions", "a new font");
    browser.find("#undo");
    browser.press('h');
    browser.wait_for_text("#events", "by ann: a new font");
    assert!(browser.url().starts_with(&server.url("/history/case")));
    browser.assert_no_console_errors();
    browser.goto("about:blank");
}

/// The digests of the pictures inside the elements that a JavaScript expression lists.
fn pictures(browser: &Browser, elements: &str) -> Value {
    browser.wait_until(&format!("{elements}.length"));
    let images = format!("{elements}.flatMap(e => [...e.querySelectorAll('img')])");
    browser.eval(&format!(
        "{images}.map(i => i.src.match(/[0-9a-f]{{64}}/)[0])"
    ))
}

fn odd_names_show_their_own_frames(browser: &Browser, server: &Server) {
    let tile = |name: &str| {
        format!(
            "[...document.querySelectorAll('a.tile')].filter(t => t.querySelector('strong').textContent == {})",
            json!(name)
        )
    };
    let views = |name: &str, stored: &str| {
        let mut views = Vec::new();
        for list in ["/runs/2?", "/runs/2?against=1&"] {
            browser.goto(&server.url(&format!("{list}{}", query(&[("q", name)]))));
            views.push(pictures(browser, &tile(name)));
        }
        browser.eval(&format!("{}[0].click()", tile(name)));
        browser.wait_for_text("#case-name", name);
        assert_eq!(browser.texts("#stored-name"), [stored]);
        wait_for_pictures(browser, &["old", "new"]);
        views.push(pictures(
            browser,
            "[...document.querySelectorAll('#stage, #strip')]",
        ));
        browser.press('h');
        browser.wait_for_text("h2", "Every picture");
        assert_eq!(browser.texts("h1"), [name]);
        views.push(pictures(
            browser,
            "[...document.querySelectorAll('.gallery')]",
        ));
        views
    };
    let mut seen = Vec::new();
    for (movie, twin) in TWINS {
        let original = views(movie, movie);
        assert_eq!(views(twin, &encode(twin)), original, "{twin}");
        assert!(!seen.contains(&original));
        seen.push(original);
        let kinds = |name: &str| {
            let case = server
                .get(&format!("/api/v1/runs/2/case?{}", of(name)))
                .json();
            column(&json!({ "items": case["report"]["frame_changes"] }), "kind")
        };
        assert_eq!(kinds(&encode(twin)), kinds(movie));
        // `fewframesonly` stops 2.7.0 after 9 frames, and 2.9.0 after 19.
        assert_eq!(kinds(movie).iter().filter(|it| *it == "added").count(), 10);
    }
    for (page, names) in [("/", "a.tile strong"), ("/history", ".grid tbody th")] {
        browser.goto(&server.url(page));
        let shown = browser.texts(names);
        assert!(
            TWINS
                .iter()
                .all(|(_, twin)| shown.iter().any(|it| it == twin)),
            "{shown:?}"
        );
    }
    browser.assert_no_console_errors();
}

#[test]
fn an_approval_on_a_branch_holds_after_a_squash() {
    let Some((real, browser)) = RealLab::prepare(&TWINS[..1]).zip(Browser::start()) else {
        return;
    };
    real.repo.commit("Release 2.7.0");
    real.run(&real.old);
    real.repo.git(&["switch", "--create", "fonts"]);
    real.repo.commit("Try another font");
    real.repo.commit("Settle on it");
    assert_eq!(real.run(&real.new), 1);

    let server = Server::start(&real.lab());
    browser.goto(&server.sign_in_link("ann", "reviewer"));
    browser.type_into(".group [name=note]", "meant");
    browser.click(".group [value=approved]");
    browser.wait_for_text("#inbox", "Nothing to review");

    real.repo.git(&["switch", "main"]);
    real.repo.git(&["merge", "--squash", "fonts"]);
    real.repo.commit("Use another font");
    assert_eq!(real.run(&real.new), 0);
    browser.goto(&server.url(&format!("/runs/3/case?{}", of("text-exact-fit"))));
    browser.wait_for_text("#verdict", "changed");
    browser.wait_for_text("#decisions", "meant");
    browser.goto(&server.url("/"));
    browser.wait_for_text("#inbox", "Nothing to review");
    browser.assert_no_console_errors();
}
