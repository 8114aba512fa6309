//! The fleet under test, set up as a user would: with `buildbot init` and `targets push`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use framelab_testkit::{Repo, Scummvm, scummvm, write};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::host::{free_port, venv};
use crate::master::{Build, Master, SUCCESS};
use crate::proxy::Proxy;
use crate::rig::{Ran, framelab, isolate, verdicts, wait_until};
use crate::samples;
use crate::server::Server;
use crate::services::Services;

pub const WORKERS: [&str; 2] = ["one", "two"];
/// More than there are workers, so that requests for one commit wait side by side.
pub const SHARDS: usize = 4;
pub const CASES: usize = 6;
/// The game's movies, and the samples that they are. The last two are no cases: a commit changes a
/// case by playing one of them in its place. None has an editable field, whose caret blinks by
/// the clock.
pub const MOVIES: [(&str, &str); 7] = [
    ("MOVIE-1.DIR", "16-item-delimiter"),
    ("MOVIE-2.DIR", "09-actor-list"),
    ("MOVIE-3.DIR", "13-property-lists"),
    ("MOVIE-4.DIR", "17-blend"),
    ("MOVIE-5.DIR", "18-palette-at-draw-time"),
    ("OTHER.DIR", "mouse-up-under-pointer"),
    ("UNSEEN.DIR", "text-exact-fit"),
];
/// `admin:password`
const CREDENTIALS: &str = "YWRtaW46cGFzc3dvcmQ=";

/// A process that a test started, with all that it starts in turn.
pub struct ProcessTree(Child);

impl ProcessTree {
    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.0)
    }

    pub fn members(&self) -> Vec<Pid> {
        let mut members = vec![self.pid()];
        let mut next = 0;
        while let Some(pid) = members.get(next) {
            for task in fs::read_dir(format!("/proc/{}/task", pid.as_raw_pid()))
                .into_iter()
                .flatten()
                .flatten()
            {
                let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
                members.extend(
                    children
                        .split_whitespace()
                        .filter_map(|it| Pid::from_raw(it.parse().ok()?)),
                );
            }
            next += 1;
        }
        members
    }

    pub fn signal(&self, signal: Signal) {
        for pid in self.members() {
            let _ = kill_process(pid, signal);
        }
    }

    pub fn terminate(&mut self) {
        kill_process(self.pid(), Signal::TERM).unwrap();
        wait_until("a process to end", || self.0.try_wait().unwrap().is_some());
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            self.signal(Signal::KILL);
            let _ = self.0.wait();
        }
    }
}

pub struct Fleet {
    /// By a worker's name, or `master`.
    pub processes: HashMap<&'static str, ProcessTree>,
    pub master: Master,
    /// Between Buildbot's workers and their master.
    pub wire: Proxy,
    /// In front of the lab.
    pub proxy: Proxy,
    pub server: Option<Server>,
    pub services: Services,
    pub repo: Repo,
    venv: PathBuf,
    dir: TempDir,
}

