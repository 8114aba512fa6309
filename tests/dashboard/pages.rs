//! Every page, empty and full: no dead link, no console error, no markup from outside.

use std::collections::BTreeSet;

use framelab_model::{CaseKey, Decision, Mismatch, Outcome, Output, Rect, Revision};
use serde_json::json;
use tempfile::TempDir;

use crate::browser::Browser;
use crate::server::Server;
use crate::synthetic::{BLUE, GREEN, RED, SyntheticLab, query};

/// Text that would add an element to a page that took it for markup.
const MARKUP: &str = "<i id=\"stray\">'&amp;{{ 1 }}</i>";
const LISTS: [&str; 6] = [
    "/",
    "/?decision=rejected",
    "/runs",
    "/history",
    "/targets",
    "/builds",
];

/// A lab with markup in every text that comes from outside, and a case of each verdict.
fn awkward() -> SyntheticLab {
    let fixture = SyntheticLab::new();
    let markup = || Some(MARKUP.to_owned());
    let adjust = |plan: &mut framelab_model::Plan| {
        (plan.series, plan.label) = (MARKUP.to_owned(), markup());
        (plan.targets[0].target.id, plan.build.exe) = (MARKUP.to_owned(), "engine".to_owned());
        plan.url = Some("https://ci.invalid/\"><i id=\"stray\">".to_owned());
        plan.revision = Revision {
            subject: markup(),
            branch: markup(),
            ..Revision::default()
        };
    };
    let mut named = fixture.logs(MARKUP, fixture.shows(BLUE));
    (named.frames[0].name, named.frames[0].line) = (MARKUP.to_owned(), Some(1));
    let failing = Output {
        outcome: Outcome::Failed,
        errors: vec![MARKUP.to_owned(); 2],
        mismatches: vec![Mismatch {
            line: Some(1),
            got: markup(),
            expected: None,
        }],
        ..named
    };
    let red = fixture.logs("fine\n", fixture.shows(RED));
    let crashed = Output {
        detail: markup(),
        log_tail: vec![MARKUP.to_owned()],
        ..Output::bare(Outcome::Crashed)
    };
    let long = "long ".repeat(40) + &"x".repeat(50);
    let before =
        [MARKUP, "flaky", "gone", "crashes", &long, "no data"].map(|case| (case, red.clone()));
    fixture.run_with(
        &[&before[..], &[("mended", failing.clone())]].concat(),
        adjust,
    );
    let after = [
        (MARKUP, failing),
        ("flaky", fixture.shows(GREEN)),
        ("crashes", crashed),
        (&long, fixture.shows(BLUE)),
        ("no data", Output::bare(Outcome::DataMissing)),
        ("mended", fixture.shows(BLUE)),
        ("new\r\u{1b}", red.clone()),
    ];
    let run = fixture.run_with(&after, adjust);
    fixture.hand_in(run, CaseKey::new(MARKUP, "flaky"), 2, &red);
    let change = fixture
        .lab
        .case_report(run, &CaseKey::new(MARKUP, MARKUP))
        .unwrap()
        .change;
    fixture
        .lab
        .review(&[change.unwrap()], Decision::Rejected, MARKUP, MARKUP)
        .unwrap();
    let rect = Rect {
        x: 40,
        y: 4,
        width: 10,
        height: 6,
    };
    fixture
        .lab
        .add_mask(MARKUP, None, rect, MARKUP, MARKUP)
        .unwrap();
    fixture
}

