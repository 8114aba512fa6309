//! A client that uploads, hands in and approves, and remembers what the server acknowledged.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_model::{
    Build, BuildKind, Case, CaseKey, CaseResult, Decision, Digest, Frame, Outcome, Output, Plan,
    PlannedTarget, RunId, Target,
};
use framelab_testkit::flat_png;
use serde_json::json;

use crate::server::Server;

/// What the server has answered with success.
#[derive(Debug)]
pub enum Acknowledged {
    Result(CaseKey, Digest),
    Review(CaseKey),
}

/// The first run of a new lab, with cases that are named by their numbers.
pub fn plan(lab: &Path, cases: u16) {
    let build = Build {
        digest: Digest::of("build"),
        exe: "engine".into(),
        kind: BuildKind::Folder,
    };
    let target = Target {
        id: "game".into(),
        cases: (0..cases).map(|it| Case::named(it.to_string())).collect(),
        ..Target::default()
    };
    let filtered = false;
    let plan = Plan::new(build, vec![PlannedTarget { target, filtered }]);
    Lab::create(lab).unwrap().plan(&plan).unwrap();
}

#[track_caller]
pub fn assert_kept(lab: &Path, acknowledged: &[Acknowledged]) {
    let lab = Lab::open(lab).unwrap();
    let report = |key| lab.case_report(RunId(1), key).unwrap();
    for item in acknowledged {
        let is_kept = match item {
            Acknowledged::Result(key, picture) => report(key).picture == Some(*picture),
            Acknowledged::Review(key) => report(key).decision() == Decision::Approved,
        };
        assert!(is_kept, "{item:?} is lost");
    }
}

/// One connection. A refusal is an error of the kind `Other`, with the status and the body.
pub struct Uploader {
    stream: BufReader<TcpStream>,
    headers: String,
}

impl Uploader {
    pub fn connect(server: &Server, token: &str) -> Self {
        Self {
            stream: BufReader::new(TcpStream::connect(&server.address).unwrap()),
            headers: format!(
                "Host: {}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json",
                server.address
            ),
        }
    }

    /// Takes a case that fails, and so is news, from its upload to its approval.
    pub fn deliver(&mut self, case: u16, mut note: impl FnMut(Acknowledged)) -> io::Result<()> {
        let [high, low] = case.to_be_bytes();
        let png = flat_png(8, 8, [high, low, 0]);
        let picture = Picture::decode(&png).unwrap().digest();
        self.send("PUT", &format!("blobs/picture/{picture}"), &png)?;
        let key = CaseKey::new("game", case.to_string());
        let result = CaseResult {
            run: RunId(1),
            key: key.clone(),
            attempt: 1,
            output: Output {
                frames: vec![Frame::exact("1", picture)],
                errors: vec!["it went wrong".into()],
                ..Output::bare(Outcome::Failed)
            },
            millis: 1,
            worker: "worker".into(),
            under_load: false,
            raw_log: None,
        };
        self.send("POST", "results", &serde_json::to_vec(&result)?)?;
        note(Acknowledged::Result(key.clone(), picture));
        let path = format!("runs/1/cases?q={case}&verdict=new&limit=200");
        let listed: serde_json::Value = serde_json::from_slice(&self.send("GET", &path, b"")?)?;
        let mut cases = listed["items"].as_array().unwrap().iter();
        let change = &cases.find(|it| it["case"] == key.case).unwrap()["change"];
        let review = json!({"decision": "approved", "changes": [change]});
        self.send("POST", "reviews", review.to_string().as_bytes())?;
        note(Acknowledged::Review(key));
        Ok(())
    }

    fn send(&mut self, method: &str, path: &str, body: &[u8]) -> io::Result<Vec<u8>> {
        let head = format!(
            "{method} /api/v1/{path} HTTP/1.1\r\n{}\r\nContent-Length: {}\r\n\r\n",
            self.headers,
            body.len()
        );
        let request = [head.as_bytes(), body].concat();
        self.stream.get_mut().write_all(&request)?;
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if self.stream.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        self.stream.read_exact(&mut body)?;
        let status = head.split(' ').nth(1).unwrap();
        if !status.starts_with('2') {
            let text = String::from_utf8_lossy(&body);
            return Err(io::Error::other(format!("{status} {text}")));
        }
        Ok(body)
    }
}
