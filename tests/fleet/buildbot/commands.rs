//! The five commands of docs/fleet.md, on a tree that has the shape of ScummVM's. Its repository
//! uses SHA-256 and, where the test may arrange that, belongs to another user.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use framelab_testkit::{S3, Scummvm, scummvm, write, write_script};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::host::{free_port, venv};
use super::master::{FAILURE, Master, SUCCESS};
use crate::rig::{Ran, framelab, wait_until};
use crate::samples;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
        let _ = self.0.wait();
    }
}

fn git(dir: &Path, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]);
    Ran::of(git.args(line.split(' ')).current_dir(dir))
        .code(0)
        .out()
}

#[test]
fn a_master_and_two_workers_judge_a_push_after_five_commands() {
    let (Some(_), Some(real), Some(s3)) = (venv(), scummvm(Scummvm::V2_9), S3::start()) else {
        return;
    };
    let top = tempfile::tempdir().unwrap();
    let (top, tree) = (top.path(), &top.path().join("scummvm"));
    git(
        top,
        "init --quiet --bare --object-format=sha256 --initial-branch=trunk origin.git",
    );
    git(
        top,
        "init --quiet --object-format=sha256 --initial-branch=trunk scummvm",
    );
    git(tree, "remote add origin ../origin.git");
    write_script(tree.join("configure"), "");
    write(
        tree.join("Makefile"),
        "scummvm: engines/director/main.sh\n\tinstall $< $@\n",
    );
    write(
        tree.join("engines/director/main.sh"),
        format!("#!/bin/sh\nexec {:?} \"$@\"\n", real.join("scummvm")),
    );
    write(tree.join("engines/director/lingo/tests/lingotests"), "");
    write(
        tree.join("engines/director/lingo/tests/sum.lingo"),
        "put 1 + 2\n",
    );
    write(tree.join("gui/themes/none.zip"), "");
    for name in ["classicmacfonts", "encoding", "fonts", "macgui"] {
        let file = format!("{name}.dat");
        write(
            tree.join("dists/engine-data").join(&file),
            fs::read(real.join("data").join(&file)).unwrap_or_default(),
        );
    }
    let mut list = Vec::new();
    for (game, sample) in [("one", "09-actor-list"), ("two", "17-blend")] {
        write(top.join(game).join("D4-win"), "");
        write(top.join(game).join("START.DIR"), samples::movie(sample));
        list.push(json!({ "name": game, "directory": game, "game_id": "director", "platform": "win",
            "version": "D4", "autodetect": true, "movienames": ["START.DIR"], "debugflags": "nobytecode" }));
    }
    write(top.join("targets.json"), json!(list).to_string());
    let push = |message: &str| {
        git(tree, "add --all");
        git(tree, &format!("commit --quiet --message={message}"));
        let receive = write_script(
            top.join("receive"),
            r#"exec git -c 'safe.directory=*' receive-pack "$@""#,
        );
        git(
            tree,
            &format!(
                "push --quiet --receive-pack={} origin trunk",
                receive.display()
            ),
        );
        git(tree, "rev-parse HEAD")
    };
    let first = push("Begin");
    let _ = std::os::unix::fs::chown(top.join("origin.git"), Some(65534), None);
    let command = |dir: &Path| {
        let mut command = framelab(dir);
        command
            .env("FRAMELAB_CACHE", top.join("cache"))
            .env("FRAMELAB_GRANTS", format!("read={}", real.display()))
            .envs(S3::KEYS)
            .env("TARGETS_BASEDIR", top);
        command
    };

    Ran::of(command(tree).arg("init")).code(0);
    let in_s3 = format!(
        "store move s3://lab --lab framelab-fleet/lab --endpoint http://{}",
        s3.address()
    );
    Ran::of(command(tree).args(in_s3.split(' '))).code(0);
    let ports = [(); 3].map(|()| free_port().to_string());
    let mut start = command(tree);
    start
        .args(["fleet", "start", "--host", "127.0.0.2", "--ports"])
        .args(&ports);
    let mut fleet = Running(start.stdout(Stdio::piped()).spawn().unwrap());
    let printed = BufReader::new(fleet.0.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let invitations =
        printed.filter_map(|it| Some(it.strip_prefix("  framelab fleet join ")?.replace('\'', "")));
    let join = |it: String| Running(command(top).args(["fleet", "join", &it]).spawn().unwrap());
    let workers: Vec<_> = invitations.take(2).map(join).collect();
    assert_eq!(workers.len(), 2);

    let master = Master {
        address: format!("127.0.0.2:{}", ports[1]),
        cookie: String::new(),
    };
    master
        .wait_for_build(&first)
        .ended(SUCCESS, "no news in 3 cases");
    assert!(
        master
            .logs(&master.builds("framelab-build")[0])
            .contains("--progress")
    );
    wait_until("both workers", || {
        master.is_connected("worker-1") && master.is_connected("worker-2")
    });
    for worker in &workers {
        let environment = fs::read(format!("/proc/{}/environ", worker.0.id())).unwrap();
        assert!(!String::from_utf8_lossy(&environment).contains(S3::KEYS[1].1));
    }
    write(
        tree.join("engines/director/lingo/tests/sum.lingo"),
        "put 1 + 3\n",
    );
    let second = push("Change");
    master.wait_for_build(&second).ended(FAILURE, "1 changed");
    assert!(!git(tree, "ls-files").contains("framelab-fleet"));

    let ran = Ran::of(command(tree).args(["fleet", "run", "HEAD~", "--json"]))
        .code(0)
        .json();
    assert_eq!(json!([ran["run"], ran["status"]]), json!([3, "quiet"]));
    let report =
        Ran::of(command(tree).args(["report", "3", "--json", "--lab", "framelab-fleet/lab"]))
            .json();
    assert_eq!(report["cases"][1]["play"]["millis"], 20_000);
    Ran::of(command(tree).args(["fleet", "run", "--branch", "gone"]))
        .code(3)
        .says("git fetch failed");
    assert_eq!(master.builds("framelab").len(), 4);

    drop((workers, fleet));
    for port in ports {
        assert!(
            std::net::TcpStream::connect(format!("127.0.0.2:{port}")).is_err(),
            "{port}"
        );
    }
    Ran::of(command(tree).args(["fleet", "run"]))
        .code(3)
        .says("does not answer");
    Ran::of(command(top).args(["fleet", "join", "--dir", "none"]))
        .code(2)
        .says("holds no worker");
}