/// Follows every link and picture from some pages, and gives the paths that it reached.
fn crawl(server: &Server, token: &str, starts: &[&str]) -> BTreeSet<String> {
    let mut reached: BTreeSet<String> = starts.iter().map(|&path| path.to_owned()).collect();
    let mut waiting: Vec<String> = reached.iter().cloned().collect();
    while let Some(path) = waiting.pop() {
        let answer = server.call("GET", &path, token, &json!(null));
        assert_eq!(answer.status, 200, "{path}: {}", answer.text());
        if !answer
            .header("content-type")
            .unwrap()
            .starts_with("text/html")
        {
            continue;
        }
        let page = answer.text();
        assert!(!page.contains("<i id="), "{path}");
        let links = [" href=\"", " src=\""]
            .into_iter()
            .flat_map(|start| page.split(start).skip(1));
        for link in links
            .filter_map(|rest| rest.split(['"', '#']).next())
            .filter(|it| it.starts_with('/'))
        {
            let link = link
                .strip_prefix(&server.prefix)
                .unwrap_or_else(|| panic!("{path} links to {link}"));
            let link = link.replace("&amp;", "&");
            if reached.insert(link.clone()) {
                waiting.push(link);
            }
        }
    }
    reached
}

#[test]
fn every_link_leads_somewhere_under_the_prefix() {
    let fixture = awkward();
    let server = Server::start_with(fixture.dir.path(), &["--prefix", "/a/b"]);
    let search = format!("/runs/2/logs?{}", query(&[("q", MARKUP)]));
    let reached = crawl(&server, &server.token(MARKUP, "admin"), &["/", &search]);
    for start in [
        "/runs/2/case?",
        "/runs/2/log?",
        "/history/case?",
        "/api/v1/pictures/",
    ] {
        assert!(
            reached.iter().any(|path| path.starts_with(start)),
            "{start}"
        );
    }
}

#[test]
fn a_proxy_may_take_the_prefix_off() {
    let fixture = SyntheticLab::with_news();
    let mut server = Server::start_with(fixture.dir.path(), &["--prefix", "/a/b/"]);
    let with_prefix = server.get("/builds").expect(200).text();
    server.get("").expect(200);
    server.prefix.clear();
    assert_eq!(server.get("/builds").expect(200).text(), with_prefix);
    assert_eq!(
        server.get("/compare?old=1&new=latest").header("location"),
        Some("/a/b/runs/2?against=1")
    );
}

#[test]
fn pages_fit_a_phone_and_raise_no_errors() {
    let Some(browser) = Browser::start() else {
        return;
    };
    let (fixture, nothing) = (awkward(), TempDir::new().unwrap());
    let (full, empty) = (fixture.serve(), Server::start(nothing.path()));
    let of = |case: &str| query(&[("target", MARKUP), ("case", case)]);
    let details = [
        "/runs/2".to_owned(),
        "/runs/2?view=cases".to_owned(),
        "/runs/2?against=1".to_owned(),
        "/runs/2/logs?q=stray".to_owned(),
        format!("/runs/2/log?{}", of(MARKUP)),
        format!("/runs/2/case?{}", of(MARKUP)),
        format!("/runs/2/case?{}", of("flaky")),
        format!("/runs/2/case?{}", of("gone")),
        format!("/runs/1/case?{}", of("gone")),
        format!("/history/case?{}", of(MARKUP)),
    ];
    let lists = LISTS
        .iter()
        .flat_map(|path| [empty.url(path), full.url(path)]);
    browser.resize(375, 800);
    browser.goto(&full.sign_in_link("ann", "reviewer"));
    for (url, number) in lists
        .chain(details.iter().map(|path| full.url(path)))
        .zip(1..)
    {
        browser.goto(&url);
        browser.wait_until(
            "document.querySelector('h1') && !document.querySelector('meta[http-equiv]')",
        );
        browser.screenshot(&format!("phone-{number:02}"));
        let state = browser.eval("[document.documentElement.scrollWidth <= innerWidth, !document.getElementById('stray')]");
        assert_eq!(state, json!([true, true]), "{url}");
        browser.assert_no_console_errors();
    }
    browser.click("#switch-theme");
    browser.goto(&full.url("/"));
    browser.wait_until("getComputedStyle(document.body).backgroundColor == 'rgb(14, 15, 19)'");
}
