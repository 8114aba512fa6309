//! A lab with one target, and `game.c` as its engine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use framelab_testkit::{skip, write, write_script};
use serde_json::Value;
use tempfile::TempDir;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Build {
    Sdl2,
    Sdl3,
    Sanitized,
}

pub fn engines() -> PathBuf {
    std::env::var_os("FRAMELAB_ENGINES")
        .unwrap_or_default()
        .into()
}

/// Whether a file that a test needs is there.
pub fn has(file: impl AsRef<Path>) -> bool {
    let file = file.as_ref();
    if !file.exists() {
        skip(&file.display().to_string());
    }
    file.exists()
}

fn compile(build: Build) -> Option<PathBuf> {
    static COMPILED: LazyLock<Mutex<HashMap<Build, PathBuf>>> = LazyLock::new(Mutex::default);
    let sdl3 = engines().join("sdl3").display().to_string();
    let (header, flags) = match build {
        Build::Sdl2 => ("/usr/include/SDL2/SDL.h".into(), vec!["-lSDL2".into()]),
        Build::Sanitized => (
            "/usr/include/SDL2/SDL.h".into(),
            vec!["-lSDL2".into(), "-fsanitize=address".into()],
        ),
        Build::Sdl3 => (
            format!("{sdl3}/include/SDL3/SDL.h"),
            vec![
                "-DSDL3".into(),
                format!("-I{sdl3}/include"),
                format!("{sdl3}/lib/libSDL3.so"),
                format!("-Wl,-rpath,{sdl3}/lib"),
            ],
        ),
    };
    has(header).then_some(())?;
    let make = || {
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("game-{build:?}"));
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/playthroughs/game.c");
        let mut cc = Command::new("cc");
        cc.args([source, "-w", "-g", "-o"])
            .arg(&program)
            .args(flags)
            .args(["-lm", "-pthread"]);
        assert!(cc.status().unwrap().success());
        program
    };
    Some(
        COMPILED
            .lock()
            .unwrap()
            .entry(build)
            .or_insert_with(make)
            .clone(),
    )
}

#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub fn cases(&self) -> Vec<Value> {
        let report: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"));
        report["cases"].as_array().unwrap().clone()
    }

    /// Asserts the exit code and the first case's verdict, and gives that case.
    #[track_caller]
    pub fn is(&self, code: i32, verdict: &str) -> Value {
        let case = self.cases().remove(0);
        assert_eq!(
            (self.code, case["verdict"].as_str().unwrap()),
            (code, verdict),
            "{case:#}\n{}",
            self.stderr
        );
        case
    }
}

pub fn explanations(case: &Value) -> Vec<&str> {
    let all = case["explanations"].as_array().unwrap().iter();
    all.map(|it| it["text"].as_str().unwrap()).collect()
}

/// The track and the moment of a case's first difference.
pub fn first(case: &Value) -> (&str, u64) {
    let first = &case["play"]["first_difference"];
    (
        first["track"].as_str().unwrap(),
        first["millis"].as_u64().unwrap(),
    )
}

pub struct Fixture(TempDir);

impl Fixture {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Three seconds of the game, behind a launcher.
    pub fn of(build: Build) -> Option<Self> {
        let (program, fixture) = (compile(build)?, Self::empty());
        write(fixture.path("game/data"), "game");
        let launcher = format!(r#"exec '{}' "$(cat "${{0%/*}}/words")""#, program.display());
        write_script(fixture.path("engine/play"), &launcher);
        fixture.input("").settings("");
        Some(fixture)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn targets(&self, text: &str) -> &Self {
        write(
            self.path("framelab.toml"),
            format!("[[target]]\nname = 'game'\n{text}\n"),
        );
        self
    }

    pub fn settings(&self, text: &str) -> &Self {
        let play = if text.contains("play =") {
            ""
        } else {
            "play = { duration = '3s', input = '{case}.input' }"
        };
        self.targets(&format!("driver = 'command'\npath = 'game'\ncases = ['walk']\ncommand = ['{{engine}}']\n{play}\n{text}"))
    }

    pub fn input(&self, script: &str) -> &Self {
        write(self.path("walk.input"), script);
        self
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_framelab"));
        command
            .args(args)
            .current_dir(self.0.path())
            .env("FRAMELAB_CACHE", self.path("cache"));
        command
            .env_remove("FRAMELAB_LAB")
            .env_remove("FRAMELAB_SERVER");
        command
    }

    pub fn framelab(&self, args: &[&str]) -> Ended {
        let output = self.command(args).output().unwrap();
        Ended {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Makes the engine a build that is started with these words.
    pub fn build(&self, words: &str) -> &Self {
        write(self.path("engine/words"), words);
        self
    }

    pub fn play(&self, words: &str) -> Ended {
        self.build(words)
            .framelab(&["run", "--engine", "engine", "--exe", "play", "--json"])
    }

    pub fn run_on(&self, engine: &Path) -> Ended {
        self.framelab(&["run", "--engine", engine.to_str().unwrap(), "--json"])
    }

    pub fn log(&self) -> String {
        self.framelab(&["log", "latest", "*"]).stdout
    }
}
