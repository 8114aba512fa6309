//! What a pull request is told, and signing in through GitHub.

use framelab_testkit::write;
use serde_json::json;

use crate::browser::Browser;
use crate::rig::{Rig, target};
use crate::services::Services;
use crate::services::github::CLIENT;

const PULL: &str = "--branch refs/pull/7/head";

fn start() -> (Rig, Services) {
    let services = Services::start();
    let rig = Rig::serving(|dir| services.flags(dir));
    rig.run(&format!("--commit {}", sha('1')));
    (rig, services)
}

fn sha(digit: char) -> String {
    digit.to_string().repeat(40)
}

fn note(rig: &Rig, digit: char, state: &str, branch: &str) {
    rig.as_ci(&format!(
        "note {} --state {state} --reason is-{state} {branch}",
        sha(digit)
    ))
    .code(0);
}

#[test]
fn one_comment_follows_the_newest_commit_and_its_review() {
    let (rig, services) = start();
    // Ours is then beyond the first page, and a stranger's look-alike is before it.
    let others = vec![Some((7, "<!-- framelab 0 -->".to_owned())); 120];
    services.api.lock().unwrap().comments = others;
    services.api.lock().unwrap().loses_answer = true;
    rig.draw("a", 200);
    write(rig.path("build/crash-b"), "");
    let run = rig.run(&format!("--commit {} {PULL}", sha('2')));
    let text = services.wait_for_comment(120, "1 broken, 1 changed, 2 to review");
    let link = |case| {
        format!(
            "[`demo / {case}`]({})",
            rig.server
                .url(&format!("/runs/{run}/case?target=demo&case={case}"))
        )
    };
    assert!(
        text.find(&link("b")).unwrap() < text.find(&link("a")).unwrap(),
        "{text}"
    );
    rig.in_lab(&format!("approve {run} --by me")).code(0);
    services.wait_for_comment(120, "2 approved");

    // The older commit is the later to be compiled.
    note(&rig, '3', "waiting", PULL);
    note(&rig, '4', "waiting", PULL);
    note(&rig, '4', "failed", PULL);
    rig.run(&format!("--commit {} {PULL}", sha('3')));
    services.wait_for_status(&sha('3'), "success");
    services.wait_for_comment(120, "`444444444444`: `is-failed`");
    assert_eq!(services.api.lock().unwrap().comments.len(), 121);

    services.api.lock().unwrap().comments[120] = None;
    rig.set_targets(&target("demo", &["a", "b", "c", "d", "@team`<b>"], ""));
    write(rig.path("build/crash-@team`<b>"), "");
    rig.run(&format!("--commit {} {PULL}", sha('4')));
    services.wait_for_comment(121, "[``demo / @team`<b>``](");
}

#[test]
fn a_commit_without_a_run_has_a_status_that_never_hides_a_verdict() {
    let (rig, services) = start();
    services.api.lock().unwrap().forbids_comments = true;
    rig.draw("a", 200);
    rig.run(&format!("--commit {} {PULL}", sha('2')));
    services.wait_for_status(&sha('2'), "failure");
    note(&rig, '3', "failed", PULL);
    for digit in ['2', '3', '4'] {
        note(&rig, digit, "filtered", "--branch topic");
    }
    assert_eq!(
        services.wait_for_status(&sha('4'), "success")["description"],
        "is-filtered"
    );
    for digit in ['2', '3'] {
        assert_eq!(
            services.statuses(&sha(digit)).pop().unwrap()["state"],
            "failure"
        );
    }
    rig.as_ci("note abc123 --state failed --reason x")
        .code(2)
        .says("full id");
    let line = format!("note {} --state filtered --reason x", sha('5'));
    crate::rig::Ran::of(&mut rig.command(&rig.worker, &line)).code(2);
}

#[test]
fn members_of_a_team_sign_in_with_its_role() {
    let Some(browser) = Browser::start() else {
        return;
    };
    let services = Services::start();
    let rig = Rig::serving(|dir| {
        vec![
            "--private".into(),
            format!("--github-url={}", services.url),
            format!("--github-client-id={}", CLIENT.0),
            format!(
                "--github-client-secret-file={}",
                write(dir.join("secret"), CLIENT.1).display()
            ),
            "--github-team=team/all=contributor".into(),
            "--github-team=team/Director=reviewer".into(),
        ]
    });
    let members = [
        ("team/all/ann", "active"),
        ("team/director/ann", "active"),
        ("team/director/bob", "pending"),
    ];
    services.api.lock().unwrap().members =
        members.map(|(path, state)| (path.to_owned(), state)).into();
    let sign_in = |user: Option<&str>| {
        services.api.lock().unwrap().user = user.map(str::to_owned);
        browser.goto(&rig.server.url("/runs?series=x"));
        browser.screenshot("sign-in-github");
        browser.click("a[href*='sign-in/github']");
    };
    sign_in(None);
    browser.wait_for_text("main", "cancelled at GitHub");
    sign_in(Some("bob"));
    browser.wait_for_text("main", "none of this lab's teams");
    browser.goto(&rig.server.url("/sign-in/github/callback?code=1&state=2"));
    browser.wait_for_text("main", "not started in this browser");

    sign_in(Some("ann"));
    browser.wait_for_text("body", "ann@github");
    assert_eq!(browser.url(), rig.server.url("/runs?series=x"));
    let cookies = browser.devtools("Network.getAllCookies", json!({}));
    let mut values = cookies["cookies"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| it["value"].as_str());
    let secret = values.find(|it| it.starts_with("flab_")).unwrap();
    let refusal = rig
        .server
        .call("GET", "/api/v1/target-lists?name=x", secret, &json!(null));
    assert!(refusal.expect(403).text().contains("has the role reviewer"));
    rig.in_lab("token revoke ann@github").code(0);
    rig.server
        .call("GET", "/api/v1/runs", secret, &json!(null))
        .expect(401);
}
