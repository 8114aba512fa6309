//! A real `framelab serve` on a free port. Include it with `#[path = "../support/server.rs"]`.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

const FRAMELAB: &str = env!("CARGO_BIN_EXE_framelab");

/// Makes a token, and the lab too if there is none.
pub fn token(lab: &Path, name: &str, role: &str) -> String {
    let output = Command::new(FRAMELAB)
        .args(["token", "create", name, "--role", role, "--lab"])
        .arg(lab)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// A running server, which is killed when dropped.
pub struct Server {
    child: Child,
    lab: PathBuf,
    /// Such as `127.0.0.1:40123`.
    pub address: String,
    /// Empty, or such as `/lab`.
    pub prefix: String,
    /// What it printed on starting.
    pub greeting: String,
}

impl Server {
    pub fn start(lab: &Path) -> Self {
        Self::start_with(lab, &[])
    }

    /// With more arguments, such as `--private` or `--prefix /lab`, or a `--listen` of your own.
    pub fn start_with(lab: &Path, args: &[&str]) -> Self {
        let mut command = Command::new(FRAMELAB);
        command.args(["serve", "--lab"]).arg(lab).args(args);
        command.envs(framelab_testkit::S3::KEYS);
        if !args.contains(&"--listen") {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        // The greeting is written in one piece.
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let greeting = String::from_utf8(stdout.fill_buf().unwrap().to_vec()).unwrap();
        let after = |start| greeting.lines().find_map(|line| line.strip_prefix(start));
        let address = after("Listening on http://").expect("the server did not start");
        let mut url = after("Dashboard: ").unwrap().splitn(4, '/');
        let prefix = format!("/{}", url.nth(3).unwrap());
        Self {
            child,
            lab: lab.to_owned(),
            address: address.to_owned(),
            prefix: prefix.trim_end_matches('/').to_owned(),
            greeting,
        }
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The whole address of a path of the site. `url("")` is what `--server` takes.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{}{path}", self.address, self.prefix)
    }

    pub fn token(&self, name: &str, role: &str) -> String {
        token(&self.lab, name, role)
    }

    /// Makes a token, and gives the link that signs a browser in with it.
    pub fn sign_in_link(&self, name: &str, role: &str) -> String {
        self.url(&format!("/sign-in?token={}", self.token(name, role)))
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], b"")
    }

    /// A request with a bearer token and, unless it is null, a JSON body.
    pub fn call(&self, method: &str, path: &str, token: &str, body: &Value) -> Answer {
        let bearer = format!("Bearer {token}");
        let headers = [
            ("Authorization", &*bearer),
            ("Content-Type", "application/json"),
        ];
        let body = if body.is_null() {
            String::new()
        } else {
            body.to_string()
        };
        self.send(method, path, &headers, body.as_bytes())
    }

    /// Sends exactly this request, to the path under the prefix, and follows no redirect.
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        // HTTP/1.0, so that the answer is not chunked and ends with the connection.
        let mut head = format!(
            "{method} {}{path} HTTP/1.0\r\nHost: {}\r\nContent-Length: {}\r\n",
            self.prefix,
            self.address,
            body.len()
        );
        for (name, value) in headers {
            head += &format!("{name}: {value}\r\n");
        }
        let mut stream = TcpStream::connect(&self.address).unwrap();
        // The server may answer and hang up before it has read a body that it refuses.
        let _ = stream.write_all(&[head.as_bytes(), b"\r\n", body].concat());
        let mut bytes = Vec::new();
        let _ = stream.read_to_end(&mut bytes);
        let end = bytes.windows(4).position(|four| four == b"\r\n\r\n");
        let body = bytes.split_off(end.expect("no answer") + 4);
        let head = String::from_utf8(bytes).unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Answer { status, head, body }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// An HTTP response.
pub struct Answer {
    pub status: u16,
    head: String,
    pub body: Vec<u8>,
}

impl Answer {
    /// Checks the status, and shows the body if it is another.
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find_map(|(key, value)| key.eq_ignore_ascii_case(name).then_some(value))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_slice(&self.body) {
            Ok(value) => value,
            Err(error) => panic!("{error}: {}", self.text()),
        }
    }
}
