//! A Buildbot master's web interface.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::rig::wait_for;

pub const SUCCESS: u64 = 0;
pub const FAILURE: u64 = 2;
pub const SKIPPED: u64 = 3;
pub const RETRY: u64 = 5;

pub struct Master {
    pub address: String,
    pub cookie: String,
}

impl Master {
    /// Gives the status and the whole answer; the status is 0 while nothing listens.
    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let Ok(mut stream) = TcpStream::connect(&self.address) else {
            return (0, String::new());
        };
        let length = body.len().to_string();
        let usual = [("Host", &*self.address), ("Content-Length", &length)];
        let headers = usual.iter().chain(headers);
        let headers: String = headers
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let mut answer = String::new();
        let _ = stream.write_all(format!("{line} HTTP/1.0\r\n{headers}\r\n{body}").as_bytes());
        let _ = stream.read_to_string(&mut answer);
        let status = answer.split(' ').nth(1).and_then(|it| it.parse().ok());
        (status.unwrap_or(0), answer)
    }

    /// The items at a path of the REST API; none while the master is away.
    pub fn list(&self, path: &str) -> Vec<Value> {
        // Buildbot 4.3 writes an answer from a second thread, with no lock, and can garble it.
        let body = wait_for(&format!("a whole answer for {path}"), || {
            match self.send(&format!("GET /api/v2/{path}"), &[], "") {
                (200, answer) => serde_json::from_str(answer.split_once("\r\n\r\n")?.1).ok(),
                _ => Some(Value::Null),
            }
        });
        let mut values = body.as_object().into_iter().flat_map(|it| it.values());
        values
            .find_map(Value::as_array)
            .cloned()
            .unwrap_or_default()
    }

    /// `credentials` are a user and a password as basic authentication writes them.
    pub fn log_in(&mut self, credentials: &str) {
        let basic = format!("Basic {credentials}");
        let (_, answer) = self.send("GET /auth/login", &[("Authorization", &basic)], "");
        let mut cookies = answer
            .lines()
            .filter_map(|it| it.strip_prefix("Set-Cookie: "));
        self.cookie = cookies
            .next_back()
            .unwrap()
            .split(';')
            .next()
            .unwrap()
            .to_owned();
    }

    pub fn try_control(&self, path: &str, method: &str, more: &[(&str, &str)]) -> (u16, String) {
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": {} });
        let headers = [more, &[("Content-Type", "application/json")]].concat();
        self.send(&format!("POST /api/v2/{path}"), &headers, &call.to_string())
    }

    #[track_caller]
    pub fn control(&self, path: &str, method: &str) {
        let (status, answer) = self.try_control(path, method, &[("Cookie", &self.cookie)]);
        assert_eq!(status, 200, "{answer}");
    }

    pub fn set_paused(&self, worker: &str, paused: bool) {
        let path = format!("workers/{worker}");
        self.control(&path, if paused { "pause" } else { "unpause" });
        wait_for("a pause", || {
            self.list(&path).pop().filter(|it| it["paused"] == paused)
        });
    }

    pub fn is_connected(&self, worker: &str) -> bool {
        let worker = self.list(&format!("workers/{worker}")).pop();
        worker.is_some_and(|it| it["connected_to"] != json!([]))
    }

    /// A builder's builds, oldest first, with their properties.
    pub fn builds(&self, builder: &str) -> Vec<Build> {
        let builds = self.list(&format!(
            "builders/{builder}/builds?property=*&order=buildid"
        ));
        builds.into_iter().map(Build).collect()
    }

    /// Waits until the newest build for a commit has finished.
    pub fn wait_for_build(&self, commit: &str) -> Build {
        self.wait_for_build_after(commit, 0)
    }

    pub fn wait_for_build_after(&self, commit: &str, after: u64) -> Build {
        wait_for(&format!("the build of {commit}"), || {
            let newest = self.list("builders/framelab/builds?property=*&order=-buildid&limit=3");
            let is_it = |it: &Build| it.id() > after && it.property("framelab_commit") == commit;
            newest
                .into_iter()
                .map(Build)
                .find(is_it)
                .filter(|it| it.0["complete"] == true)
        })
    }

    pub fn rebuild(&self, build: &Build) -> Build {
        self.control(&format!("builds/{}", build.id()), "rebuild");
        self.wait_for_build_after(
            build.property("framelab_commit").as_str().unwrap(),
            build.id(),
        )
    }

    pub fn shard_builds(&self, run: &str) -> Vec<Build> {
        let mut builds = self.builds("framelab-shard");
        builds.retain(|build| build.run() == run);
        builds
    }

    /// Every log of a build.
    pub fn logs(&self, build: &Build) -> String {
        let mut text = String::new();
        for step in self.list(&format!("builds/{}/steps", build.id())) {
            for log in self.list(&format!("steps/{}/logs", step["stepid"])) {
                for chunk in self.list(&format!("logs/{}/contents", log["logid"])) {
                    text += chunk["content"].as_str().unwrap();
                }
            }
        }
        text
    }
}

#[derive(Debug)]
pub struct Build(pub Value);

impl Build {
    pub fn id(&self) -> u64 {
        self.0["buildid"].as_u64().unwrap()
    }

    pub fn property(&self, name: &str) -> &Value {
        &self.0["properties"][name][0]
    }

    pub fn run(&self) -> String {
        self.property("framelab_run").to_string()
    }

    pub fn result(&self) -> Option<u64> {
        self.0["results"].as_u64()
    }

    pub fn summary(&self) -> &str {
        self.0["state_string"].as_str().unwrap()
    }

    #[track_caller]
    pub fn ended(self, result: u64, summary: &str) -> Self {
        let is_so = self.result() == Some(result) && self.summary().contains(summary);
        assert!(is_so, "not {result} with {summary:?}: {self:?}");
        self
    }
}
