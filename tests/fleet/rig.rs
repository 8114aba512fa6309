//! A server, a scripted engine and its games, with the commands that a fleet runs on them.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use framelab_testkit::{flat_png, write, write_script};
use serde_json::Value;
use tempfile::TempDir;

use crate::proxy::Proxy;
use crate::server::{Server, token};

pub const FRAMELAB: &str = env!("CARGO_BIN_EXE_framelab");
pub const CASES: [&str; 4] = ["a", "b", "c", "d"];
/// How long a condition may take to come true on a loaded machine.
const WAIT_TIMEOUT: Duration = Duration::from_secs(600);

#[track_caller]
pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        let asked = Instant::now();
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < WAIT_TIMEOUT, "waited in vain for {what}");
        // Buildbot's answers are slow, and eager asking would slow down what is waited for.
        let pause = asked.elapsed() * 15;
        std::thread::sleep(pause.clamp(Duration::from_millis(100), Duration::from_secs(1)));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// What a command printed, and how it ended.
pub struct Ran(Output);

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        Self(command.output().unwrap())
    }

    #[track_caller]
    pub fn code(self, code: i32) -> Self {
        assert_eq!(self.0.status.code(), Some(code), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "no {text:?} in:\n{}", self.all());
        self
    }

    pub fn out(&self) -> String {
        String::from_utf8_lossy(&self.0.stdout).trim().to_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out()).unwrap_or_else(|_| panic!("{}", self.all()))
    }

    fn all(&self) -> String {
        format!(
            "{}\n{}",
            self.out(),
            String::from_utf8_lossy(&self.0.stderr)
        )
    }
}

/// `framelab` in a folder, with a cache there, and with none of the user's own settings.
pub fn framelab(dir: &Path) -> Command {
    let mut command = Command::new(FRAMELAB);
    command.current_dir(dir);
    isolate(&mut command, dir);
    command
}

pub fn isolate(command: &mut Command, dir: &Path) {
    for name in [
        "LAB",
        "SERVER",
        "TOKEN",
        "GAMES",
        "DISCORD_WEBHOOK",
        "GITHUB_TOKEN",
    ] {
        command.env_remove(format!("FRAMELAB_{name}"));
    }
    for name in [
        "ACCESS_KEY_ID",
        "SECRET_ACCESS_KEY",
        "ENDPOINT_URL",
        "REGION",
    ] {
        command.env_remove(format!("AWS_{name}"));
    }
    command.env("FRAMELAB_CACHE", dir.join("cache"));
}

/// Each case of a report as `case verdict`.
pub fn verdicts(report: &Value) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |case: &Value| format!("{} {}", word(&case["case"]), word(&case["verdict"]));
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

/// A target of the scripted engine. `more` is further lines of TOML.
pub fn target(name: &str, cases: &[&str], more: &str) -> String {
    format!(
        "[[target]]\nname = {name:?}\npath = \"games/{name}\"\ncases = {cases:?}\n\
         driver = \"command\"\ncommand = [\"{{engine}}\", \"{{case}}\", \"{{out}}\"]\n\
         frames = \"*.png\"\n{more}\n"
    )
}

/// Commands reach the server through the proxy.
pub struct Rig {
    pub proxy: Proxy,
    pub server: Server,
    pub ci: String,
    pub worker: String,
    pub builder: String,
    dir: TempDir,
}

impl Rig {
    pub fn start() -> Self {
        Self::serving(|_| Vec::new())
    }

    /// `flags` gives more arguments for `serve`, and may write files for them in the rig's folder.
    pub fn serving(flags: impl FnOnce(&Path) -> Vec<String>) -> Self {
        let dir = TempDir::new().unwrap();
        let lab = dir.path().join("lab");
        let [ci, worker, builder] = ["ci", "worker", "builder"].map(|role| token(&lab, role, role));
        let flags = flags(dir.path());
        let server = Server::start_with(&lab, &Vec::from_iter(flags.iter().map(String::as_str)));
        let proxy = Proxy::to(&server.address);
        let rig = Self {
            proxy,
            server,
            ci,
            worker,
            builder,
            dir,
        };
        // It draws the build's picture for the case, or else the plain one; its log shows what it
        // found in the game's folder and in its environment.
        write_script(
            rig.path("build/scummvm"),
            r#"here=$(dirname "$0")
cat data.txt; env | grep FRAMELAB_TOKEN
[ -e "$here/crash-$1" ] && kill -ABRT $$
cp "$here/$1.png" "$2/1.png" 2>/dev/null || cp "$here/plain.png" "$2/1.png""#,
        );
        rig.draw("plain", 0);
        write(rig.path("games/demo/data.txt"), "the demo's data\n");
        rig.set_targets(&target("demo", &CASES, ""));
        rig
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.dir.path().join(path)
    }

    pub fn set_targets(&self, toml: &str) {
        write(self.path("framelab.toml"), toml);
    }

    /// Makes the next build draw a case in another shade.
    pub fn draw(&self, case: &str, shade: u8) {
        write(
            self.path(&format!("build/{case}.png")),
            flat_png(8, 8, [shade, 0, 0]),
        );
    }

    /// A command with a token; `line` is split at its blanks.
    pub fn command(&self, token: &str, line: &str) -> Command {
        let mut command = framelab(self.dir.path());
        command
            .args(line.split(' '))
            .args(["--server", &self.proxy.url()]);
        command.env("FRAMELAB_TOKEN", token);
        command
    }

    pub fn as_ci(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(&self.ci, line))
    }

    /// `framelab work` on a machine with a cache of its own.
    pub fn work(&self, line: &str) -> Ran {
        let line = format!("work --name one --cache worker-cache --run {line}");
        Ran::of(&mut self.command(&self.worker, &line))
    }

    pub fn push_build(&self) -> String {
        Ran::of(&mut self.command(&self.builder, "build push --engine build"))
            .code(0)
            .out()
    }

    /// Pushes the targets and the build, plans a run, and gives its number.
    pub fn plan(&self, flags: &str) -> String {
        self.as_ci("targets push").code(0);
        let line = format!("plan --build {} {flags}", self.push_build());
        self.as_ci(line.trim_end()).code(0).out()
    }

    /// Plans a run and works all of it.
    pub fn run(&self, flags: &str) -> String {
        let run = self.plan(flags);
        self.work(&run).code(0);
        run
    }

    pub fn report(&self, run: &str) -> Value {
        let path = format!("/api/v1/runs/{run}/report");
        self.server
            .call("GET", &path, &self.ci, &Value::Null)
            .expect(200)
            .json()
    }

    /// Does something while the lab's server is stopped.
    pub fn without_server<T>(&mut self, work: impl FnOnce(&Self) -> T) -> T {
        self.server.kill();
        let answer = work(self);
        self.server = Server::start(&self.path("lab"));
        self.proxy.retarget(&self.server.address);
        answer
    }

    /// A command on the server's own machine.
    pub fn in_lab(&self, line: &str) -> Ran {
        Ran::of(
            framelab(self.dir.path())
                .args(line.split(' '))
                .args(["--lab", "lab"])
                .envs(framelab_testkit::S3::KEYS),
        )
    }
}
