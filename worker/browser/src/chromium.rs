//! Finding Chromium, and starting it so that it can reach only the lab's server.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Error, Page, Result};

/// The environment variable that names the browser's program.
pub const BROWSER_VARIABLE: &str = "FRAMELAB_BROWSER";
const NAMES: [&str; 4] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
];
const START_TIMEOUT: Duration = Duration::from_secs(25);

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-port=0",
    // Every request goes to the server, which answers for itself alone.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    // The browser does nothing of its own.
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-crash-reporter",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-renderer-backgrounding",
    "--disable-background-timer-throttling",
    "--disable-dev-shm-usage",
    "--disable-features=Translate,OptimizationHints,MediaRouter,BackForwardCache,PaintHolding,SpareRendererForSitePerProcess,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--password-store=basic",
    "--mute-audio",
    "--autoplay-policy=no-user-gesture-required",
    // Pictures depend on neither the machine's graphics card nor real time.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-accelerated-2d-canvas",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-smooth-scrolling",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--force-color-profile=srgb",
    "--hide-scrollbars",
    "--blink-settings=imageAnimationPolicy=2",
    "--lang=en-US",
];

/// A browser on this machine.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Browser {
    pub program: PathBuf,
}

/// Why there is no browser to use.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NoBrowser {
    #[error("there is no Chromium on PATH: install it, or name its program in FRAMELAB_BROWSER")]
    NotFound,
    #[error("the browser {0:?} does not say its version")]
    NoVersion(PathBuf),
}

impl Browser {
    /// The one that [`BROWSER_VARIABLE`] names, or else the first on `PATH`.
    pub fn find() -> std::result::Result<Self, NoBrowser> {
        let named = std::env::var_os(BROWSER_VARIABLE)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from);
        let names = named.map_or(NAMES.map(PathBuf::from).into(), |it| vec![it]);
        let folders: Vec<_> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let places = |name: PathBuf| match name.components().count() {
            1 => folders.iter().map(|folder| folder.join(&name)).collect(),
            _ => Vec::from_iter(std::path::absolute(name)),
        };
        let program = names.into_iter().flat_map(places).find(|it| it.is_file());
        program
            .map(|program| Self { program })
            .ok_or(NoBrowser::NotFound)
    }

    /// Such as `156.0.8078.73`.
    pub fn version(&self) -> std::result::Result<String, NoBrowser> {
        let output = Command::new(&self.program)
            .arg("--version")
            .stdin(Stdio::null())
            .output();
        let text = output
            .map(|it| String::from_utf8_lossy(&it.stdout).into_owned())
            .unwrap_or_default();
        let is_version = |word: &&str| {
            word.contains('.') && word.chars().all(|it| it == '.' || it.is_ascii_digit())
        };
        text.split_whitespace()
            .find(is_version)
            .map(String::from)
            .ok_or_else(|| NoBrowser::NoVersion(self.program.clone()))
    }

    /// Gives it with the address of its DevTools. `home` is an empty folder, and `port` the server's.
    pub(crate) async fn start(
        &self,
        page: &Page,
        port: u16,
        home: &Path,
    ) -> Result<(Running, String)> {
        let (profile, said) = (home.join("profile"), home.join("browser.log"));
        let ready = profile.join("DevToolsActivePort");
        // A command that `repro` printed may be run twice.
        let _ = fs::remove_dir_all(&profile);
        let mut command = Command::new(&self.program);
        command
            .args(FLAGS)
            .arg(format!("--proxy-server=127.0.0.1:{port}"));
        command.arg(["--user-data-dir".as_ref(), profile.as_os_str()].join("=".as_ref()));
        // It refuses to start as root with its sandbox.
        command
            .args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .args(&page.flags);
        let command = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&said)?);
        let mut running = Running(
            command
                .spawn()
                .map_err(|error| Error::NotStarted(error.to_string()))?,
        );
        let deadline = Instant::now() + START_TIMEOUT;
        while running.0.try_wait()?.is_none() && Instant::now() < deadline {
            if let Some((port, path)) = fs::read_to_string(&ready)
                .unwrap_or_default()
                .split_once('\n')
            {
                return Ok((running, format!("ws://127.0.0.1:{port}{path}")));
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        let said = fs::read_to_string(said).unwrap_or_default();
        let reason = said
            .lines()
            .find(|it| it.contains("FATAL"))
            .or(said.lines().last());
        Err(Error::NotStarted(
            reason.unwrap_or("it said nothing").into(),
        ))
    }
}

/// Ends the browser when it is dropped. Its other processes end with it.
pub(crate) struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
