//! SIGKILL. A moment is a seeded amount of progress and then a seeded pause, so that kills fall in
//! the midst of the work on a machine of any speed.

use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use framelab_history::Lab;
use framelab_model::{CaseReport, Decision};

use crate::rig::{CASES, Rig, assert_finished, assert_sound};
use crate::server::{self, Server};
use crate::uploader::{self, Uploader, assert_kept};

/// Of the server and of a runner, on the disk. Each other test makes a share of that.
pub fn most_kills() -> usize {
    std::env::var("FRAMELAB_KILLS").map_or(100, |it| it.parse().unwrap())
}

#[test]
fn a_killed_server_keeps_every_result_and_review_that_it_acknowledged() {
    kill_server(&Rig::new(), most_kills());
}

#[test]
fn a_killed_runner_keeps_what_it_has_stored_and_is_resumed() {
    kill_runner(&Rig::new(), most_kills());
}

#[test]
fn so_does_a_server_with_a_bucket() {
    Rig::in_bucket().inspect(|rig| kill_server(rig, most_kills() / 5));
}

#[test]
fn so_does_a_runner_with_a_bucket() {
    Rig::in_bucket().inspect(|rig| kill_runner(rig, most_kills() / 5));
}

fn kill_server(rig: &Rig, most_kills: usize) {
    const CASES: u16 = 2000;
    let mut random = fastrand::Rng::with_seed(1);
    uploader::plan(&rig.lab, CASES);
    let token = server::token(&rig.lab, "admin", "admin");
    let (next_case, mut acknowledged) = (AtomicU16::new(0), Vec::new());
    for _ in 0..most_kills {
        let (server, known) = (Server::start(&rig.lab), acknowledged.len());
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            for sender in [sender.clone(), sender] {
                let (mut client, next_case) = (Uploader::connect(&server, &token), &next_case);
                scope.spawn(move || {
                    // A case that is delivered twice gets the same answers.
                    let mut deliver = || {
                        let case = next_case.fetch_add(1, Ordering::Relaxed) % CASES;
                        client.deliver(case, |item| sender.send(item).unwrap())
                    };
                    let end = (0..CASES).find_map(|_| deliver().err()).expect("no kill");
                    assert_ne!(end.kind(), ErrorKind::Other, "{end}");
                });
            }
            acknowledged.extend(receiver.iter().take(random.usize(1..=5)));
            thread::sleep(Duration::from_micros(random.u64(..5000)));
            drop(server);
        });
        acknowledged.extend(receiver);
        assert_kept(&rig.lab, &acknowledged[known..]);
        assert_sound(&rig.lab);
    }
    assert_kept(&rig.lab, &acknowledged);
}

fn kill_runner(rig: &Rig, most_kills: usize) {
    let mut random = fastrand::Rng::with_seed(2);
    let finished = |build| -> Vec<CaseReport> {
        let cases = rig.run_of(build).into_iter().flat_map(|(_, cases)| cases);
        cases.filter(|case| case.outcome.ran()).collect()
    };
    let (mut build, mut kills) = (1, 0);
    while kills < most_kills {
        let left = CASES - finished(build).len();
        if left == 0 {
            rig.assert_whole(build);
            let approve = ["approve", "latest", "--by=ada"];
            assert_finished(&rig.command(&approve).output().unwrap());
            build += 1;
            continue;
        }
        let moment = rig.starts() + random.usize(..=left.min(4));
        let mut runner = rig.carry_on(build).spawn().unwrap();
        while rig.starts() < moment && runner.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(200));
        }
        // Whatever another command has been able to see counts as acknowledged.
        let seen = if kills % 2 == 1 {
            finished(build)
        } else {
            Vec::new()
        };
        thread::sleep(Duration::from_micros(random.u64(..25_000)));
        runner.kill().unwrap();
        let output = runner.wait_with_output().unwrap();
        match output.status.signal() {
            Some(_) => kills += 1,
            None => assert_finished(&output),
        }
        if rig.lab.join("framelab.db").exists() {
            assert_sound(&rig.lab);
        }
        let kept = finished(build);
        assert!(seen.iter().all(|case| kept.contains(case)), "{seen:#?}");
        // On a slow machine, a run's last cases would never outlast the kills.
        if kills % 10 == 5 && kept.len() < CASES {
            assert_finished(&rig.carry_on(build).output().unwrap());
            rig.assert_whole(build);
        }
    }
    assert!(usize::from(build) > most_kills / 10);
    for build in 2..build {
        let is_approved = |case: &CaseReport| case.news && case.decision() == Decision::Approved;
        assert!(finished(build).iter().all(is_approved));
        rig.assert_whole(build);
    }
    let lab = Lab::open(&rig.lab).unwrap();
    assert!(lab.latest_runs(None, 1000).unwrap().len() <= build.into());
}
