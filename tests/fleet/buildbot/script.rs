//! `ci/fleet`

use std::path::Path;
use std::process::Command;

use framelab_testkit::{flat_png, write, write_script};

use super::host::{free_port, venv};
use super::master::{Master, SUCCESS};
use crate::rig::{FRAMELAB, Ran, isolate, target, wait_for};

struct Script<'a>(&'a Path);

impl Script<'_> {
    fn command(&self, verb: &str) -> Command {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/ci/fleet"));
        command.args([verb, "--dir", "fleet"]).current_dir(self.0);
        isolate(&mut command, self.0);
        command
    }
}

impl Drop for Script<'_> {
    fn drop(&mut self) {
        let _ = self.command("down").status();
    }
}

/// It also has a game that only one worker holds, and a master that has builders of its own.
#[test]
fn up_starts_a_fleet_that_runs_a_push_and_down_stops_it() {
    if venv().is_none() {
        return;
    }
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    write_script(dir.join("build/scummvm"), r#"cp frame.png "$2/1.png""#);
    for game in ["open", "held"] {
        write(
            dir.join(format!("games/{game}/frame.png")),
            flat_png(4, 4, [game.as_bytes()[0]; 3]),
        );
    }
    let targets = target("open", &["a"], "") + &target("held", &["b", "c"], "data = \"worker\"");
    write(dir.join("framelab.toml"), targets);
    write(
        dir.join("fleet/master/master.cfg"),
        include_str!("files/master.cfg"),
    );

    let script = Script(dir);
    let ports = [(); 3].map(|()| free_port().to_string());
    let mut up = script.command("up");
    up.args([
        "--framelab",
        FRAMELAB,
        "--engine",
        "build",
        "--targets",
        "framelab.toml",
    ]);
    Ran::of(up.arg("--ports").args(&ports))
        .code(0)
        .says(&ports[1]);
    Ran::of(&mut up).code(1).says("up already");
    Ran::of(&mut script.command("push")).code(0);

    let master = Master {
        address: format!("127.0.0.1:{}", ports[1]),
        cookie: String::new(),
    };
    let build = wait_for("a build", || {
        master
            .builds("framelab")
            .pop()
            .filter(|it| it.result().is_some())
    });
    build.ended(SUCCESS, "no news in 3 cases");
    let builders = master.list("builders");
    assert!(builders.iter().any(|builder| builder["name"] == "older"));
    let steps = master.list(&format!(
        "builds/{}/steps",
        master.builds("framelab-build")[0].id()
    ));
    assert_eq!(steps[1]["name"], "own-compile");

    // The lab now knows who has the held game, so no shard is sent in vain.
    Ran::of(&mut script.command("push")).code(0);
    let second = || {
        master
            .builds("framelab")
            .into_iter()
            .nth(1)
            .filter(|it| it.result().is_some())
    };
    let build = wait_for("another build", second).ended(SUCCESS, "no news in 3 cases");
    let shards = master.shard_builds(&build.run());
    assert!(
        shards
            .iter()
            .all(|it| it.result() == Some(SUCCESS) && !it.property("framelab_shard").is_null())
    );

    Ran::of(&mut script.command("down")).code(0);
    for port in ports {
        assert!(
            std::net::TcpStream::connect(format!("127.0.0.1:{port}")).is_err(),
            "{port}"
        );
    }
}
