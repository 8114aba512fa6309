//! Pages that could blame the wrong commit, or hide what is wrong, in Chromium.

use std::process::Command;

use framelab_model::{CaseKey, Decision, Outcome, Output, Plan, Revision};
use framelab_testkit::{png, write, write_script};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::browser::Browser;
use crate::server::Server;
use crate::synthetic::{BLUE, GREEN, RED, SyntheticLab, TARGET, of};
use crate::viewer::{open, wait_for_pictures};

#[test]
fn what_the_pages_say() {
    let Some(browser) = Browser::start() else {
        return;
    };
    history_goes_by_commits_and_not_by_runs(&browser);
    each_attempt_of_a_flake_is_shown_opened_and_searched(&browser);
    the_main_branch_and_its_regressions_say_how_things_stand(&browser);
    groups_look_like_their_titles_and_chips_count_what_they_lead_to(&browser);
    a_mistyped_token_or_address_is_told_in_plain_words(&browser);
    imported_names_and_numbers_are_those_that_people_know(&browser);
    a_drawn_mask_counts_for_a_reference(&browser);
    the_demo_is_started_twice(&browser);
}

fn framelab(folder: &TempDir, words: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
    command
        .args(words)
        .current_dir(folder)
        .env("FRAMELAB_CACHE", folder.path().join("cache"));
    let output = command.env("FRAMELAB_LAB", "lab").output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

fn at_commit(number: usize) -> impl Fn(&mut Plan) {
    let id = |number: usize| number.to_string().repeat(40);
    move |plan| {
        plan.revision = Revision {
            commit: Some(id(number)),
            subject: Some(format!("Commit {number}")),
            ancestors: Some((1..number).rev().map(id).collect()),
            ..Revision::default()
        };
    }
}

fn history_goes_by_commits_and_not_by_runs(browser: &Browser) {
    let fixture = SyntheticLab::new();
    for (commit, colour) in [(1, RED), (4, BLUE), (3, BLUE), (2, GREEN)] {
        fixture.run_with(&[("a", fixture.shows(colour))], at_commit(commit));
    }
    let server = open(browser, &fixture, &format!("/history/case?{}", of("a")));
    let blamed = ["#3 Commit 3", "#4 Commit 2", "#1 Commit 1"];
    assert_eq!(browser.texts(".appearances h3"), blamed);
    assert_eq!(browser.texts("#events a.plain"), blamed);
    browser.goto(&server.url("/history"));
    assert_eq!(
        browser.texts(".grid thead strong"),
        ["#2", "#3", "#4", "#1"]
    );
    browser.goto(&server.url("/history?from=3"));
    assert_eq!(browser.texts(".grid thead strong"), ["#3", "#4", "#1"]);
    browser.goto(&server.url("/targets"));
    assert_eq!(browser.texts("tbody td:nth-child(4)"), ["#2"]);
}

fn each_attempt_of_a_flake_is_shown_opened_and_searched(browser: &Browser) {
    let fixture = SyntheticLab::new();
    let [red, green, blue] = [RED, GREEN, BLUE].map(|it| fixture.square(it));
    fixture.run(&[("a", fixture.plays(&[red, red, red]))]);
    let run = fixture.plan(&["a"], |_| {});
    for (attempt, picture, log) in [(1, green, "a door opens\n"), (2, blue, "a window opens\n")] {
        fixture.hand_in(
            run,
            CaseKey::new(TARGET, "a"),
            attempt,
            &fixture.logs(log, fixture.plays(&[red, picture, red])),
        );
    }
    let server = open(browser, &fixture, &format!("/runs/2/case?{}", of("a")));
    let pictures = |css: &str| {
        browser.eval(&format!(
            "[...document.querySelectorAll('{css}')].map(it => it.src.match(/[0-9a-f]{{64}}/)[0])"
        ))
    };
    assert_eq!(pictures(".attempt img"), json!([green, blue]));
    browser.click(".attempt:last-child a");
    browser.wait_for_text("#attempts-shown", "attempt 2 against attempt 1");
    wait_for_pictures(browser, &["old", "new"]);
    assert_eq!(pictures(".pane img"), json!([green, blue]));
    browser.screenshot("attempts");
    for thing in ["door", "window"] {
        browser.goto(&server.url(&format!("/runs/2/logs?q={thing}")));
        browser.click("#matches a.line");
        browser.wait_for_text(".log .line:target", &format!("a {thing} opens"));
    }
}

fn the_main_branch_and_its_regressions_say_how_things_stand(browser: &Browser) {
    let fixture = SyntheticLab::new();
    for colour in [RED, BLUE, BLUE] {
        fixture.run(&[("a", fixture.shows(colour))]);
    }
    fixture.run_with(&[("a", Output::bare(Outcome::Crashed))], |plan| {
        (plan.revision.off_main, plan.revision.branch) = (true, Some("refs/pull/7/head".into()));
    });
    fixture.decide(2, "a", Decision::Rejected, "it should be red");
    let server = open(browser, &fixture, "/targets");
    assert_eq!(browser.texts("tbody .badge"), ["1 ok"]);
    for page in [
        "/?decision=rejected",
        "/runs/2",
        "/runs/2?decision=rejected",
    ] {
        browser.goto(&server.url(page));
        browser.wait_for_text("main", "bob: it should be red");
    }
    let badge = || server.get("/badge.svg").text();
    assert!(badge().contains("1 open regression"), "{}", badge());
    fixture.run(&[("a", fixture.shows(RED))]);
    fixture.decide(5, "a", Decision::Approved, "");
    assert!(badge().contains("nothing new"), "{}", badge());
}

fn groups_look_like_their_titles_and_chips_count_what_they_lead_to(browser: &Browser) {
    let fixture = SyntheticLab::new();
    let [red, blue] = [RED, BLUE].map(|it| fixture.square(it));
    let noise = |seed: u32| {
        fixture.picture(64, 48, move |x, y| {
            [
                (x * y * seed) as u8,
                (x * 7 + seed) as u8,
                50 * seed as u8,
                255,
            ]
        })
    };
    // Most frames change colour, and one that differs far more is redrawn.
    let before = [
        ("many", fixture.plays(&[red, red, red, noise(1)])),
        ("one", fixture.plays(&[red])),
        ("two", fixture.plays(&[red])),
    ];
    fixture.run(&before);
    fixture.run(&[
        ("many", fixture.plays(&[blue, blue, blue, noise(2)])),
        ("one", fixture.plays(&[noise(2)])),
        ("two", fixture.plays(&[noise(3)])),
    ]);
    let server = open(browser, &fixture, "/runs/2");
    let titles = browser.texts(".group h3");
    assert_eq!(
        titles
            .iter()
            .collect::<std::collections::HashSet<_>>()
            .len(),
        3,
        "{titles:?}"
    );
    assert!(
        titles.iter().any(|it| it.ends_with(", as in game / two")),
        "{titles:?}"
    );
    let recoloured = "[...document.querySelectorAll('.group')].find(it => it.querySelector('h3').innerText.includes('other colours'))";
    assert!(
        browser
            .eval(&format!("{recoloured}.querySelector('img[alt=After]').src"))
            .to_string()
            .contains(&blue.to_string())
    );
    browser.screenshot("like-titles");
    for page in ["/runs/2?q=o", "/runs/2?q=o&against=1"] {
        browser.goto(&server.url(page));
        browser.wait_for_text("#verdicts a:last-child", "Changed");
        assert_eq!(browser.texts("#verdicts strong"), ["3", "2", "2"]);
    }
}

fn a_mistyped_token_or_address_is_told_in_plain_words(browser: &Browser) {
    let fixture = SyntheticLab::with_news();
    let server = Server::start_with(fixture.dir.path(), &["--private"]);
    let page = server.url("/runs/2?verdict=broken");
    browser.goto(&page);
    for (token, answer) in [
        ("mistyped".to_owned(), "unknown to this lab"),
        (server.token("ann", "reviewer"), "Run 2"),
    ] {
        browser.type_into("[name=token]", &token);
        browser.click(".sign-in button");
        browser.wait_for_text("main", answer);
    }
    assert_eq!(browser.url(), page);
    let messages = [
        (
            "/runs/abc",
            "The address has `abc` where a whole number belongs",
        ),
        (
            "/runs?cursor=x",
            "A parameter is wrong: cursor: it takes a whole number",
        ),
        (
            "/runs?cursor=99999999999",
            "A parameter is wrong: cursor: the number is too large",
        ),
        (
            "/runs/2/case?target=game",
            "A parameter is wrong: `case` is missing",
        ),
        (
            "/?decision=x",
            "A parameter is wrong: decision: `x` is not known; it takes one of",
        ),
        (
            "/history?branches=2",
            "A parameter is wrong: branches: it takes `true` or `false`",
        ),
    ];
    for (path, message) in messages {
        browser.goto(&server.url(path));
        browser.wait_for_text("#problem", message);
    }
}

fn imported_names_and_numbers_are_those_that_people_know(browser: &Browser) {
    let folder = TempDir::new().unwrap();
    let target = framelab_detection::name::encode("Löwenzahn");
    for (build, level) in [(2, 0), (1207, 200)] {
        write(
            folder
                .path()
                .join(format!("shots/{target}/{build}/INTRO-1.png")),
            png(8, 6, |_, _| [level, 0, 0, 255]),
        );
    }
    framelab(&folder, &["import-screenshots", "shots"]);
    let server = Server::start(&folder.path().join("lab"));
    for page in ["/targets", "/history", "/runs/2?view=cases"] {
        browser.goto(&server.url(page));
        let text = browser.texts("main").remove(0);
        assert!(
            text.contains("Löwenzahn") && !text.contains("xn--"),
            "{text}"
        );
    }
    browser.goto(&server.url("/runs"));
    browser.eval("(f => (f.old.value = 'build 2', f.new.value = '1207'))(document.querySelector('.compare'))");
    browser.click(".compare button");
    browser.wait_for_text("h1", "ImageDiff build 2 → ImageDiff build 1207");
}

fn a_drawn_mask_counts_for_a_reference(browser: &Browser) {
    let folder = TempDir::new().unwrap();
    let picture = |clock| {
        png(64, 48, move |x, y| {
            if x < 4 && y < 4 {
                [clock, 0, 0, 255]
            } else {
                [255; 4]
            }
        })
    };
    write(folder.path().join("game/drawn.png"), picture(0));
    write(folder.path().join("wanted.png"), picture(200));
    write_script(
        folder.path().join("engine/play"),
        r#"cp drawn.png "$1/1.png""#,
    );
    write(
        folder.path().join("framelab.toml"),
        "[[target]]\nname = 'game'\ndriver = 'command'\npath = 'game'\ncases = ['a']\n\
         command = ['{engine}', '{out}']\nframes = '*.png'\nreference = 'wanted.png'",
    );
    let outcome = || {
        framelab(&folder, &["run", "--engine=engine", "--exe=play", "--json"])["cases"][0]["outcome"].clone()
    };
    assert_eq!(outcome(), "failed");
    let server = Server::start(&folder.path().join("lab"));
    browser.goto(&server.sign_in_link("ann", "reviewer"));
    browser.goto(&server.url(&format!("/runs/1/case?{}", of("a"))));
    wait_for_pictures(browser, &["new"]);
    browser.press('d');
    browser.drag(
        browser.point("new", (0.0, 0.0)),
        browser.point("new", (5.0, 5.0)),
    );
    browser.click("#save-mask");
    browser.wait_for_text("#masks", "from the next run on");
    assert_eq!(outcome(), "ok");
}

fn the_demo_is_started_twice(browser: &Browser) {
    let folder = TempDir::new().unwrap();
    framelab(&folder, &["demo", "--no-serve"]);
    let server = Server::start(&folder.path().join("lab"));
    browser.goto(&server.sign_in_link("ann", "reviewer"));
    browser.click(".group [value=approved]");
    browser.wait_for_text("#toast", "Approved");
    let left = browser.texts(".group h3");
    framelab(&folder, &["demo", "--no-serve"]);
    browser.goto(&server.url("/"));
    assert_eq!(browser.texts(".group h3"), left);
}