impl Fleet {
    pub fn start() -> Option<Self> {
        let (venv, engine) = (venv()?, scummvm(Scummvm::V2_9)?);
        let (web, pb) = (free_port(), free_port());
        let mut fleet = Self {
            processes: HashMap::new(),
            master: Master {
                address: format!("127.0.0.1:{web}"),
                cookie: String::new(),
            },
            wire: Proxy::to(&format!("127.0.0.1:{pb}")),
            proxy: Proxy::to(""),
            server: None,
            services: Services::start(),
            repo: Repo::init(),
            venv,
            dir: TempDir::new().unwrap(),
        };
        let fill = |template: &str| {
            let values = [
                ("LAB", fleet.proxy.url()),
                ("REPO", fleet.repo.path().display().to_string()),
                (
                    "NIGHT",
                    format!("{}:00", (framelab_model::Time::now().0 / 3600 + 12) % 24),
                ),
                ("WEB", fleet.master.address.clone()),
                ("PB", format!("127.0.0.1:{pb}")),
                ("WIRE", fleet.wire.address.clone()),
                ("ENGINE", engine.display().to_string()),
                ("DIR", fleet.dir.path().display().to_string()),
            ];
            let put = |text: String, (name, value): (&str, String)| {
                text.replace(&format!("@{name}@"), &value)
            };
            values.into_iter().fold(template.to_owned(), put)
        };
        write(
            fleet.path("fleet.toml"),
            fill(include_str!("files/fleet.toml")),
        );
        write(
            fleet.path("framelab.toml"),
            include_str!("files/framelab.toml"),
        );
        write(fleet.path("game/D4-win"), "");
        for (name, sample) in MOVIES {
            write(fleet.path("game").join(name), samples::movie(sample));
        }
        write(fleet.path("master/secrets/admin-password"), "password");
        for (path, text) in [
            ("build.sh", &*fill(include_str!("files/build.sh"))),
            (
                "engines/director/launcher.sh",
                include_str!("files/launcher.sh"),
            ),
            ("engines/director/faults.sed", ""),
            ("engines/director/lingo/tests/lingotests", ""),
            ("engines/director/lingo/tests/sum.lingo", "put 1 + 2\n"),
        ] {
            write(fleet.repo.path().join(path), text);
        }
        fleet.repo.commit("Begin");

        fleet.init();
        Ran::of(fleet.tool("buildbot").args(["upgrade-master", "master"])).code(0);
        fleet.start_dashboard();
        let push = [
            "targets",
            "push",
            "--token-file",
            "master/secrets/ci-token",
            "--server",
        ];
        Ran::of(framelab(fleet.dir.path()).args(push).arg(fleet.proxy.url())).code(0);
        fleet.start_master();
        for worker in WORKERS {
            fleet.start_worker(worker);
        }
        fleet.wait_for_workers();
        Some(fleet)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.dir.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn secret(&self, name: &str) -> String {
        self.read(&format!("master/secrets/{name}"))
            .trim()
            .to_owned()
    }

    pub fn init(&self) {
        Ran::of(framelab(self.dir.path()).args(["buildbot", "init", ".", "--lab", "lab"])).code(0);
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.venv.join("bin").join(name));
        command.current_dir(self.dir.path()).stdin(Stdio::null());
        isolate(&mut command, self.dir.path());
        // What a killed worker leaves behind goes with the rest.
        fs::create_dir_all(self.path("tmp")).unwrap();
        command.env("TMPDIR", self.path("tmp"));
        command
    }

    fn spawn(&mut self, name: &'static str, tool: &str, folder: &Path) {
        // A process that was killed leaves this, and its id may be another's by now.
        let _ = fs::remove_file(folder.join("twistd.pid"));
        let mut command = self.tool(tool);
        command
            .args(["start", "--nodaemon"])
            .arg(folder)
            .stdout(Stdio::null());
        self.processes
            .insert(name, ProcessTree(command.spawn().unwrap()));
    }

    pub fn start_dashboard(&mut self) {
        let mut flags = self.services.flags(self.dir.path());
        flags.push(format!("--public-url={}", self.proxy.url()));
        flags.push(format!("--embed-in=http://{}", self.master.address));
        let server = Server::start_with(
            &self.path("lab"),
            &Vec::from_iter(flags.iter().map(|it| &**it)),
        );
        self.proxy.retarget(&server.address);
        self.server = Some(server);
    }

    pub fn start_master(&mut self) {
        let starts = |fleet: &Self| fleet.master_log().matches("BuildMaster is running").count();
        let before = starts(self);
        self.spawn("master", "buildbot", &self.path("master"));
        wait_until("the master", || {
            let log = self.master_log();
            assert!(!log.contains("startup failed"), "{log}");
            starts(self) > before
        });
        self.master.log_in(CREDENTIALS);
    }

    pub fn master_log(&self) -> String {
        fs::read_to_string(self.path("master/twistd.log")).unwrap_or_default()
    }

    pub fn start_worker(&mut self, name: &'static str) {
        self.spawn(name, "buildbot-worker", &self.path("workers").join(name));
    }

    pub fn wait_for_workers(&self) {
        wait_until("the workers", || {
            WORKERS.iter().all(|it| self.master.is_connected(it))
        });
    }

