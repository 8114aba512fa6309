//! Headless Chromium, driven through chromedriver, with calls that wait for what they need.
//! Include it with `#[path = "../support/browser.rs"]`.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::str::FromStr;
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use fantoccini::actions::{
    InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction,
};
use fantoccini::elements::Element;
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use reqwest::Url;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

/// How long a condition may take to come true on a loaded machine.
const WAIT_TIMEOUT: Duration = Duration::from_secs(60);

/// chromedriver and the browser that it started, which are killed when dropped.
struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// A browser with one window and an empty profile.
pub struct Browser {
    pub client: Client,
    pub runtime: Runtime,
    _driver: Driver,
    _home: TempDir,
}

fn on_path(names: &[&str]) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .flat_map(|dir| names.iter().map(move |name| dir.join(name)))
        .find(|program| program.is_file())
}

impl Browser {
    /// None, and the test is to be skipped, where Chromium is not installed.
    pub fn start() -> Option<Self> {
        let chromium = on_path(&["chromium", "chromium-browser", "google-chrome"]);
        let Some((chromium, chromedriver)) = chromium.zip(on_path(&["chromedriver"])) else {
            framelab_testkit::skip("chromium and chromedriver on PATH");
            return None;
        };
        let home = TempDir::new().unwrap();
        let mut command = Command::new(chromedriver);
        command.arg("--port=0").env("TMPDIR", home.path());
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut driver = Driver(command.process_group(0).spawn().unwrap());
        let mut stdout = BufReader::new(driver.0.stdout.take().unwrap());
        let port = (&mut stdout)
            .lines()
            .map_while(Result::ok)
            .find_map(|line| {
                let (_, port) = line.split_once("started successfully on port ")?;
                port.trim_end_matches('.').parse::<u16>().ok()
            });
        let port = port.expect("chromedriver did not start");
        thread::spawn(move || io::copy(&mut stdout, &mut io::sink()));

        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--no-proxy-server",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--window-size=1440,1100",
        ];
        if geteuid().is_root() {
            args.push("--no-sandbox");
        }
        let capabilities = json!({
            "goog:chromeOptions": { "binary": chromium, "args": args },
            "goog:loggingPrefs": { "browser": "ALL" },
        });
        let runtime = Runtime::new().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(capabilities.as_object().unwrap().clone());
        let client = runtime.block_on(builder.connect(&format!("http://127.0.0.1:{port}")));
        Some(Self {
            client: client.unwrap(),
            runtime,
            _driver: driver,
            _home: home,
        })
    }

    pub fn goto(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    pub fn url(&self) -> String {
        self.eval("location.href").as_str().unwrap().to_owned()
    }

    /// The value of a JavaScript expression.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        self.try_eval(expression).unwrap()
    }

    fn try_eval(&self, expression: &str) -> Result<Value, fantoccini::error::CmdError> {
        let script = format!("return ({expression});");
        self.runtime.block_on(self.client.execute(&script, vec![]))
    }

    /// Waits until the page has loaded and a JavaScript expression is true.
    #[track_caller]
    pub fn wait_until(&self, condition: &str) {
        let start = Instant::now();
        let loaded_and_true = format!("document.readyState == 'complete' && Boolean({condition})");
        while self.try_eval(&loaded_and_true).ok() != Some(json!(true)) {
            assert!(
                start.elapsed() < WAIT_TIMEOUT,
                "never true at {}: {condition}\n{}\n{:?}",
                self.url(),
                self.eval("document.body.innerText").as_str().unwrap(),
                self.console_errors(),
            );
            thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits until an element that matches the selector shows the text.
    #[track_caller]
    pub fn wait_for_text(&self, css: &str, text: &str) {
        let (css, text) = (json!(css), json!(text));
        self.wait_until(&format!(
            "[...document.querySelectorAll({css})].some(e => e.innerText.includes({text}))"
        ));
    }

    /// The first match, once there is one.
    #[track_caller]
    pub fn find(&self, css: &str) -> Element {
        self.wait_until(&format!("document.querySelector({})", json!(css)));
        self.runtime
            .block_on(self.client.find(Locator::Css(css)))
            .unwrap()
    }

    /// The text of every match, as the page stands.
    pub fn texts(&self, css: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(css));
        serde_json::from_value(self.eval(&format!("{all}.map(e => e.innerText.trim())"))).unwrap()
    }

    #[track_caller]
    pub fn click(&self, css: &str) {
        self.runtime.block_on(self.find(css).click()).unwrap();
    }

    #[track_caller]
    pub fn type_into(&self, css: &str, text: &str) {
        self.runtime
            .block_on(self.find(css).send_keys(text))
            .unwrap();
    }

    /// Presses a key: a character, or a `fantoccini::key::Key`.
    pub fn press(&self, key: impl Into<char>) {
        let value = key.into();
        let keys = KeyActions::new("keyboard".to_owned())
            .then(KeyAction::Down { value })
            .then(KeyAction::Up { value });
        self.runtime
            .block_on(self.client.perform_actions(keys))
            .unwrap();
    }

    /// Where the middle of a pixel of the viewer's picture is in the window.
    pub fn point(&self, side: &str, (x, y): (f64, f64)) -> (f64, f64) {
        let script = format!(
            "(i => (b => [b.left, b.top, b.width / i.naturalWidth])(i.getBoundingClientRect()))(document.querySelector('.pane.{side} img'))"
        );
        let [left, top, scale]: [f64; 3] = serde_json::from_value(self.eval(&script)).unwrap();
        (
            (left + (x + 0.5) * scale).floor(),
            (top + (y + 0.5) * scale).floor(),
        )
    }

    /// Moves the mouse to a point of the window.
    pub fn hover(&self, point: (f64, f64)) {
        self.mouse([move_to(point)]);
    }

    /// Drags between two points of the window.
    pub fn drag(&self, from: (f64, f64), to: (f64, f64)) {
        let button = MOUSE_BUTTON_LEFT;
        let (down, up) = (PointerAction::Down { button }, PointerAction::Up { button });
        self.mouse([move_to(from), down, move_to(to), up]);
    }

    fn mouse(&self, actions: impl IntoIterator<Item = PointerAction>) {
        let mouse = MouseActions::new("mouse".to_owned());
        let mouse = actions.into_iter().fold(mouse, InputSource::then);
        self.runtime
            .block_on(self.client.perform_actions(mouse))
            .unwrap();
    }

    /// Gives the page a viewport of this size, which may be narrower than a window can be.
    pub fn resize(&self, width: u32, height: u32) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", size);
    }

    pub fn devtools(&self, command: &str, params: Value) -> Value {
        self.post(
            "goog/cdp/execute",
            json!({ "cmd": command, "params": params }),
        )
    }

    /// Errors since the last call: exceptions, failed requests and refusals by the page's policy.
    pub fn console_errors(&self) -> Vec<String> {
        let entries = self.post("se/log", json!({ "type": "browser" }));
        let errors = entries.as_array().unwrap().iter();
        errors
            .filter(|entry| entry["level"] == "SEVERE")
            .map(|entry| entry["message"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub fn assert_no_console_errors(&self) {
        assert_eq!(self.console_errors(), [""; 0], "at {}", self.url());
    }

    /// Saves `NAME.png` in `$FRAMELAB_SCREENSHOTS`, if that is set.
    pub fn screenshot(&self, name: &str) {
        if let Some(dir) = env::var_os("FRAMELAB_SCREENSHOTS").map(PathBuf::from) {
            fs::create_dir_all(&dir).unwrap();
            let png = self.runtime.block_on(self.client.screenshot()).unwrap();
            fs::write(dir.join(format!("{name}.png")), png).unwrap();
        }
    }

    fn post(&self, path: &'static str, body: Value) -> Value {
        let reply = self.client.issue_cmd(Extension { path, body });
        self.runtime.block_on(reply).unwrap()
    }
}

fn move_to((x, y): (f64, f64)) -> PointerAction {
    PointerAction::MoveTo {
        duration: None,
        x,
        y,
    }
}

/// One of chromedriver's commands beyond the standard.
#[derive(Debug)]
struct Extension {
    path: &'static str,
    body: Value,
}

impl WebDriverCompatibleCommand for Extension {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, <Url as FromStr>::Err> {
        base.join(&format!("session/{}/{}", session.unwrap(), self.path))
    }

    fn method_and_body(&self, _: &Url) -> (reqwest::Method, Option<String>) {
        (reqwest::Method::POST, Some(self.body.to_string()))
    }
}
