//! The lab is stopped while engines run.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use framelab_model::Outcome;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::fixture::{Fixture, each_isolation, wait_until};

/// Starts a run in a group of its own, as a shell does, and waits until its second case hangs.
fn start(fixture: &Fixture) -> Child {
    fixture.script(
        r#"echo "$1" >>"$FIXTURE/starts"
        [ $1 = a ] || [ -e "$FIXTURE/hangs" ] && exit
        trap 'exit 0' TERM
        setsid sh -c 'trap "" TERM INT; : >"$0/hangs"; sleep 600' "$FIXTURE" &
        wait"#,
    );
    let mut command = fixture.cases(&["a", "b"], "timeout = '10m'").run_command();
    command.arg("--jobs=1").process_group(0);
    let lab = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the second case hangs", || fixture.path("hangs").exists());
    lab
}

/// The finished case is kept, and the stopped one, which exited with 0, handed in nothing.
fn resume(fixture: &Fixture) {
    let ran = fixture.run_with(&["--resume"]);
    assert_eq!(ran.report.summary.counts.outcomes[&Outcome::Ok], 2);
    assert_eq!(fixture.read("starts"), "a\nb\nb\n");
}

#[test]
fn ctrl_c_leaves_no_process_and_keeps_what_finished() {
    each_isolation(|fixture| {
        let mut lab = start(&fixture);
        kill_process_group(Pid::from_child(&lab), Signal::INT).unwrap();
        assert_eq!(lab.wait().unwrap().code(), Some(3));
        assert!(fixture.is_quiet());
        resume(&fixture);
    });
}

#[test]
fn engines_end_even_if_the_lab_is_killed() {
    each_isolation(|fixture| {
        let mut lab = start(&fixture);
        kill_process_group(Pid::from_child(&lab), Signal::KILL).unwrap();
        lab.wait().unwrap();
        wait_until("the engines are gone", || fixture.is_quiet());
        resume(&fixture);
    });
}
