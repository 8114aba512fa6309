//! Plays a web page in Chromium, on the lab's clock. It runs as the engine's process, and reports
//! through the protocol of `framelab-preload`, so it knows nothing of baselines or verdicts.
//!
//! The scripts in `page/` own the clock and decide what happens when. They send pictures and sound
//! in batches, and ask this side for what only the browser can do: input, screenshots, and waiting
//! for the network.

mod chromium;
mod devtools;
mod input;
mod pictures;
mod server;
mod session;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use chromium::{BROWSER_VARIABLE, Browser, NoBrowser};
use framelab_preload::Reporter;
use framelab_preload::protocol::{FOLDER_VARIABLE, PLAN_FILE, Plan};
use serde::{Deserialize, Serialize};

/// The first argument of a process that is to play a page. The second is a file that holds a [`Page`].
pub const FLAG: &str = "--play-page";
/// The exit code of a play in which the page's process died.
pub const CRASHED: i32 = 70;
/// The state trace, in [`Page::out`].
pub const STATE_FILE: &str = "state.jsonl";

/// What to play, and how to look at it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Page {
    /// Served at `/`.
    pub build: PathBuf,
    /// Served at `/game/`.
    pub game: PathBuf,
    pub out: PathBuf,
    /// From the root of the server.
    pub address: String,
    /// `page`, or the selector of a canvas. Without it, the canvas if there is just one.
    pub picture: Option<String>,
    /// An expression whose values are the state trace.
    pub state: Option<String>,
    /// The window's width and height.
    pub size: [u32; 2],
    /// The version that the browser must have.
    pub version: Option<String>,
    /// More flags for the browser.
    pub flags: Vec<String>,
}

impl Page {
    /// A target's `page`, with a case's name in place of `{case}`.
    pub fn address_of(page: &str, case: &str) -> String {
        const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
            .remove(b'/')
            .remove(b'.')
            .remove(b'-')
            .remove(b'_');
        page.replace(
            "{case}",
            &percent_encoding::utf8_percent_encode(case, ESCAPED).to_string(),
        )
    }
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    NoBrowser(#[from] NoBrowser),
    #[error("the run is for version {wanted} of the browser, and this machine has {found}")]
    OtherVersion { wanted: String, found: String },
    #[error("the browser did not start: {0}")]
    NotStarted(String),
    #[error("the browser refused {method}: {message}")]
    Refused {
        method: &'static str,
        message: String,
    },
    #[error("the page crashed")]
    Crashed,
    #[error("{0}")]
    Page(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// Plays the page that a file describes, with its log on standard output, and gives the exit code.
pub fn play(file: &Path) -> i32 {
    let mut reporter = None;
    let Err(error) = play_reporting(file, &mut reporter) else {
        return 0;
    };
    println!("{error}");
    match error {
        Error::Crashed => CRASHED,
        _ => {
            // The exit code says as much, if the lab cannot be told.
            let _ = reporter.map(|mut it| it.refuse(&error.to_string()));
            2
        }
    }
}

fn play_reporting(file: &Path, reporter: &mut Option<Reporter>) -> Result<()> {
    *reporter = Reporter::from_env()?;
    let page: Page = serde_json::from_slice(&fs::read(file)?).map_err(io::Error::other)?;
    let folder = PathBuf::from(std::env::var_os(FOLDER_VARIABLE).unwrap_or_default());
    let plan = Plan::read(&fs::read(folder.join(PLAN_FILE))?)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(session::play(&page, plan, reporter.as_mut()))
}
