//! A lab, a game and a scripted engine that plays whatever scene a test sets.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use framelab_testkit::{Repo, flat_png, write, write_script};
use serde_json::Value;
use tempfile::TempDir;

/// What the engine does when it is started on a case.
#[derive(Clone, Default)]
pub struct Scene {
    frames: Vec<Vec<u8>>,
    log: String,
    end: String,
}

/// A scene of flat grey frames.
pub fn greys(levels: &[u8]) -> Scene {
    pictures(
        levels
            .iter()
            .map(|&level| flat_png(8, 8, [level; 3]))
            .collect(),
    )
}

pub fn pictures(frames: Vec<Vec<u8>>) -> Scene {
    Scene {
        frames,
        ..Scene::default()
    }
}

impl Scene {
    pub fn printing(mut self, line: &str) -> Self {
        self.log += &format!("{line}\n");
        self
    }

    /// Shell commands to end with.
    pub fn then(mut self, end: &str) -> Self {
        self.end = end.to_owned();
        self
    }

    pub fn crashing(self) -> Self {
        self.then("kill -SEGV $$")
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    pub fn case(&self, name: &str) -> Value {
        let report = self.json();
        let found = report["cases"]
            .as_array()
            .unwrap()
            .iter()
            .find(|case| case["case"] == name);
        found
            .unwrap_or_else(|| panic!("no case {name}: {self:#?}"))
            .clone()
    }

    /// Asserts the exit code and the verdict of the case `intro`, and gives that case.
    #[track_caller]
    pub fn is(&self, code: i32, verdict: &str) -> Value {
        let case = self.case("intro");
        assert_eq!(
            (self.code, case["verdict"].as_str().unwrap()),
            (code, verdict),
            "{case:#}\n{}",
            self.stderr
        );
        case
    }
}

/// Each frame change of a case as `frame kind pixels`.
pub fn frame_changes(case: &Value) -> Vec<String> {
    let changes = case["frame_changes"].as_array().unwrap().iter();
    changes
        .map(|it| {
            format!(
                "{} {} {}",
                it["frame"].as_str().unwrap(),
                it["kind"].as_str().unwrap(),
                it["pixels"]
            )
        })
        .collect()
}

pub struct Fixture(TempDir);

impl Fixture {
    /// One target with the one case `intro`.
    pub fn new() -> Self {
        let fixture = Self(TempDir::new().unwrap());
        write(fixture.path("game/data"), "game");
        // Each start takes the next of a case's scenes, and stays at the last.
        let script = format!(
            r#"cd '{}'/"$1" || exit 9
echo >>starts
n=$(wc -l <starts)
[ -d "$n" ] || n=$(cat last)
for frame in "$n"/*.png; do [ -f "$frame" ] && cp "$frame" "$2"; done
cat "$n/log"
. "./$n/end""#,
            fixture.path("stage").display()
        );
        write_script(fixture.path("engine/play"), &script);
        fixture.target(&["intro"], "");
        fixture
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn target(&self, cases: &[&str], settings: &str) {
        let toml = format!(
            "[[target]]\nname = 'game'\ndriver = 'command'\npath = 'game'\ncases = {cases:?}\n\
             command = ['{{engine}}', '{{case}}', '{{out}}']\nframes = '*.png'\n{settings}\n"
        );
        write(self.path("framelab.toml"), toml);
    }

    /// Sets what a case does at its next starts.
    pub fn stage(&self, case: &str, scenes: &[Scene]) {
        let dir = self.path("stage").join(case);
        let _ = fs::remove_dir_all(&dir);
        write(dir.join("last"), scenes.len().to_string());
        for (scene, start) in scenes.iter().zip(1..) {
            let dir = dir.join(format!("{start}"));
            write(dir.join("log"), &scene.log);
            write(dir.join("end"), &scene.end);
            for (frame, number) in scene.frames.iter().zip(1..) {
                write(dir.join(format!("{number}.png")), frame);
            }
        }
    }

    /// Makes the engine another build, or an earlier one again.
    pub fn build(&self, name: &str) -> &Self {
        write(self.path("engine/version"), name);
        self
    }

    /// How often a case has been started since it was staged.
    pub fn starts(&self, case: &str) -> usize {
        fs::read(self.path("stage").join(case).join("starts")).map_or(0, |starts| starts.len())
    }

    pub fn framelab(&self, args: &[&str]) -> Ended {
        let output = Command::new(env!("CARGO_BIN_EXE_framelab"))
            .args(args)
            .current_dir(self.0.path())
            .env("FRAMELAB_CACHE", self.path("cache"))
            .env_remove("FRAMELAB_LAB")
            .env_remove("FRAMELAB_SERVER")
            .output()
            .unwrap();
        Ended {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn run(&self, args: &[&str]) -> Ended {
        self.framelab(
            &[
                &["run", "--engine", "engine", "--exe", "play", "--json"],
                args,
            ]
            .concat(),
        )
    }

    /// A run in which `intro` plays a scene.
    pub fn play(&self, scene: Scene) -> Ended {
        self.play_with(scene, &[])
    }

    pub fn play_with(&self, scene: Scene, args: &[&str]) -> Ended {
        self.stage("intro", &[scene]);
        self.run(args)
    }

    /// A run of whatever a repository has checked out.
    pub fn play_in(&self, repo: &Repo, scene: Scene) -> Ended {
        self.play_with(scene, &["--repo", repo.path().to_str().unwrap()])
    }

    pub fn report(&self, run: &str) -> Ended {
        self.framelab(&["report", run, "--json"])
    }

    pub fn stored_pictures(&self) -> usize {
        count_files(&self.path(".framelab/pictures"))
    }
}

pub fn count_files(dir: &Path) -> usize {
    walkdir::WalkDir::new(dir)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .count()
}
