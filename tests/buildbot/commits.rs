//! From a delivery to a verdict, with nothing going wrong on the way.

use std::fs;
use std::process::Command;

use framelab_testkit::write;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::fleet::{CASES, Fleet, MOVIES, SHARDS, WORKERS};
use crate::master::{FAILURE, SKIPPED, SUCCESS};
use crate::rig::{Ran, framelab, wait_for, wait_until};

const FAULTS: &str = "engines/director/faults.sed";

pub fn only_signed_deliveries_and_logged_in_users_start_builds(fleet: &mut Fleet) {
    let (master, secret) = (&fleet.master, fleet.secret("webhook"));
    let push = json!({
        "ref": "refs/heads/main", "before": fleet.head(), "after": fleet.head(),
        "repository": { "html_url": "", "full_name": "" },
    });
    let push = push.to_string();
    let deliver = |event, signature: (&str, &str), body: &str| {
        let headers = [
            ("X-GitHub-Event", event),
            ("Content-Type", "application/json"),
            signature,
        ];
        master.send("POST /change_hook/github", &headers, body).0
    };
    for (header, algorithm) in [
        ("X-Hub-Signature-256", "sha256"),
        ("X-Hub-Signature", "sha1"),
    ] {
        let wrong = fleet.signature(algorithm, "another secret", &push);
        assert_eq!(deliver("push", (header, &wrong), &push), 400);
        let right = fleet.signature(algorithm, &secret, "{}");
        assert_eq!(deliver("ping", (header, &right), "{}"), 200);
        assert_eq!(deliver("push", (header, &right), "{}"), 400);
    }
    assert_eq!(deliver("push", ("X-Unsigned", "yes"), &push), 400);

    let force = "forceschedulers/framelab-force";
    assert_eq!(master.try_control(force, "force", &[]).0, 403);
    assert_eq!(master.try_control("workers/one", "pause", &[]).0, 403);
    let elsewhere = [
        ("Cookie", &*master.cookie),
        ("Origin", "http://127.0.0.1:1"),
    ];
    assert_eq!(master.try_control(force, "force", &elsewhere).0, 400);
    assert_eq!(master.list("changes"), [Value::Null; 0]);
    assert_eq!(master.list("buildsets"), [Value::Null; 0]);
}

pub fn a_push_runs_every_shard_and_links_to_its_review(fleet: &mut Fleet) {
    // One push of two commits, of which only the first passes the filter.
    let before = fleet.head();
    fleet.commit("engines/director/score.cpp", "");
    fleet.commit("README", "");
    let commit = fleet.announce(&before);
    let build = fleet
        .master
        .wait_for_build(&commit)
        .ended(SUCCESS, "run 1: no news in 6 cases, 6 new");
    assert!(fleet.news(&build).contains(&"sum.lingo new".to_owned()));

    // Buildbot's default would merge the requests that wait, and stay green.
    let shards = fleet.master.shard_builds("1");
    assert_eq!(
        Vec::from_iter(shards.iter().map(|it| it.result())),
        [Some(SUCCESS); SHARDS]
    );
    let coordinator = build.property("workername").as_str().unwrap();
    assert!(
        coordinator.starts_with("framelab-coordinator-"),
        "{coordinator}"
    );

    let steps = fleet.master.list(&format!("builds/{}/steps", build.id()));
    let review = json!({ "name": "review run 1", "url": format!("{}/runs/1", fleet.proxy.url()) });
    assert_eq!(steps.last().unwrap()["urls"][0], review);
    let run = fleet.api("runs/1/progress");
    let page = format!(
        "http://{}/#/builders/{}/builds/1",
        fleet.master.address, build.0["builderid"]
    );
    assert_eq!(
        json!([run["url"], run["commit"], run["off_main"]]),
        json!([page, commit, false])
    );
    assert_eq!(fleet.api("workers")["workers"].as_array().unwrap().len(), 2);
    fleet.services.wait_for_status(&commit, "success");
}

pub fn a_second_run_moves_no_game_data_and_no_unchanged_frame(fleet: &mut Fleet) {
    assert!(fleet.proxy.requests("PUT /api/v1/blobs/picture").len() >= 5);
    assert!(fleet.proxy.requests("GET /api/v1/blobs/file").len() > MOVIES.len());
    fleet.proxy.pass_all();
    let commit = fleet.push_harmless();
    fleet.expect_quiet(fleet.master.wait_for_build(&commit));
    assert_eq!(fleet.proxy.requests("PUT"), [""; 0]);
    // Planning reads the build's list of files, for the cases that come with it.
    assert_eq!(fleet.proxy.requests("GET /api/v1/blobs/file").len(), 1);
    assert_eq!(fleet.proxy.requests("POST /api/v1/results").len(), CASES);
}

