//! Several commands on one lab at once.

use std::thread;

use framelab_history::Lab;
use framelab_model::{RunId, Verdict};

use crate::rig::{Rig, assert_finished, assert_sound};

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
    let builds = [1, 1, 2, 2, 2, 1, 1, 1, 3, 3, 3, 3];
    let runs = || {
        let mut before = 1;
        for build in builds {
            let output = rig.run(build).output().unwrap();
            let code = i32::from(build != before);
            assert_eq!(output.status.code(), Some(code), "{output:?}");
            rig.assert_whole(build);
            before = build;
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
