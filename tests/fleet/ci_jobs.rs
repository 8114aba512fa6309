//! `framelab run --server`, for CI without Buildbot.

use serde_json::json;

use crate::rig::{Rig, verdicts};

#[test]
fn a_run_on_a_server_uses_its_baselines_and_makes_no_lab_here() {
    let rig = Rig::start();
    rig.as_ci("run --engine build").code(0);
    rig.draw("b", 200);
    let report = rig.as_ci("run --engine build --json").code(1).json();
    assert_eq!(
        verdicts(&report),
        ["a same", "b changed", "c same", "d same"]
    );
    assert_eq!(report, rig.report("2"));
    assert!(!rig.path(".framelab").exists());
}

#[test]
fn separate_jobs_make_one_run_and_each_answers_for_its_shard() {
    let rig = Rig::start();
    let job = |part: &str| rig.as_ci(&format!("run --engine build --json --shard {part}"));
    let reports = std::thread::scope(|scope| {
        let jobs = ["1/2", "2/2"].map(|part| scope.spawn(move || job(part).code(0).json()));
        jobs.map(|job| job.join().unwrap())
    });
    assert_eq!(
        reports.each_ref().map(verdicts),
        [["a new", "c new"], ["b new", "d new"]]
    );
    assert_eq!(
        reports.map(|report| report["run"].clone()),
        [json!(1), json!(1)]
    );

    rig.draw("plain", 200);
    job("1/5 --key job-7").code(1);
    job("5/5 --key job-7").code(0);
    rig.as_ci("status --key job-7").code(3);
    job("1/5 --key job-7").code(1).says("nothing is run");
    rig.draw("plain", 100);
    job("2/5 --key job-7").code(2).says("another build");
}

#[test]
fn a_shard_that_makes_no_sense_is_refused() {
    let rig = Rig::start();
    for part in ["0/2", "3/2", "2", "1/0"] {
        rig.as_ci(&format!("run --engine build --shard {part}"))
            .code(2)
            .says("such as 2/4");
    }
    rig.as_ci("run --engine build/scummvm --shard 1/2")
        .code(2)
        .says("need --key");
    assert_eq!(rig.proxy.requests(""), [""; 0]);
}

/// GitHub keeps `run_id` through a re-run, counts `run_attempt` up, and keeps the outputs of the
/// jobs that it does not run again.
#[test]
fn both_kinds_of_re_run_pass_in_the_actions_example() {
    let workflow = include_str!("../../ci/github-actions.yml");
    let values = |key| {
        workflow
            .lines()
            .filter_map(move |it| it.trim().strip_prefix(key))
    };
    assert_eq!(
        Vec::from_iter(values("KEY: ")),
        ["${{ needs.build.outputs.key }}"; 2]
    );
    let key = |built_in_attempt: &str| {
        let key = values("key: ")
            .next()
            .unwrap()
            .replace("${{ github.run_attempt }}", built_in_attempt);
        key.replace(' ', "")
    };
    let rig = Rig::start();
    let job = |part: &str, key: String| {
        rig.as_ci(&format!("run --engine build --shard {part} --key {key}"))
    };
    job("1/2", key("1")).code(0);
    job("2/2", key("1")).code(0);
    framelab_testkit::write(rig.path("build/built-at"), "a minute later");
    for part in ["1/2", "2/2"] {
        job(part, key("3")).code(0);
    }
    rig.as_ci(&format!("status --key {} --close", key("3")))
        .code(0);
}
