//! The viewer's details in Chromium, on pictures whose every pixel is known.

use fantoccini::key::Key;
use framelab_model::{CaseKey, Outcome, Output, Rect};
use serde_json::json;

use crate::browser::Browser;
use crate::server::Server;
use crate::synthetic::{BLUE, GREEN, RED, SyntheticLab, TARGET, of};

pub fn wait_for_pictures(browser: &Browser, sides: &[&str]) {
    for side in sides {
        browser.find(&format!(".pane.{side}[data-state=shown]"));
    }
}

/// One browser for all, since starting it is slow.
#[test]
fn the_viewer() {
    let Some(browser) = Browser::start() else {
        return;
    };
    eight_pixels_are_found_read_and_masked(&browser);
    unequal_sizes_and_lone_frames_are_shown_as_they_are(&browser);
    keys_step_through_a_run(&browser);
    a_run_under_way_is_followed(&browser);
    a_group_is_decided_in_the_inbox_and_undone(&browser);
    a_long_strip_and_a_long_search_go_on(&browser);
}

pub fn open(browser: &Browser, fixture: &SyntheticLab, path: &str) -> Server {
    let server = fixture.serve();
    browser.goto(&format!(
        "{}&next=/builds",
        server.sign_in_link("ann", "reviewer")
    ));
    browser.goto(&server.url(path));
    server
}

fn leave(browser: &Browser) {
    browser.assert_no_console_errors();
    browser.goto("about:blank");
}

fn eight_pixels_are_found_read_and_masked(browser: &Browser) {
    let fixture = SyntheticLab::new();
    let speck = |colour| {
        fixture.picture(640, 480, move |x, y| {
            if (500..504).contains(&x) && (100..102).contains(&y) {
                colour
            } else {
                GREEN
            }
        })
    };
    fixture.run(&[("a", fixture.plays(&[speck(RED)]))]);
    fixture.run(&[("a", fixture.plays(&[speck(BLUE)]))]);
    let _server = open(browser, &fixture, &format!("/runs/2/case?{}", of("a")));
    wait_for_pictures(browser, &["old", "new"]);
    browser.find(".pane.new .region");
    browser.press('f');
    browser.wait_for_text("#zoom-fit", "1600%");
    browser.wait_until("location.search.includes('view=16_502_101')");
    browser.wait_until(
        "getComputedStyle(document.querySelector('.pane.old img')).imageRendering == 'pixelated'",
    );

    // The address alone brings the view back, and both panes are at the same place.
    browser.goto(&browser.url());
    wait_for_pictures(browser, &["old", "new"]);
    for side in ["old", "new"] {
        browser.hover(browser.point(side, (499.0, 100.0)));
        browser.wait_for_text("#readout .new", "#00a000");
        browser.hover(browser.point(side, (503.0, 101.0)));
        browser.wait_for_text("#readout .at", "503, 101");
        assert_eq!(browser.texts("#readout span code"), ["#c80000", "#0000c8"]);
    }
    browser.screenshot("viewer-zoomed");

    browser.press('2');
    browser.press('0');
    browser.drag(
        browser.point("new", (320.0, 240.0)),
        browser.point("new", (100.0, 240.0)),
    );
    browser.wait_until("document.querySelector('#split').value < 40");
    browser.press('3');
    for visibility in ["hidden", "visible"] {
        browser.wait_until(&format!(
            "getComputedStyle(document.querySelector('.pane.new img')).visibility == '{visibility}'"
        ));
    }

    browser.press('1');
    browser.press('f');
    browser.press('d');
    browser.drag(
        browser.point("old", (503.0, 101.0)),
        browser.point("old", (500.0, 100.0)),
    );
    browser.screenshot("viewer-mask");
    browser.click("#save-mask");
    browser.wait_for_text("#verdict", "same");
    assert_eq!(
        fixture.lab.masks(TARGET).unwrap()[0].rect,
        Rect {
            x: 500,
            y: 100,
            width: 4,
            height: 2
        }
    );
    browser.click("[data-remove-mask]");
    browser.wait_for_text("#verdict", "changed");
    leave(browser);
}

