//! Two reviewers on one lab, in Chromium: Ann has the page open while Bob decides.

use fantoccini::key::Key;
use framelab_model::{Decision, RunId};
use serde_json::json;

use crate::browser::Browser;
use crate::synthetic::{BLUE, GREEN, RED, SyntheticLab, TARGET, of};
use crate::viewer::open;

const REFRESH: &str = "import(document.querySelector('script[src$=\"site.js\"]').src).then(it => it.refresh({ spareBusy: true }))";

impl SyntheticLab {
    pub fn decide(&self, run: u32, case: &str, decision: Decision, note: &str) {
        let change = self.report(run, case).change.unwrap();
        self.lab.review(&[change], decision, "bob", note).unwrap();
    }

    fn report(&self, run: u32, case: &str) -> framelab_model::CaseReport {
        self.lab
            .case_report(RunId(run), &framelab_model::CaseKey::new(TARGET, case))
            .unwrap()
    }

    /// Those of `a` to `d` in run 2, by their first letters.
    fn decisions(&self) -> String {
        ["a", "b", "c", "d"]
            .map(|case| &self.report(2, case).decision().as_str()[..1])
            .concat()
    }
}

#[test]
fn reviewing_together() {
    let Some(browser) = Browser::start() else {
        return;
    };
    an_earlier_page_and_its_undo_overrule_nobody(&browser);
    a_group_that_has_changed_is_shown_afresh_and_can_be_decided(&browser);
    a_refresh_and_a_decision_keep_the_keyboards_place(&browser);
    caps_lock_decides_one_case(&browser);
    a_comparison_has_groups_and_decisions(&browser);
    a_server_that_is_away_is_named(&browser);
}

fn an_earlier_page_and_its_undo_overrule_nobody(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    let _server = open(browser, &fixture, &format!("/runs/2/case?{}", of("a")));
    fixture.decide(2, "a", Decision::Rejected, "the hat is gone");
    browser.press('a');
    browser.wait_for_text(
        "#toast",
        "bob has rejected this change meanwhile (the hat is gone)",
    );
    browser.wait_for_text("#decisions", "the hat is gone");
    assert_eq!(fixture.decisions(), "ruuu");

    browser.press('z');
    browser.find("#approve");
    browser.press('a');
    browser.wait_for_text("#toast", "Approved 1 change");
    for undo in ["#toast button", "#undo"] {
        fixture.decide(2, "a", Decision::Approved, undo);
        browser.click(undo);
        browser.wait_for_text(
            "#toast",
            &format!("bob has approved this change meanwhile ({undo})"),
        );
        browser.wait_for_text("#decisions", undo);
    }
    assert_eq!(fixture.decisions(), "auuu");
}

fn a_group_that_has_changed_is_shown_afresh_and_can_be_decided(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    let _server = open(browser, &fixture, "/");
    let group = ".group:not(.single)";
    browser.type_into(&format!("{group} input"), "fine by me");
    fixture.decide(2, "b", Decision::Rejected, "too blue");
    browser.click(&format!("{group} [value=approved]"));
    browser.wait_for_text("#toast", "bob has rejected one of these changes");
    browser.wait_for_text(&format!("{group} [value=approved]"), "Approve 2");
    browser.wait_for_text("[id^=regression] .review-note", "bob: too blue");
    browser.screenshot("inbox-with-a-note");
    browser.click(&format!("{group} [value=approved]"));
    browser.wait_for_text("#toast", "Approved 2 changes");
    assert_eq!(fixture.decisions(), "arau");
    assert_eq!(fixture.report(2, "c").review.unwrap().note, "fine by me");
}

fn a_refresh_and_a_decision_keep_the_keyboards_place(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    let _server = open(browser, &fixture, "/");
    browser.hover((0.0, 0.0));
    let blue = browser.eval("document.querySelector('.group:not(.single)').id");
    let blue = blue.as_str().unwrap();
    browser.type_into(&format!("#{blue}-note"), "half a thought");
    browser.press(Key::Tab);
    // The crash above it leaves the list, and another group takes its place.
    fixture.decide(2, "d", Decision::Approved, "");
    fixture.run(&[
        ("a", fixture.shows(BLUE)),
        ("b", fixture.shows(BLUE)),
        ("c", fixture.shows(BLUE)),
        ("e", fixture.shows(GREEN)),
        ("d", fixture.shows(RED)),
    ]);
    browser.eval(REFRESH);
    assert_eq!(
        browser.eval("[document.activeElement.id, document.activeElement.form.note.value]"),
        json!([format!("{blue}-approve"), "half a thought"])
    );

    browser.press(Key::Enter);
    browser.wait_for_text("#toast", "Approved 3 changes");
    assert_eq!(
        browser.eval("document.activeElement.matches('.group')"),
        true
    );
    browser.press(Key::Enter);
    browser.press('j');
    assert_eq!(
        browser.eval("document.activeElement.querySelector('strong').innerText"),
        "e"
    );
    assert_eq!(fixture.report(3, "e").decision(), Decision::Undecided);
}

fn caps_lock_decides_one_case(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    let _server = open(browser, &fixture, &format!("/runs/2/case?{}", of("a")));
    browser.devtools(
        "Input.dispatchKeyEvent",
        json!({ "type": "keyDown", "key": "A" }),
    );
    browser.wait_for_text("#toast", "Approved 1 change.");
    browser.press('R');
    browser.wait_for_text("#toast", "Rejected 2 changes.");
    assert_eq!(fixture.decisions(), "arru");
}

fn a_comparison_has_groups_and_decisions(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    let server = open(browser, &fixture, "/runs/2?against=1");
    browser.click(".group:not(.single) [value=rejected]");
    browser.wait_for_text(".group", "Undo 3 rejections");
    assert_eq!(fixture.decisions(), "rrru");
    browser.screenshot("comparison-groups");
    browser.click(".group:not(.single) h3 a");
    browser.wait_until(
        "location.search.includes('against=1') && document.querySelectorAll('.tile').length == 3",
    );
    browser.goto(&server.url("/runs/1?against=2"));
    browser.wait_for_text(".group", "3 of them cannot be reviewed here");
    assert_eq!(browser.texts("[data-on]"), [""; 0]);
}

fn a_server_that_is_away_is_named(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    drop(open(
        browser,
        &fixture,
        &format!("/runs/2/case?{}", of("a")),
    ));
    browser.type_into("#note", "kept");
    browser.click("#approve");
    browser.wait_for_text("#toast", "Not saved: the server cannot be reached");
    assert_eq!(browser.eval("note.value"), "kept");
    browser.click("#bug-report");
    browser.wait_for_text("#toast", "No bug report: the server cannot be reached");
}
