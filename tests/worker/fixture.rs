//! A user's folder with a game, an engine, a target file and a lab.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use framelab_history::Lab;
use framelab_model::{CaseReport, Output, RunReport};
use framelab_testkit::{flat_png, skip, write, write_script};
use tempfile::TempDir;

/// Scripts find `$FIXTURE`, where they may leave notes, and `$RED` and `$BLUE`, which are pictures.
pub struct Fixture {
    folder: TempDir,
    pub engine: PathBuf,
    pub isolation: &'static str,
}

/// Runs a test once for each way of isolating cases.
pub fn each_isolation(test: impl Fn(Fixture)) {
    let allowed = Command::new("unshare").args(["-rm", "true"]).status();
    for isolation in ["overlay", "copy"] {
        if isolation == "overlay" && !allowed.as_ref().is_ok_and(|status| status.success()) {
            skip("user namespaces");
            continue;
        }
        println!("with --isolation {isolation}");
        test(Fixture {
            isolation,
            ..Fixture::new()
        });
    }
}

pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl Fixture {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let fixture = Self {
            engine: folder.path().join("bin/engine"),
            folder,
            isolation: "auto",
        };
        fixture.write("game/data", "original\n");
        fixture.write("red.png", flat_png(8, 8, [200, 0, 0]));
        fixture.write("blue.png", flat_png(8, 8, [0, 0, 200]));
        fixture.write("alive", "");
        fs::create_dir(fixture.path("tmp")).unwrap();
        fixture
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
        write(self.path(name), bytes)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes the engine. It and all its children share a lock, by which [`Fixture::is_quiet`] knows them.
    pub fn script(&self, body: &str) -> &Self {
        let fixture = self.folder.path().display();
        let start = format!(
            "FIXTURE='{fixture}' RED='{fixture}/red.png' BLUE='{fixture}/blue.png'\nexec 9<\"$FIXTURE/alive\"; flock -s 9"
        );
        write_script(&self.engine, &format!("{start}\n{body}"));
        self
    }

    /// Compiles C, with paths from the fixture.
    pub fn compile(&self, source: &str, output: &str, flags: &[&str]) -> PathBuf {
        self.write("source.c", source);
        fs::create_dir_all(self.path(output).parent().unwrap()).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["source.c", "-o", output]).args(flags);
        assert!(
            compiler
                .current_dir(self.path(""))
                .status()
                .unwrap()
                .success()
        );
        self.path(output)
    }

    /// What `doctor` says in one of its checks, and whether that passed.
    pub fn doctor(&self, mut framelab: Command, check: &str) -> (bool, String) {
        framelab
            .args(["doctor", "--json", "--engine"])
            .arg(&self.engine);
        let output = framelab.output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let mut checks = report["checks"].as_array().unwrap().iter();
        let found = checks.find(|it| it["name"] == check).unwrap();
        (
            found["ok"] == true,
            found["finding"].as_str().unwrap().into(),
        )
    }

    /// Writes a target file with one target, named `t`.
    pub fn target(&self, settings: &str) -> &Self {
        self.write(
            "framelab.toml",
            format!("[[target]]\nname = 't'\n{settings}\n"),
        );
        self
    }

    /// A `command` target whose engine gets the case as `$1` and the output folder as `$2`.
    pub fn cases(&self, cases: &[&str], settings: &str) -> &Self {
        let command =
            "driver = 'command'\npath = 'game'\ncommand = ['{engine}', '{case}', '{out}']";
        self.target(&format!("{command}\ncases = {cases:?}\n{settings}"))
    }

    pub fn framelab(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command
            .env("FRAMELAB_LAB", self.path("lab"))
            .env("TMPDIR", self.path("tmp"));
        command
            .env("FRAMELAB_ISOLATION", self.isolation)
            .env("FRAMELAB_CACHE", self.path("lab/cache"));
        command
    }

    pub fn run_command(&self) -> Command {
        let mut command = self.framelab();
        command
            .args(["run", "--json", "--engine"])
            .arg(&self.engine);
        command
    }

    /// Runs every case once, and checks that nothing is left behind.
    pub fn run(&self) -> Ran {
        self.run_with(&["--confirm=0"])
    }

    pub fn run_with(&self, args: &[&str]) -> Ran {
        self.finish(self.run_command().args(args))
    }

    pub fn finish(&self, command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let report = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|error| panic!("{error}: {stderr}"));
        assert!(self.is_quiet(), "an engine is still running");
        assert_eq!(
            fs::read_dir(self.path("tmp")).unwrap().count(),
            0,
            "scratch files are left"
        );
        Ran {
            code: output.status.code().unwrap(),
            report,
            lab: Lab::open(self.path("lab")).unwrap(),
        }
    }

    /// Whether no scripted engine, and no child of one, is running.
    pub fn is_quiet(&self) -> bool {
        let mut probe = Command::new("flock");
        probe.arg("--nonblock").arg(self.path("alive")).arg("true");
        probe.status().unwrap().success()
    }
}

/// A finished run.
pub struct Ran {
    pub code: i32,
    pub report: RunReport,
    lab: Lab,
}

impl Ran {
    pub fn case(&self, name: &str) -> &CaseReport {
        self.report
            .cases
            .iter()
            .find(|case| case.case == name)
            .unwrap()
    }

    pub fn outputs(&self, name: &str) -> Vec<Output> {
        let attempts = self
            .lab
            .attempts(self.report.summary.run, &self.case(name).key());
        attempts
            .unwrap()
            .into_iter()
            .map(|attempt| Output::clone(&attempt.output))
            .collect()
    }

    /// The first attempt's.
    pub fn output(&self, name: &str) -> Output {
        self.outputs(name).remove(0)
    }

    pub fn frame_names(&self, name: &str) -> Vec<String> {
        self.output(name)
            .frames
            .into_iter()
            .map(|frame| frame.name)
            .collect()
    }

    pub fn log(&self, name: &str) -> String {
        self.lab
            .blobs()
            .text(self.output(name).log.unwrap())
            .unwrap()
    }

    /// Kept only where there is news.
    pub fn raw_log(&self, name: &str) -> Option<String> {
        let attempts = self
            .lab
            .attempts(self.report.summary.run, &self.case(name).key());
        Some(
            self.lab
                .blobs()
                .text(attempts.unwrap()[0].raw_log?)
                .unwrap(),
        )
    }
}
