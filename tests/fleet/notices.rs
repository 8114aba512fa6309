//! People are told when there is news, and only then.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use framelab_model::RunReport;
use framelab_report::notice::DiscordMessage;
use framelab_testkit::{Repo, write};
use serde_json::{Value, json};

use crate::rig::{Ran, Rig, framelab, target, wait_for, wait_until};
use crate::server::Server;
use crate::services::Services;

fn start() -> (Rig, Services) {
    let services = Services::start();
    (Rig::serving(|dir| services.flags(dir)), services)
}

fn sha(digit: char) -> String {
    digit.to_string().repeat(40)
}

fn message(services: &Services, index: usize) -> Value {
    wait_for("a message", || services.messages().get(index).cloned())
}

fn fields(message: &Value) -> Vec<String> {
    let fields = message["embeds"][0]["fields"].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    fields
        .map(|it| format!("{}: {}", text(&it["name"]), text(&it["value"])))
        .collect()
}

#[test]
fn news_is_told_once_and_a_review_turns_the_status() {
    let (mut rig, services) = start();
    let run = rig.plan(&format!("--commit {}", sha('1')));
    services.wait_for_status(&sha('1'), "pending");
    rig.work(&run).code(0);
    let status = services.wait_for_status(&sha('1'), "success");
    assert_eq!(status["context"], "framelab");
    assert_eq!(status["target_url"], rig.server.url("/runs/1"));

    rig.draw("a", 200);
    write(rig.path("build/crash-b"), "");
    rig.run(&format!("--commit {}", sha('2')));
    let status = services.wait_for_status(&sha('2'), "failure");
    assert_eq!(status["description"], "1 broken, 1 changed, 2 to review");
    let told = message(&services, 0);
    assert_eq!(told["embeds"][0]["url"], rig.server.url("/runs/2"));
    assert_eq!(
        fields(&told),
        ["broken (1): `b` of `demo`", "changed (1): `a` of `demo`"]
    );

    // The review is made by another process, while the server is down.
    rig.server = Server::start(&rig.path("elsewhere"));
    rig.in_lab("approve 2 --by me").code(0);
    let flags = services.flags(&rig.path(""));
    rig.server = Server::start_with(
        &rig.path("lab"),
        &Vec::from_iter(flags.iter().map(|it| &**it)),
    );
    rig.proxy.retarget(&rig.server.address);
    let status = services.wait_for_status(&sha('2'), "success");
    assert_eq!(status["description"], "1 broken, 1 changed, 2 approved");

    std::fs::remove_file(rig.path("build/crash-b")).unwrap();
    rig.run(&format!("--commit {}", sha('3')));
    assert_eq!(fields(&message(&services, 1)), ["fixed (1): `b` of `demo`"]);
    assert_eq!(services.messages().len(), 2);
    assert_eq!(services.statuses(&sha('1')).len(), 2);
}

#[test]
fn a_late_baseline_turns_the_status() {
    let (rig, services) = start();
    let repo = Repo::init();
    let [first, second, third] = ["first", "second", "third"].map(|it| repo.commit(it));
    let at = |commit: &str| format!("--repo {} --commit {commit}", repo.path().display());
    rig.run(&at(&first));
    rig.draw("a", 200);
    rig.run(&at(&third));
    services.wait_for_status(&third, "failure");

    rig.run(&at(&second));
    services.wait_for_status(&second, "failure");
    let status = services.wait_for_status(&third, "success");
    assert_eq!(status["description"], "no news in 4 cases");
}

#[test]
fn a_run_that_is_closed_with_cases_missing_is_an_error() {
    let (rig, services) = start();
    let run = rig.plan(&format!("--shards 2 --commit {}", sha('1')));
    rig.work(&format!("{run} --shard 1")).code(0);
    rig.as_ci(&format!("status {run} --close")).code(3);
    let status = services.wait_for_status(&sha('1'), "error");
    assert_eq!(
        status["description"],
        "incomplete: 2 of 4 cases missing, 2 new"
    );
    let title = &message(&services, 0)["embeds"][0]["title"];
    assert_eq!(title, "Run 1: incomplete: 2 of 4 cases missing, 2 new");

    rig.work(&run).code(0);
    services.wait_for_status(&sha('1'), "success");
}

