//! A lab that real ScummVM 2.7.0 and 2.9.0 have filled.

use std::path::{Path, PathBuf};
use std::process::Command;

use framelab_detection::name::encode;
use framelab_testkit::{Repo, Scummvm, scummvm, write};
use tempfile::TempDir;

use crate::samples;

pub const TARGET: &str = "D4 (win)";

/// Samples, each with a name for a copy of it. A copy must show its original's frames.
pub const TWINS: [(&str, &str); 3] = [
    ("text-exact-fit", "File I/O a-1-2 (50%)?#"),
    ("17-blend", "<b>bold & \"quoted\"</b>"),
    ("09-actor-list", "日本語のムービー"),
];

/// A game, an engine's repository and the two builds.
pub struct RealLab {
    dir: TempDir,
    pub repo: Repo,
    pub old: PathBuf,
    pub new: PathBuf,
}

impl RealLab {
    /// None, and the test is skipped, without the builds.
    pub fn prepare(twins: &[(&str, &str)]) -> Option<Self> {
        let (old, new) = (scummvm(Scummvm::V2_7)?, scummvm(Scummvm::V2_9)?);
        let dir = TempDir::new().unwrap();
        let game = dir.path().join("game");
        write(game.join("D4-win"), "");
        for (sample, twin) in twins {
            let movie = samples::movie(sample);
            write(game.join(sample), &movie);
            write(game.join(encode(twin)), &movie);
        }
        let targets = format!(
            "[[target]]\nname = {TARGET:?}\ndriver = 'scummvm'\npath = 'game'\ncases = ['*']\nexclude = ['D4-win']\ntimeout = '120s'\n"
        );
        write(dir.path().join("framelab.toml"), targets);
        Some(Self {
            dir,
            repo: Repo::init(),
            old,
            new,
        })
    }

    pub fn lab(&self) -> PathBuf {
        self.dir.path().join("lab")
    }

    /// Runs a build as the repository's current commit, and gives the exit code.
    pub fn run(&self, engine: &Path) -> i32 {
        let output = Command::new(env!("CARGO_BIN_EXE_framelab"))
            .args(["run", "--confirm", "0", "--lab", "lab", "--engine"])
            .arg(engine.join("scummvm"))
            .args(["--repo-url", "https://git.invalid/scummvm", "--repo"])
            .arg(self.repo.path())
            .current_dir(self.dir.path())
            .env("FRAMELAB_CACHE", self.dir.path().join("cache"))
            .output()
            .unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        output.status.code().unwrap()
    }

    /// A copy of the lab, to be reviewed without touching this one.
    pub fn copy_lab(&self) -> TempDir {
        let copy = TempDir::new().unwrap();
        let mut cp = Command::new("cp");
        assert!(
            cp.arg("-R")
                .arg(self.lab().join("."))
                .arg(copy.path())
                .status()
                .unwrap()
                .success()
        );
        copy
    }
}
