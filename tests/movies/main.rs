//! Movies written as text: the compiler's command, the samples, and the demo.

mod build;
mod demo;
mod samples;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A path in the repository.
fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// An empty folder to run `framelab` in, with its own lab and cache.
struct Fixture(TempDir);

impl Fixture {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn framelab(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
        command
            .args(args)
            .current_dir(self.0.path())
            .env("FRAMELAB_LAB", self.path("lab"))
            .env("FRAMELAB_CACHE", self.path("cache"));
        command
    }
}

/// Standard output, of a command that must succeed.
fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The cases of a complete run, from `--json`.
fn cases(output: &Output) -> Vec<Value> {
    let report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(report["complete"], true, "{output:?}");
    report["cases"].as_array().unwrap().clone()
}