pub fn verdicts_are_those_of_one_machine(fleet: &mut Fleet) {
    let run_here = |code| {
        Ran::of(
            Command::new("sh")
                .arg("build.sh")
                .current_dir(fleet.repo.path()),
        )
        .code(0);
        let dist = fleet.path("dist");
        let _ = fs::remove_dir_all(&dist);
        fs::rename(fleet.repo.path().join("dist"), dist).unwrap();
        let run = [
            "run",
            "--engine",
            "dist",
            "--lab",
            "laptop",
            "--json",
            "--confirm=0",
        ];
        Ran::of(framelab(&fleet.path("")).args(run))
            .code(code)
            .json()
    };
    run_here(0);
    write(
        fleet.repo.path().join(FAULTS),
        fleet.swapping("MOVIE-1.DIR", "OTHER.DIR"),
    );
    write(
        fleet
            .repo
            .path()
            .join("engines/director/lingo/tests/sum.lingo"),
        "put 2 + 2\n",
    );
    let commit = fleet.push(FAULTS, &fleet.swapping("MOVIE-2.DIR", "ABSENT.DIR"));
    let here = run_here(1);

    let build = fleet
        .master
        .wait_for_build(&commit)
        .ended(FAILURE, "1 broken, 2 changed");
    assert_eq!(
        fleet.news(&build),
        [
            "MOVIE-1.DIR changed",
            "MOVIE-2.DIR broken",
            "sum.lingo changed"
        ]
    );
    let judged = |report: &Value| {
        let keys = [
            "case",
            "outcome",
            "verdict",
            "frames",
            "frame_changes",
            "log_errors",
            "replay",
            "change",
        ];
        let cases = report["cases"].as_array().unwrap().iter();
        Vec::from_iter(cases.map(|case| keys.map(|key| case[key].clone())))
    };
    assert_eq!(judged(&fleet.report(&build)), judged(&here));
    fleet.services.wait_for_status(&commit, "failure");
    wait_until("a message", || fleet.services.messages().len() == 1);

    // After a review, a rebuild gives the new verdict, and runs nothing.
    Ran::of(framelab(&fleet.path("")).args([
        "approve",
        &build.run(),
        "--lab",
        "lab",
        "--by",
        "me",
    ]))
    .code(0);
    fleet.master.rebuild(&build).ended(SUCCESS, "3 approved");
    assert_eq!(fleet.master.shard_builds(&build.run()).len(), SHARDS);
}

pub fn a_push_outside_the_filter_runs_nothing(fleet: &mut Fleet) {
    let compiled = fleet.master.builds("framelab-build").len();
    fleet.proxy.pass_all();
    let commit = fleet.push("engines/director-notes/README", "");
    let skipped = "skipped: nothing changed in engines/director, graphics/macgui";
    fleet.master.wait_for_build(&commit).ended(SKIPPED, skipped);
    assert_eq!(fleet.master.builds("framelab-build").len(), compiled);
    assert_eq!(fleet.proxy.requests("").len(), 1);
    assert_eq!(
        fleet.services.wait_for_status(&commit, "success")["description"],
        skipped
    );
}

pub fn a_pull_request_is_filtered_by_git_and_moves_no_baseline(fleet: &mut Fleet) {
    let base = 3;
    fleet.repo.git(&["checkout", "--quiet", "--detach"]);
    // In GitHub's list, the one file that matters would be far beyond the first page.
    fleet.commit(FAULTS, &fleet.swapping("MOVIE-3.DIR", "OTHER.DIR"));
    for number in 0..150 {
        write(fleet.repo.path().join(format!("audio/{number}.cpp")), "");
    }
    let head = fleet.repo.commit("Add sounds");
    fleet.repo.git(&["update-ref", "refs/pull/7/head", &head]);
    fleet.repo.git(&["checkout", "--quiet", "main"]);
    let pull = json!({ "head": { "sha": head }, "base": { "ref": "main" }, "title": "Add sounds", "html_url": "http://127.0.0.1:1/7" });
    let event = json!({ "action": "synchronize", "number": 7, "pull_request": pull, "sender": { "login": "x" } });
    fleet.deliver("pull_request", event);
    let build = fleet
        .master
        .wait_for_build(&head)
        .ended(FAILURE, "1 changed");
    assert_eq!(fleet.news(&build), ["MOVIE-3.DIR changed"]);
    let report = fleet.report(&build);
    assert_eq!(
        json!([report["off_main"], report["cases"][2]["baseline"]]),
        json!([true, base])
    );
    let db = rusqlite::Connection::open(fleet.path("lab/framelab.db")).unwrap();
    let sql = "SELECT base FROM runs WHERE id = ?";
    let told = db.query_row(sql, [report["run"].as_i64()], |row| row.get::<_, String>(0));
    assert_eq!(told.unwrap(), "main");
    fleet
        .services
        .wait_for_comment(0, "[`game / MOVIE-3.DIR`](");

    fleet
        .master
        .control("forceschedulers/framelab-force", "force");

    let forced = fleet.master.wait_for_build_after(&fleet.head(), build.id());
    let main = fleet.report(&fleet.expect_quiet(forced));
    assert_eq!(main["cases"][2]["baseline"], base);
}