fn unequal_sizes_and_lone_frames_are_shown_as_they_are(browser: &Browser) {
    let fixture = SyntheticLab::new();
    let (large, small) = (
        fixture.picture(80, 60, |_, _| RED),
        fixture.picture(40, 50, |_, _| RED),
    );
    fixture.run(&[("a", fixture.plays(&[large]))]);
    fixture.run(&[("a", fixture.plays(&[small, large]))]);
    let _server = open(browser, &fixture, &format!("/runs/2/case?{}", of("a")));
    wait_for_pictures(browser, &["old", "new"]);
    assert_eq!(
        browser.texts(".pane:not(.diff) .size"),
        ["80 × 60", "40 × 50"]
    );
    let widths =
        "[...document.querySelectorAll('.pane img')].map(i => i.getBoundingClientRect().width)";
    assert_eq!(
        browser.eval(&format!("(w => w[0] / w[1])({widths})")),
        json!(2)
    );
    browser.hover(browser.point("old", (70.0, 5.0)));
    browser.wait_for_text("#readout .new", "outside");
    browser.screenshot("viewer-resized");
    browser.press(Key::Right);
    browser.wait_for_text(".pane.old", "no such frame");
    browser.wait_until("location.search.includes('frame=2')");
    leave(browser);
}

fn keys_step_through_a_run(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    let _server = open(browser, &fixture, "/");
    browser.press('j');
    browser.press(Key::Enter);
    browser.wait_for_text("#case-name", "d");
    browser.wait_for_text("#log-tail", "about to fall");
    browser.screenshot("viewer-crashed");
    browser.press('r');
    browser.wait_for_text("#decision", "rejected");
    browser.press('j');
    browser.wait_for_text("#place", "2 of 4");
    browser.press('4');
    browser.press('j');
    browser.wait_for_text("#place", "3 of 4");
    browser.find("#stage[data-mode=diff]");
    browser.press('A');
    browser.wait_for_text("#toast", "Approved 3 changes");
    browser.press('z');
    browser.wait_for_text("#decision", "undecided");
    browser.press('k');
    browser.wait_for_text("#place", "2 of 4");
    browser.wait_for_text("#decision", "approved");
    assert_eq!(
        fixture
            .lab
            .browse()
            .inbox_counts()
            .map(|it| (it.undecided, it.rejected))
            .unwrap(),
        (1, 1)
    );
    leave(browser);
}

fn a_run_under_way_is_followed(browser: &Browser) {
    let fixture = SyntheticLab::new();
    let run = fixture.plan(&["a"], |_| {});
    let _server = open(browser, &fixture, "/runs/1");
    browser.wait_for_text("#summary", "running");
    browser.screenshot("run-under-way");
    fixture.hand_in(run, CaseKey::new(TARGET, "a"), 1, &fixture.shows(RED));
    browser.wait_for_text("#summary", "nothing new");
    leave(browser);
}

fn a_group_is_decided_in_the_inbox_and_undone(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    let _server = open(browser, &fixture, "/");
    browser.click("[id^=group].group:not(.single) [value=rejected]");
    browser.wait_for_text("#toast", "Rejected 3 changes");
    browser.find("[id^=regression][id$=undo-rejected]");
    browser.screenshot("inbox-regressions");
    browser.click("#toast button");
    browser.find("[id^=group].group:not(.single) [value=rejected]");
    assert_eq!(fixture.lab.browse().inbox_counts().unwrap().undecided, 4);
    leave(browser);
}

fn a_long_strip_and_a_long_search_go_on(browser: &Browser) {
    let fixture = SyntheticLab::new();
    let pictures = [fixture.square(RED), fixture.square(BLUE)].repeat(60);
    let names: Vec<String> = (0..300).map(|n| format!("case {n}")).collect();
    let quiet = fixture.logs("hay\n", Output::bare(Outcome::Ok));
    let mut results: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), quiet.clone()))
        .collect();
    results.push(("long", fixture.logs("needle\n", fixture.plays(&pictures))));
    fixture.run(&results);
    let server = open(
        browser,
        &fixture,
        &format!("/runs/1/case?{}&frame=100", of("long")),
    );
    browser.wait_for_text("#step-title", "Frame 100");
    browser.press(Key::Right);
    browser.wait_for_text("#step-title", "Frame 101");
    browser.goto(&server.url("/runs/1/logs?q=NEEDLE"));
    browser.wait_for_text("#search-end", "reached the last log");
    assert_eq!(browser.texts("#matches mark"), ["needle"]);
    leave(browser);
}
