//! Clients that stall, or that all send much at once, neither stop the server nor swell it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_model::{Digest, Size};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::rig::Rig;
use crate::server::{self, Server};

const MAX_MIB: u64 = 256;

struct Crowd {
    rig: Rig,
    server: Server,
    bearer: String,
}

impl Crowd {
    fn new() -> Self {
        let maximum = getrlimit(Resource::Nofile).maximum;
        setrlimit(
            Resource::Nofile,
            Rlimit {
                current: maximum,
                maximum,
            },
        )
        .unwrap();
        let rig = Rig::new();
        let bearer = format!("Bearer {}", server::token(&rig.lab, "admin", "admin"));
        Self {
            server: Server::start(&rig.lab),
            rig,
            bearer,
        }
    }

    /// Connections that have sent this, and then do nothing.
    fn stall(&self, count: usize, text: &str) -> Vec<TcpStream> {
        let open = |_| {
            let mut stream = TcpStream::connect(&self.server.address).unwrap();
            let _ = stream.write_all(text.as_bytes());
            stream
        };
        (0..count).map(open).collect()
    }

    fn head(&self, request: &str, length: usize) -> String {
        format!(
            "{request} HTTP/1.1\r\nHost: lab\r\nAuthorization: {}\r\nContent-Length: {length}\r\n\r\n",
            self.bearer
        )
    }

    #[track_caller]
    fn assert_well(&self) {
        self.server.get("/healthz").expect(200);
        self.server.get("/").expect(200);
        let path = format!("/api/v1/blobs/file/{}", Digest::of(b"small"));
        self.server
            .send("PUT", &path, &[("Authorization", &self.bearer)], b"small")
            .expect(204);
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.pid())).unwrap();
        let peak = status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap();
        assert!(peak.parse::<u64>().unwrap() < MAX_MIB << 10, "{peak} kB");
    }
}

#[test]
fn idle_and_half_sent_connections_keep_nobody_out_and_are_closed() {
    let crowd = Crowd::new();
    let form = "POST /sign-in HTTP/1.1\r\nHost: lab\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 900\r\n\r\ntoken=";
    for text in [form, "", "GET / HTTP/1.1\r\nHo"] {
        let _held = crowd.stall(1500, text);
        crowd.assert_well();
    }
    for mut stream in ["", "GET / HT", "GET /healthz HTTP/1.1\r\nHost: lab\r\n\r\n"]
        .map(|it| crowd.stall(1, it).remove(0))
    {
        stream
            .set_read_timeout(Some(Duration::from_secs(100)))
            .unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn stalled_transfers_hold_up_no_page() {
    let crowd = Crowd::new();
    let mut bytes = vec![0; 24 << 20];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    let digest = Lab::open(&crowd.rig.lab)
        .unwrap()
        .blobs()
        .add(&bytes)
        .unwrap();
    let path = format!("/api/v1/blobs/file/{digest}");
    crowd
        .server
        .send("GET", &path, &[("Authorization", &crowd.bearer)], b"")
        .expect(200);
    let uploads = crowd.stall(
        520,
        &(crowd.head(&format!("PUT {path}"), bytes.len()) + "start"),
    );
    crowd.assert_well();
    drop(uploads);
    let _downloads = crowd.stall(520, &crowd.head(&format!("GET {path}"), 0));
    crowd.assert_well();
}

#[test]
fn forty_large_uploads_take_turns() {
    let crowd = Crowd::new();
    let body = Arc::new(vec![b'x'; 30 << 20]);
    let picture = format!("/api/v1/blobs/picture/{}", Digest::of(b""));
    for (method, path) in [("PUT", &*picture), ("POST", "/api/v1/blobs/missing")] {
        let head = crowd.head(&format!("{method} {path}"), body.len());
        let head = head.replace(
            "Host:",
            "Content-Type: application/json\r\nConnection: close\r\nHost:",
        );
        thread::scope(|scope| {
            for mut stream in crowd.stall(40, &head) {
                let body = &body;
                scope.spawn(move || {
                    let (_, mut answer) = (stream.write_all(body), Vec::new());
                    let _ = stream.read_to_end(&mut answer);
                    let answer = String::from_utf8_lossy(&answer);
                    assert!(
                        ["HTTP/1.1 400", "HTTP/1.1 503"]
                            .iter()
                            .any(|it| answer.starts_with(it)),
                        "{answer}"
                    );
                });
            }
        });
        crowd.assert_well();
    }
}

#[test]
fn large_difference_pictures_are_drawn_one_at_a_time_and_not_for_those_who_have_left() {
    let crowd = Crowd::new();
    let lab = Lab::open(&crowd.rig.lab).unwrap();
    let size = Size {
        width: 4096,
        height: 3072,
    };
    let store = |shade| {
        lab.blobs()
            .add_picture(&Picture::from_fn(size, |_, _| [shade, 0, 0, 255]))
    };
    let path = format!(
        "/api/v1/pictures/{}/difference/{}",
        store(0).unwrap(),
        store(99).unwrap()
    );
    drop(crowd.stall(40, &crowd.head(&format!("GET {path}"), 0)));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| crowd.server.get(&path).expect(200));
        }
    });
    crowd.assert_well();
}
