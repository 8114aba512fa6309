//! A game, a scripted engine that draws one flat grey, and a lab.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_model::{CaseReport, RunId};
use framelab_testkit::{S3, flat_png, write, write_script};
use tempfile::TempDir;

pub const FRAMELAB: &str = env!("CARGO_BIN_EXE_framelab");
pub const CASES: usize = 6;

pub struct Rig {
    dir: TempDir,
    pub lab: PathBuf,
    pub s3: Option<S3>,
}

impl Rig {
    pub fn new() -> Self {
        let dir = TempDir::new().unwrap();
        write(dir.path().join("game/data"), "game");
        let cases: Vec<_> = (0..CASES).map(|case| format!("case-{case}")).collect();
        let target = format!(
            "[[target]]\nname = 'game'\ndriver = 'command'\npath = 'game'\ncases = {cases:?}\n\
             command = ['{{engine}}', '{{case}}', '{{out}}']\nframes = '*.png'\n"
        );
        write(dir.path().join("framelab.toml"), target);
        let lab = dir.path().join("lab");
        Self { dir, lab, s3: None }
    }

    /// With a lab whose blobs are in a bucket.
    pub fn in_bucket() -> Option<Self> {
        let rig = Self {
            s3: Some(S3::start()?),
            ..Self::new()
        };
        Lab::create(&rig.lab).unwrap();
        assert_finished(&rig.move_to("s3://lab").output().unwrap());
        Some(rig)
    }

    pub fn move_to(&self, store: &str) -> Command {
        let endpoint = format!("http://{}", self.s3.as_ref().unwrap().address());
        self.command(&["store", "move", store, "--endpoint", &endpoint])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(FRAMELAB);
        command
            .args(args)
            .current_dir(&self.dir)
            .env("FRAMELAB_LAB", &self.lab)
            .env("FRAMELAB_CACHE", self.path("cache"))
            // A killed runner cannot remove its scratch folder.
            .env("TMPDIR", self.dir.path())
            .env_remove("FRAMELAB_SERVER")
            .envs(S3::KEYS)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// The folder of the build with this number.
    pub fn build(&self, build: u8) -> PathBuf {
        let folder = self.path(&format!("build-{build}"));
        if !folder.exists() {
            write(folder.join("1.png"), frame(build));
            let script = format!(
                "echo >>'{}'\necho \"$1 on build {build}\"\ncp \"${{0%/*}}/1.png\" \"$2\"",
                self.path("starts").display(),
            );
            write_script(folder.join("play"), &script);
        }
        folder
    }

    /// A run of the build with this number, which is its label too.
    pub fn run(&self, build: u8) -> Command {
        let mut command = self.command(&["run", "--exe=play", "--jobs=2", "--confirm=0"]);
        command.arg(format!("--label=build-{build}"));
        command.arg("--engine").arg(self.build(build));
        command
    }

    /// How often an engine has been started.
    pub fn starts(&self) -> usize {
        fs::read(self.path("starts")).map_or(0, |starts| starts.len())
    }

    /// A build's run and its cases, if it has been planned. The lab is not left open.
    pub fn run_of(&self, build: u8) -> Option<(RunId, Vec<CaseReport>)> {
        let lab = Lab::open(&self.lab).ok()?;
        let run = lab.find_run(&format!("build-{build}")).ok()?;
        Some((run, lab.report(run).unwrap().cases))
    }

    /// The command that takes a build's run to its end, however far it has come.
    pub fn carry_on(&self, build: u8) -> Command {
        match self.run_of(build) {
            Some((run, _)) => self.command(&["run", "--jobs=2", "--resume", &run.to_string()]),
            None => self.run(build),
        }
    }

    /// Asserts that each case of a build's run is on record with what that build draws.
    #[track_caller]
    pub fn assert_whole(&self, build: u8) {
        let drawn = Picture::decode(&frame(build)).unwrap().digest();
        let (_, cases) = self.run_of(build).expect("no run");
        let pictures: Vec<_> = cases.iter().map(|case| case.picture).collect();
        assert_eq!(pictures, [Some(drawn); CASES], "{cases:#?}");
    }
}

/// No two builds' frames are within the threshold of each other.
fn frame(build: u8) -> Vec<u8> {
    flat_png(8, 8, [build % 16 * 16, build / 16 * 16, 0])
}

pub fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Asserts that a command came to its end, with news or without.
#[track_caller]
pub fn assert_finished(output: &Output) {
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
}

#[track_caller]
pub fn assert_sound(lab: &Path) {
    let mut fsck = Command::new(FRAMELAB);
    let output = fsck
        .args(["fsck", "--lab"])
        .arg(lab)
        .envs(S3::KEYS)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}
