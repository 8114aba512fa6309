//! Runs the commands of `docs/tutorial.md`, and looks for the lines that it shows under them.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use framelab_testkit::{Scummvm, scummvm};

use crate::repository;
use crate::server::Server;

/// Each command, with the lines that the page shows of its output.
fn steps(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut steps: Vec<(&str, Vec<&str>)> = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        let block = block.strip_prefix("console\n");
        for line in block.expect("only console blocks are run").lines() {
            match line.strip_prefix("$ ") {
                Some(command) => steps.push((command, Vec::new())),
                None if line == "..." => {}
                None => steps.last_mut().unwrap().1.push(line),
            }
        }
    }
    steps
}

/// What a shell keeps from one command to the next.
struct Shell {
    home: PathBuf,
    folder: PathBuf,
    status: i32,
}

impl Shell {
    fn run(&mut self, command: &str) -> String {
        let programs = Path::new(env!("CARGO_BIN_EXE_framelab")).parent().unwrap();
        let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
        let script = format!(
            "(exit {}); {command} 2>&1; status=$?; pwd >&2; exit $status",
            self.status
        );
        let output = Command::new("sh")
            .args(["-c", &script])
            .current_dir(&self.folder)
            .env_clear()
            .env("PATH", path)
            .env("HOME", &self.home)
            .output()
            .unwrap();
        self.folder = String::from_utf8(output.stderr).unwrap().trim_end().into();
        self.status = output.status.code().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
fn the_commands_lead_from_a_first_game_to_a_first_approval() {
    let (Some(old), Some(new)) = (scummvm(Scummvm::V2_7), scummvm(Scummvm::V2_9)) else {
        return;
    };
    let (checkout, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for folder in ["ci", "targets"] {
        symlink(repository().join(folder), checkout.path().join(folder)).unwrap();
    }
    // `ci/get-scummvm` downloads nothing when the build is there.
    let builds = checkout.path().join("tutorial/builds");
    fs::create_dir_all(&builds).unwrap();
    symlink(old, builds.join("2.7.0")).unwrap();
    symlink(new, builds.join("2.9.0")).unwrap();

    let mut shell = Shell {
        home: home.path().to_owned(),
        folder: checkout.path().to_owned(),
        status: 0,
    };
    let page = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let steps = steps(&page);
    for (index, (command, shown)) in steps.iter().enumerate() {
        // It never ends, and its usual port may be taken.
        if *command == "framelab serve" {
            let server = Server::start(&shell.folder.join(".framelab"));
            assert!(server.greeting.contains("/sign-in?token="));
            assert!(server.get("/").expect(200).text().contains("17-blend"));
            continue;
        }
        let printed = shell.run(command);
        let mut lines = printed.lines();
        for line in shown {
            assert!(
                lines.any(|it| it == *line),
                "{command}: no {line:?} in\n{printed}"
            );
        }
        let shows_status = steps.get(index + 1).is_some_and(|it| it.0 == "echo $?");
        assert!(shell.status == 0 || shows_status, "{command}: {printed}");
    }
    assert!(shell.run("framelab report latest").contains("1 approved"));
}
