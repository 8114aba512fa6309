//! Several commands on one lab at once.

use std::thread;

use framelab_history::Lab;
use framelab_model::{RunId, Verdict};
use rusqlite::Connection;

use crate::rig::{Rig, assert_finished, assert_sound};
use crate::server::{self, Server};
use crate::uploader::{self, Uploader};

#[test]
fn runs_that_start_at_once_make_one_lab_and_are_judged_in_order() {
    for _ in 0..3 {
        let rig = Rig::new();
        let commands = [1, 2, 3, 4].map(|build| rig.run(build));
        for runner in commands.map(|mut command| command.spawn().unwrap()) {
            assert_finished(&runner.wait_with_output().unwrap());
        }
        for build in 1..=4 {
            rig.assert_whole(build);
            let (run, cases) = rig.run_of(build).unwrap();
            let expected = match run {
                RunId(1) => (Verdict::New, None),
                RunId(later) => (Verdict::Changed, Some(RunId(later - 1))),
            };
            for case in cases {
                assert_eq!((case.verdict, case.baseline), expected, "run {run}");
            }
        }
        assert_sound(&rig.lab);
    }
}

#[test]
fn gc_takes_nothing_from_the_runs_beside_it() {
    let rig = Rig::new();
    assert_finished(&rig.run(1).output().unwrap());
    // Quiet runs give `gc` something to remove, and a return to an old picture a blob to race for.
    let builds = [1, 1, 1, 1, 2, 2, 1, 1, 3, 3];
    let runs = || {
        let mut has_changed = false;
        for build in builds {
            let output = rig.run(build).output().unwrap();
            // A build that is run again keeps its news.
            has_changed |= build != 1;
            let code = i32::from(has_changed);
            assert_eq!(output.status.code(), Some(code), "{output:?}");
            rig.assert_whole(build);
        }
    };
    thread::scope(|scope| {
        let runs = scope.spawn(runs);
        while !runs.is_finished() {
            let output = rig.command(&["gc", "--keep=1"]).output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
    });
    assert_sound(&rig.lab);
    let lab = Lab::open(&rig.lab).unwrap();
    assert!(lab.latest_runs(None, 100).unwrap().len() < builds.len());
}

#[test]
fn pages_are_served_while_a_fleet_waits_for_another_commands_write() {
    const WORKERS: u16 = 24;
    let rig = Rig::new();
    uploader::plan(&rig.lab, WORKERS);
    let token = server::token(&rig.lab, "admin", "admin");
    let server = Server::start(&rig.lab);
    thread::scope(|scope| {
        let other = Connection::open(rig.lab.join("framelab.db")).unwrap();
        other.execute_batch("BEGIN IMMEDIATE").unwrap();
        for case in 0..WORKERS {
            let mut client = Uploader::connect(&server, &token);
            scope.spawn(move || client.deliver(case, drop).unwrap());
        }
        // A worker sends its result straight after its picture.
        while !rig.lab.join("pictures").exists() {
            server.get("/healthz").expect(200);
        }
        for _ in 0..WORKERS {
            server.get("/runs/1").expect(200);
        }
        let counts = &server.get("/api/v1/runs/1").expect(200).json()["counts"];
        assert_eq!(counts["verdicts"]["not_run"], WORKERS);
    });
    assert!(
        Lab::open(&rig.lab)
            .unwrap()
            .summary(RunId(1))
            .unwrap()
            .complete
    );
}