    /// The header with which GitHub signs a body, made by Python's own HMAC.
    pub fn signature(&self, algorithm: &str, secret: &str, body: &str) -> String {
        let sign = "import hmac, sys; _, a, k, b = sys.argv; print(hmac.new(k.encode(), b.encode(), a).hexdigest())";
        let mut python = self.tool("python");
        let digest = Ran::of(python.args(["-c", sign, algorithm, secret, body]))
            .code(0)
            .out();
        format!("{algorithm}={digest}")
    }

    /// Sends an event signed with SHA-256 alone, which Buildbot's own hook would refuse.
    pub fn deliver(&self, event: &str, mut payload: Value) {
        payload["repository"] =
            json!({ "html_url": "http://127.0.0.1:1/team/engine", "full_name": "team/engine" });
        let body = payload.to_string();
        let signature = self.signature("sha256", &self.secret("webhook"), &body);
        let headers = [
            ("X-GitHub-Event", event),
            ("X-Hub-Signature-256", &signature),
            ("Content-Type", "application/json"),
        ];
        let (status, answer) = self
            .master
            .send("POST /change_hook/github", &headers, &body);
        assert!(answer.ends_with("1 change found"), "{status}: {answer}");
    }

    pub fn head(&self) -> String {
        self.repo.git(&["rev-parse", "HEAD"])
    }

    pub fn commit(&self, path: &str, text: &str) -> String {
        write(self.repo.path().join(path), text);
        self.repo.commit(&format!("Change {path}"))
    }

    /// Announces the commits since `before`, with none of their files listed.
    pub fn announce(&self, before: &str) -> String {
        let after = self.head();
        self.deliver(
            "push",
            json!({ "ref": "refs/heads/main", "before": before, "after": after, "commits": [] }),
        );
        after
    }

    /// Commits one file to the main branch, and announces that.
    pub fn push(&self, path: &str, text: &str) -> String {
        let before = self.head();
        self.commit(path, text);
        self.announce(&before)
    }

    /// Pushes a commit that passes the filter and changes no result.
    pub fn push_harmless(&self) -> String {
        self.push("graphics/macgui/comment.txt", &self.head())
    }

    /// One more rule for the launcher, which plays `played` when it is asked for `movie`.
    pub fn swapping(&self, movie: &str, played: &str) -> String {
        let rules =
            fs::read_to_string(self.repo.path().join("engines/director/faults.sed")).unwrap();
        format!("{rules}s/={movie}$/={played}/\n")
    }

    pub fn api(&self, path: &str) -> Value {
        let (server, token) = (self.server.as_ref().unwrap(), self.secret("ci-token"));
        server
            .call("GET", &format!("/api/v1/{path}"), &token, &Value::Null)
            .expect(200)
            .json()
    }

    pub fn report(&self, build: &Build) -> Value {
        self.api(&format!("runs/{}/report", build.run()))
    }

    /// The cases that are not `same`, in a run in which each case was counted once.
    #[track_caller]
    pub fn news(&self, build: &Build) -> Vec<String> {
        let report = self.report(build);
        let counts = report["counts"]["verdicts"].as_object().unwrap();
        assert_eq!(
            counts.values().filter_map(Value::as_u64).sum::<u64>(),
            CASES as u64
        );
        let mut news = verdicts(&report);
        assert_eq!(news.len(), CASES);
        news.retain(|line| !line.ends_with(" same"));
        news
    }

    #[track_caller]
    pub fn expect_quiet(&self, build: Build) -> Build {
        let build = build.ended(SUCCESS, "no news in 6 cases");
        assert_eq!(self.news(&build), [""; 0]);
        for case in self.report(&build)["cases"].as_array().unwrap() {
            assert_eq!(case["attempts"], 1, "{case}");
        }
        build
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for builder in ["framelab-build", "framelab-shard", "framelab"] {
                for build in self.master.builds(builder).iter().rev().take(SHARDS) {
                    eprintln!(
                        "--- {builder} {}: {}\n{}",
                        build.id(),
                        build.summary(),
                        self.master.logs(build)
                    );
                }
            }
            let log = self.master_log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "--- the master's log\n{}",
                lines[lines.len().saturating_sub(80)..].join("\n")
            );
        }
    }
}
