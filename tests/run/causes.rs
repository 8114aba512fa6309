//! Flaky cases, suspects and bug reports in the dashboard.

use framelab_testkit::png;
use serde_json::json;

use crate::branches::started;
use crate::browser::Browser;
use crate::fixture::{Fixture, Scene, greys, pictures};
use crate::server::Server;

/// A blue frame with a yellow caret at a column, if any.
fn caret(column: Option<u32>) -> Scene {
    pictures(vec![png(64, 48, |x, y| {
        if Some(x) == column && (10..20).contains(&y) {
            [255, 220, 0, 255]
        } else {
            [20, 40, 120, 255]
        }
    })])
}

#[test]
fn the_flaky_page_gives_a_rate_and_a_mask_that_ends_the_noise() {
    let fixture = Fixture::new();
    fixture.target(&["intro", "outro"], "");
    for (intro, outro) in [
        (vec![caret(None)], vec![greys(&[0])]),
        (
            vec![caret(Some(5)), caret(None)],
            vec![greys(&[99]), greys(&[0])],
        ),
        (vec![caret(None)], vec![greys(&[0])]),
        (vec![caret(Some(8)), caret(None)], vec![greys(&[0])]),
        (vec![caret(None)], vec![greys(&[0])]),
    ] {
        fixture.stage("intro", &intro);
        fixture.stage("outro", &outro);
        fixture.run(&[]);
    }
    let server = Server::start(&fixture.path(".framelab"));
    let listed = || {
        let items = server.get("/api/v1/flaky").expect(200).json()["items"].clone();
        Vec::from_iter(
            items
                .as_array()
                .unwrap()
                .iter()
                .map(|it| json!([it["case"], it["odd_attempts"], it["attempts"], it["mask"]])),
        )
    };
    let everywhere = json!(["outro", 1, 5, null]);
    assert_eq!(
        listed(),
        [
            json!(["intro", 2, 6, {"x": 5, "y": 10, "width": 4, "height": 10}]),
            everywhere.clone()
        ]
    );

    let Some(browser) = Browser::start() else {
        return;
    };
    browser.goto(&server.sign_in_link("maintainer", "reviewer"));
    browser.goto(&server.url("/flaky"));
    browser.wait_for_text(".rate", "33%");
    browser.screenshot("flaky");
    browser.click("[data-mask]");
    browser.wait_until("document.querySelectorAll('.rate').length == 1");
    browser.wait_for_text(".rate", "20%");
    browser.assert_no_console_errors();
    assert_eq!(listed(), [everywhere]);
    fixture.play(caret(Some(6))).is(0, "same");
}

#[test]
fn a_proposed_mask_leaves_out_a_change_that_came_with_the_noise() {
    let fixture = Fixture::new();
    fixture.play(caret(Some(5)));
    // The caret at 5 has gone for good.
    fixture.stage("intro", &[caret(Some(12)), caret(None)]);
    fixture.run(&[]).is(1, "flaky");
    let server = Server::start(&fixture.path(".framelab"));
    assert_eq!(
        server.get("/api/v1/flaky").expect(200).json()["items"][0]["mask"],
        json!({"x": 12, "y": 10, "width": 1, "height": 10})
    );
}

#[test]
fn a_cases_page_shows_the_suspects_and_gives_a_bug_report() {
    let (fixture, repo) = started();
    repo.git(&["remote", "add", "origin", "https://example.org/engine.git"]);
    let good = repo.git(&["rev-parse", "HEAD"]);
    repo.commit("untested");
    let bad = repo.commit("tested");
    let picture = fixture
        .play_in(&repo, greys(&[99]).printing("``` @everyone <b>"))
        .case("intro")["picture"]
        .clone();

    let server = Server::start_with(&fixture.path(".framelab"), &["--prefix", "/lab"]);
    let Some(browser) = Browser::start() else {
        return;
    };
    let page = server.url("/runs/2/case?target=game&case=intro");
    browser.goto(&page);
    assert_eq!(
        browser.eval("document.querySelector('#suspects a:last-of-type').href"),
        format!("https://example.org/engine/compare/{good}...{bad}")
    );
    browser.click("#bug-report");
    browser.wait_until(
        "document.querySelector('#to-paste textarea').value.includes('framelab repro')",
    );
    browser.screenshot("bug-report");
    let pasted = || {
        browser
            .eval("document.querySelector('#to-paste textarea').value")
            .as_str()
            .unwrap()
            .to_owned()
    };
    let after = format!(
        "[after]({})",
        server.url(&format!(
            "/api/v1/pictures/{}?visible=true",
            picture.as_str().unwrap()
        ))
    );
    for part in [
        "`intro` in `game`",
        &good,
        &bad,
        &after,
        "````text\n``` @everyone <b>\n````",
    ] {
        assert!(pasted().contains(part), "{part} is not in {}", pasted());
    }
    browser.click("[data-command=repro]");
    assert_eq!(pasted(), format!("framelab repro '{page}'"));
    browser.goto(&server.url("/flaky"));
    browser.wait_for_text("main", "No flaky cases");
    browser.screenshot("flaky-empty");
    browser.assert_no_console_errors();
}