#[test]
fn refusals_are_waited_out_and_fail_no_run() {
    let (rig, services) = start();
    let limited =
        json!({ "message": "You are being rate limited.", "retry_after": 1.5, "global": false });
    let limited = (StatusCode::TOO_MANY_REQUESTS, Json(limited)).into_response();
    services.discord.lock().unwrap().refusals.push_back(limited);
    services.github.lock().unwrap().refusals.extend([
        StatusCode::BAD_GATEWAY.into_response(),
        (StatusCode::FORBIDDEN, [("retry-after", "1")]).into_response(),
    ]);
    // GitHub knows no such commit, and never will: that must not hold up the next.
    let run = rig.run("--commit unknown");
    rig.as_ci(&format!("status {run}")).code(0);
    rig.draw("a", 200);
    rig.run(&format!("--commit {}", sha('2')));

    services.wait_for_status(&sha('2'), "failure");
    message(&services, 0);
    let calls = services.discord.lock().unwrap().calls.clone();
    assert_eq!(calls.len(), 2);
    assert!(calls[1] - calls[0] >= Duration::from_millis(1500));
}

#[test]
fn names_stay_text_and_any_number_of_them_fits() {
    let (rig, services) = start();
    let names = ["@everyone", "<@&1>`__x__`"];
    rig.set_targets(&target("demo", &names, ""));
    rig.run("");
    rig.draw("plain", 200);
    let run = rig.run("--label @here");
    let told = message(&services, 0);
    assert_eq!(told["allowed_mentions"], json!({ "parse": [] }));
    let listed = "changed (2): `<@&1>ˋ__x__ˋ` of `demo`\n`@everyone` of `demo`";
    assert_eq!(fields(&told), [listed]);

    let mut report: RunReport = serde_json::from_value(rig.report(&run)).unwrap();
    let long = "😀".repeat(300);
    let mut case = report.cases[0].clone();
    (case.name, case.target) = (long.clone(), long.clone());
    report.summary.series = long.clone();
    (report.summary.subject, report.summary.branch) = (Some(long.clone()), Some(long));
    let verdicts = framelab_model::Verdict::ALL.iter().cycle().take(8000);
    report.cases = verdicts
        .map(|&verdict| framelab_model::CaseReport {
            verdict,
            ..case.clone()
        })
        .collect();
    let webhook = std::fs::read_to_string(rig.path("webhook")).unwrap();
    // Plain HTTP, but the rig's client has set up the TLS provider that reqwest asks for.
    framelab_worker::remote::Client::new(&rig.proxy.url(), None, Duration::ZERO).unwrap();
    let http = reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()
        .unwrap();
    let sending = async {
        http.post(webhook.trim())
            .json(&DiscordMessage::new(&report, "http://lab/"))
            .send()
            .await
    };
    let answer = tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(sending)
        .unwrap();
    assert_eq!(answer.status(), 200);
    wait_until("the large message", || services.messages().len() == 2);
    let listed = fields(&message(&services, 1));
    assert_eq!(listed.len(), 6);
    let embed = &message(&services, 1)["embeds"][0];
    assert!(
        embed["url"].is_null()
            && embed["description"]
                .as_str()
                .unwrap()
                .ends_with("`http://lab/`")
    );
    assert!(
        listed.iter().all(|field| field.ends_with("and 996 more")),
        "{listed:?}"
    );
}

#[test]
fn settings_that_could_send_nothing_are_refused_at_the_start() {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path().join("webhook"), "not-an-address-but-a-secret");
    for (flag, reason) in [
        ("--discord-webhook-file=webhook", "must start with https://"),
        ("--github-repo=team/engine", "address in GitHub's API"),
        (
            "--github-repo=http://127.0.0.1:1/repos/team/engine",
            "needs FRAMELAB_GITHUB_TOKEN",
        ),
    ] {
        let serve = ["serve", "--listen", "127.0.0.1:0", flag];
        Ran::of(framelab(dir.path()).args(serve))
            .code(2)
            .says(reason);
    }
}