pub fn commits_that_finish_out_of_order_get_their_own_baselines(fleet: &mut Fleet) {
    let before = fleet.head();
    let earlier = fleet.commit(FAULTS, &fleet.swapping("MOVIE-4.DIR", "OTHER.DIR"));
    let hold = write(fleet.path(&format!("hold-{earlier}")), "");
    fleet.announce(&before);
    // With one worker held by that compile, the other has the only slot for all that follows.
    let later = fleet.master.wait_for_build(&fleet.push_harmless());
    assert_eq!(fleet.news(&later), ["MOVIE-4.DIR changed"]);

    fs::remove_file(hold).unwrap();
    let earlier = fleet
        .master
        .wait_for_build(&earlier)
        .ended(FAILURE, "1 changed");
    assert_eq!(fleet.news(&earlier), ["MOVIE-4.DIR changed"]);
    assert_eq!(fleet.news(&later), [""; 0]);
    let baseline = |build| fleet.report(build)["cases"][3]["baseline"].to_string();
    assert_eq!(
        [baseline(&earlier), baseline(&later)],
        ["5".to_owned(), earlier.run()]
    );
    fleet.services.wait_for_status(&fleet.head(), "success");
}

pub fn a_commit_that_does_not_build_fails(fleet: &mut Fleet) {
    for error in ["engines/director/hidden-error", "engines/director/error"] {
        let commit = fleet.push(error, "");
        let build = fleet
            .master
            .wait_for_build(&commit)
            .ended(FAILURE, "the engine did not build");
        assert_eq!(build.run(), "null");
        let status = fleet.services.wait_for_status(&commit, "failure");
        assert_eq!(status["description"], "the engine did not build");
        fs::remove_file(fleet.repo.path().join(error)).unwrap();
        fleet.repo.commit("Mend the build");
    }
}

pub fn the_nightly_search_explores_every_shard_and_keeps_its_scripts(fleet: &mut Fleet) {
    let script = "game/MOVIE-1.DIR/reach-earlier.input";
    for worker in WORKERS {
        write(
            fleet.path(&format!(
                "workers/{worker}/framelab-explore/explored/{script}"
            )),
            "1s click 5 5\n",
        );
    }
    let schedulers = fleet.master.list("schedulers");
    assert!(schedulers.iter().any(|it| it["name"] == "framelab-nightly"));
    fleet
        .master
        .control("forceschedulers/framelab-nightly-force", "force");
    let nightly = wait_for("the nightly build", || {
        let mut builds = fleet.master.builds("framelab-nightly");
        builds.pop().filter(|it| it.result().is_some())
    });
    let searches = fleet.master.builds("framelab-explore");
    assert_eq!(searches.len(), SHARDS, "{}", fleet.master.logs(&nightly));
    let logs: String = searches.iter().map(|it| fleet.master.logs(it)).collect();
    assert_eq!(logs.matches("The seed was").count(), SHARDS, "{logs}");
    assert!(
        logs.contains("it quits before it can be given input"),
        "{logs}"
    );
    let nightly = nightly.ended(SUCCESS, "no crash or hang in 4 shards");
    assert!(
        fleet
            .path(&format!(
                "master/explored/run-{}/shard-1/{script}",
                nightly.run()
            ))
            .is_file()
    );
}

pub fn the_sidebar_shows_the_lab(fleet: &mut Fleet) {
    let Some(browser) = Browser::start() else {
        return;
    };
    fleet.proxy.pass_all();
    browser.goto(&format!("http://{}/#/framelab", fleet.master.address));
    browser.wait_for_text("a", "Open the lab");
    assert_eq!(
        browser.eval("document.querySelector('iframe').src"),
        format!("{}/", fleet.proxy.url())
    );
    // A page that may not be framed would never ask for its styles.
    wait_until("the lab in its frame", || {
        !fleet.proxy.requests("base.css").is_empty()
    });
    browser.screenshot("fleet-sidebar");
    browser.goto(fleet.api("runs/3/progress")["url"].as_str().unwrap());
    browser.wait_for_text("body", "1 broken, 2 changed");
    browser.screenshot("fleet-buildbot");
}

pub fn no_token_is_left_on_a_worker_and_no_traceback_in_the_log(fleet: &mut Fleet) {
    let mut text = fleet.master_log();
    assert!(!text.contains("Traceback"), "{text}");
    for builder in ["framelab", "framelab-build", "framelab-shard"] {
        text += &fleet.master.logs(&fleet.master.builds(builder)[0]);
    }
    let files = walkdir::WalkDir::new(fleet.path("workers")).into_iter();
    for file in files.filter_entry(|it| it.file_name() != "cache").flatten() {
        text += &fs::read_to_string(file.path()).unwrap_or_default();
    }
    assert!(text.contains("--token-file=-"));
    for name in ["ci-token", "builder-token", "worker-token"] {
        assert!(!text.contains(&fleet.secret(name)), "{name}");
    }
}
