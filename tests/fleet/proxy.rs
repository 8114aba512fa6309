//! A loopback proxy in front of a test's own server, which records requests and intercepts some.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// What is done with a request.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Pass,
    /// It waits until the rule is changed.
    Hold,
    /// The server gets its head and the first bytes of its body, and then no more.
    Stall,
    /// The server answers, and the client never hears it.
    LoseAnswer,
    /// The first letter `e` in the answer's body becomes an `E`.
    Garble,
    /// The connection breaks after so many bytes of the answer.
    Cut(usize),
    /// The proxy answers, with this status and body.
    Answer(u16, String),
}

type Rule = Box<dyn FnMut(&str) -> Action + Send>;

#[derive(Default)]
struct State {
    server: String,
    rule: Option<Rule>,
    /// Counts changes of the rule.
    epoch: u32,
    requests: Vec<(String, Action)>,
    connections: Vec<TcpStream>,
}

pub struct Proxy {
    pub address: String,
    state: Arc<Mutex<State>>,
    closed: Arc<AtomicBool>,
}

impl Proxy {
    pub fn to(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            address: listener.local_addr().unwrap().to_string(),
            state: Arc::default(),
            closed: Arc::default(),
        };
        proxy.retarget(server);
        let (state, closed) = (proxy.state.clone(), proxy.closed.clone());
        thread::spawn(move || {
            let open = listener
                .incoming()
                .take_while(|_| !closed.load(Ordering::SeqCst));
            for client in open.flatten() {
                let state = state.clone();
                thread::spawn(move || relay(client, &state));
            }
        });
        proxy
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// With an empty address, every connection is closed at once.
    pub fn retarget(&self, server: &str) {
        self.state.lock().unwrap().server = server.to_owned();
    }

    /// Decides by a request's method and path. It lets held requests go, and clears the record.
    pub fn set_rule(&self, rule: impl FnMut(&str) -> Action + Send + 'static) {
        let mut state = self.state.lock().unwrap();
        state.rule = Some(Box::new(rule));
        state.epoch += 1;
        state.requests.clear();
    }

    pub fn pass_all(&self) {
        self.set_rule(|_| Action::Pass);
    }

    /// Of the requests that hold `part`, those whose count from 0 is in `which` get the action.
    pub fn intercept(&self, part: &str, which: std::ops::Range<usize>, action: Action) {
        let (part, mut counts) = (part.to_owned(), 0..);
        self.set_rule(move |request| {
            let is_hit = request.contains(&part) && which.contains(&counts.next().unwrap());
            if is_hit { action.clone() } else { Action::Pass }
        });
    }

    /// The requests that hold `part`, since the rule was last set.
    pub fn requests(&self, part: &str) -> Vec<String> {
        let state = self.state.lock().unwrap();
        let all = state.requests.iter().map(|(request, _)| request.clone());
        all.filter(|request| request.contains(part)).collect()
    }

    /// How many requests have been intercepted.
    pub fn intercepted(&self) -> usize {
        let state = self.state.lock().unwrap();
        state
            .requests
            .iter()
            .filter(|(_, action)| *action != Action::Pass)
            .count()
    }

    pub fn cut_connections(&self) {
        for connection in self.state.lock().unwrap().connections.drain(..) {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::SeqCst);
        self.pass_all();
        self.cut_connections();
        let _ = TcpStream::connect(&self.address);
    }
}

/// The method and path, if a read begins with a request. No client here pipelines.
fn request_line(bytes: &[u8]) -> Option<&str> {
    let line = str::from_utf8(bytes.split(|&byte| byte == b'\r').next()?).ok()?;
    line.strip_suffix(" HTTP/1.1")
}

fn body_start(bytes: &[u8]) -> Option<usize> {
    bytes
        .windows(4)
        .position(|four| four == b"\r\n\r\n")
        .map(|at| at + 4)
}

fn relay(mut client: TcpStream, state: &Mutex<State>) -> std::io::Result<()> {
    let address = state.lock().unwrap().server.clone();
    let mut server = TcpStream::connect(address)?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    state.lock().unwrap().connections.push(client.try_clone()?);
    let action = Arc::new(Mutex::new(Action::Pass));
    let (from, to, seen) = (server.try_clone()?, client.try_clone()?, action.clone());
    thread::spawn(move || relay_answers(from, to, &seen));

    let mut buffer = vec![0; 1 << 16];
    let mut body_left = usize::MAX;
    while let Ok(length @ 1..) = client.read(&mut buffer) {
        let bytes = &buffer[..length];
        if let Some(request) = request_line(bytes) {
            let chosen = decide(state, request);
            match &chosen {
                Action::Answer(status, body) => {
                    let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {}", body.len());
                    write!(client, "{head}\r\nConnection: close\r\n\r\n{body}")?;
                    body_left = 0;
                }
                Action::Stall => body_left = body_start(bytes).unwrap() + 20,
                _ => {}
            }
            *action.lock().unwrap() = chosen;
        }
        let passed = length.min(body_left);
        body_left -= passed;
        if server.write_all(&bytes[..passed]).is_err() {
            break;
        }
    }
    server.shutdown(Shutdown::Both)
}

fn decide(state: &Mutex<State>, request: &str) -> Action {
    let mut locked = state.lock().unwrap();
    let action = locked
        .rule
        .as_mut()
        .map_or(Action::Pass, |rule| rule(request));
    locked.requests.push((request.to_owned(), action.clone()));
    let epoch = locked.epoch;
    drop(locked);
    while action == Action::Hold && state.lock().unwrap().epoch == epoch {
        thread::sleep(Duration::from_millis(20));
    }
    action
}

fn relay_answers(mut server: TcpStream, mut client: TcpStream, action: &Mutex<Action>) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = server.read(&mut buffer) {
        let bytes = &mut buffer[..length];
        let mut action = action.lock().unwrap();
        if *action == Action::LoseAnswer {
            break;
        }
        if let Action::Cut(left) = &mut *action {
            let Some(rest) = left.checked_sub(length) else {
                let _ = client.write_all(&bytes[..*left]);
                break;
            };
            *left = rest;
        }
        if *action == Action::Garble {
            let body = body_start(bytes).filter(|_| bytes.starts_with(b"HTTP/"));
            if let Some(letter) = bytes[body.unwrap_or(0)..]
                .iter_mut()
                .find(|it| **it == b'e')
            {
                (*letter, *action) = (b'E', Action::Pass);
            }
        }
        if client.write_all(bytes).is_err() {
            break;
        }
    }
    let _ = client.shutdown(Shutdown::Both);
}
