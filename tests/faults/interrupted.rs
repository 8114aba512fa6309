//! SIGKILL for the other commands that write, in both stores. A moment is a seeded share of the time
//! that the command last took to finish.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use framelab_history::Lab;

use crate::killed::most_kills;
use crate::rig::{CASES, Rig, assert_finished, assert_sound};
use crate::server::{self, Server};
use crate::stores::{age_blobs, packed_play};

struct Killer {
    random: fastrand::Rng,
    took: Duration,
    kills: usize,
}

impl Killer {
    fn new() -> Self {
        Self {
            random: fastrand::Rng::with_seed(3),
            took: Duration::from_millis(50),
            kills: 0,
        }
    }

    fn is_done(&self) -> bool {
        self.kills >= most_kills() / 5
    }

    /// Kills a command, unless it ends first or there have been enough kills.
    fn interrupt(&mut self, mut command: Command) {
        if !self.is_done() {
            let mut child = command.spawn().unwrap();
            thread::sleep(self.took.mul_f64(self.random.f64()));
            child.kill().unwrap();
            let output = child.wait_with_output().unwrap();
            match output.status.signal() {
                Some(_) => self.kills += 1,
                None => assert_finished(&output),
            }
        }
    }

    /// Gives what it printed.
    fn finish(&mut self, mut command: Command) -> String {
        let start = Instant::now();
        let output = command.output().unwrap();
        self.took = self.took.max(start.elapsed()).mul_f64(0.9);
        assert_finished(&output);
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

fn in_both_stores(test: fn(Rig)) {
    test(Rig::new());
    Rig::in_bucket().into_iter().for_each(test);
}

fn with_two_runs(rig: &Rig) {
    (1..=2).for_each(|build| assert_finished(&rig.run(build).output().unwrap()));
}

fn add_play(server: &Server, token: &str, seed: u16) {
    for (blob, file) in packed_play(seed, 8) {
        let (path, token) = (
            format!("/api/v1/blobs/picture/{}", blob.digest),
            format!("Bearer {token}"),
        );
        server
            .send("PUT", &path, &[("Authorization", &token)], &file)
            .expect(204);
    }
}

#[test]
fn a_killed_push_or_worker_loses_nothing_and_the_next_one_finishes() {
    in_both_stores(|rig| {
        let token = server::token(&rig.lab, "ci", "ci");
        let server = Server::start(&rig.lab);
        let remote = |line: &str| {
            let mut command = rig.command(&Vec::from_iter(line.split(' ')));
            command
                .env("FRAMELAB_SERVER", server.url(""))
                .env("FRAMELAB_TOKEN", &token);
            command
        };
        let (mut pushes, mut workers) = (Killer::new(), Killer::new());
        assert_finished(&remote("targets push").output().unwrap());
        for build in 1.. {
            let push = format!(
                "build push --exe play --engine {}",
                rig.build(build).display()
            );
            (0..3).for_each(|_| pushes.interrupt(remote(&push)));
            let digest = pushes.finish(remote(&push));
            let plan = format!("plan --build {digest} --label build-{build} --confirm 0");
            let work = format!(
                "work --jobs 2 --run {}",
                Killer::new().finish(remote(&plan))
            );
            let mut seen = Vec::new();
            for _ in 0..3 {
                workers.interrupt(remote(&work));
                let mut kept = rig.run_of(build).unwrap().1;
                kept.retain(|case| case.outcome.ran());
                assert!(seen.iter().all(|case| kept.contains(case)));
                seen = kept;
            }
            workers.finish(remote(&work));
            rig.assert_whole(build);
            assert_sound(&rig.lab);
            if pushes.is_done() && workers.is_done() {
                break;
            }
        }
    });
}

#[test]
fn a_killed_gc_leaves_a_sound_lab() {
    in_both_stores(|rig| {
        with_two_runs(&rig);
        let token = server::token(&rig.lab, "ci", "ci");
        let (server, mut killer) = (Server::start(&rig.lab), Killer::new());
        let count = || Killer::new().finish(rig.command(&["store", "show"]));
        let needed = count();
        for round in 1.. {
            add_play(&server, &token, round);
            age_blobs(&rig.lab);
            for _ in 0..2 {
                killer.interrupt(rig.command(&["gc", "--keep=1"]));
                assert_sound(&rig.lab);
            }
            // An object that a killed gc has left is known by its own time again, which is recent.
            count();
            age_blobs(&rig.lab);
            killer.finish(rig.command(&["gc", "--keep=1"]));
            assert_eq!(count(), needed);
            if killer.is_done() {
                break;
            }
        }
        (1..=2).for_each(|build| rig.assert_whole(build));
    });
}

#[test]
fn a_killed_backup_is_whole_or_is_no_lab() {
    in_both_stores(|rig| {
        with_two_runs(&rig);
        let (copy, mut killer) = (rig.path("copy"), Killer::new());
        killer.finish(rig.command(&["backup", "whole"]));
        while !killer.is_done() {
            killer.interrupt(rig.command(&["backup", "copy"]));
            if let Ok(lab) = Lab::open(&copy) {
                let run = lab.find_run("build-2").unwrap();
                assert_eq!(lab.report(run).unwrap().cases.len(), CASES);
                assert_sound(&copy);
            }
            let _ = fs::remove_dir_all(&copy);
        }
        assert_sound(&rig.lab);
    });
}

#[test]
fn a_killed_move_leaves_a_sound_lab_whichever_way_it_goes_on() {
    let Some(rig) = Rig::in_bucket() else { return };
    with_two_runs(&rig);
    let token = server::token(&rig.lab, "ci", "ci");
    add_play(&Server::start(&rig.lab), &token, 1);
    let mut killer = Killer::new();
    let check = || Killer::new().finish(rig.command(&["fsck"]));
    let whole = check();
    while !killer.is_done() {
        let mut store =
            || rig.move_to(["disk", "s3://lab", "s3://lab/other"][killer.random.usize(..3)]);
        let (first, second, last) = (store(), store(), store());
        for command in [first, second] {
            killer.interrupt(command);
            assert_eq!(check(), whole);
        }
        killer.finish(last);
    }
    killer.finish(rig.move_to("disk"));
    assert_eq!(check(), whole);
}

#[test]
fn a_run_whose_s3_server_is_killed_is_resumed() {
    let Some(mut rig) = Rig::in_bucket() else {
        return;
    };
    for build in 1..=(most_kills() / 50).max(1) as u8 {
        let (moment, runner) = (rig.starts() + 3, rig.run(build).spawn().unwrap());
        while rig.starts() < moment {
            thread::sleep(Duration::from_micros(200));
        }
        rig.s3.as_mut().unwrap().kill();
        let output = runner.wait_with_output().unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1 | 3)),
            "{output:?}"
        );
        rig.s3.as_mut().unwrap().restart();
        assert_sound(&rig.lab);
        assert_finished(&rig.carry_on(build).output().unwrap());
        rig.assert_whole(build);
    }
}
