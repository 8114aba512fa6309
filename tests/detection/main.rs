//! `framelab detect`, `framelab name` and the catalogue's pages, against real ScummVM and Chromium.

mod adding;
#[path = "../support/browser.rs"]
mod browser;
mod catalogue;
mod engine;
#[path = "../../detection/tests/detection/made_up.rs"]
mod made_up;
mod packed;
mod pages;
mod reports;
#[path = "../support/server.rs"]
mod server;
mod small_commands;
mod sources;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

const SMALL_TABLE: &str = include_str!("../../detection/tests/detection/small_table.h");

/// A folder to work in, whose lab is the default one.
struct Fixture(TempDir);

impl Fixture {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, inside: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(inside)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
        command
            .current_dir(&self.0)
            .env_remove("FRAMELAB_LAB")
            .env("USER", "tester")
            .args(args);
        command
    }

    /// Standard output and standard error, of a command that must end with this code.
    #[track_caller]
    fn run(&self, code: i32, args: &[&str]) -> (String, String) {
        let output = self.command(args).assert().code(code).get_output().clone();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (text(output.stdout), text(output.stderr))
    }

    /// The JSON of a `detect` subcommand that must succeed.
    #[track_caller]
    fn detect(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(0, &[&["detect"], args, &["--json"]].concat()).0).unwrap()
    }

    fn game(&self, folder: &str, files: &[(&str, Vec<u8>)]) -> PathBuf {
        made_up::game(self.path(folder), files)
    }

    /// Writes the made-up table as `table.h`.
    fn table(&self) -> PathBuf {
        framelab_testkit::write(self.path("table.h"), SMALL_TABLE)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The codes of a proposal's warnings.
fn warnings(added: &Value) -> Vec<&str> {
    let warnings = added["warnings"].as_array().unwrap();
    warnings.iter().map(|it| text(&it["code"])).collect()
}
