//! Process supervision. Each case runs under a supervisor: this program, started again, which
//! outlives the engine and all its children, and ends them if the lab asks or dies.
//!
//! The supervisor's standard input is a socket. The lab sends its [`LaunchSpec`] as a line of JSON, and
//! closes its side to stop the case; so does the kernel if the lab is killed. The supervisor answers
//! with a [`Report`]. Its standard output and error are the case's log.

mod addresses;
mod caps;
mod inside;
mod memory;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod namespace;
mod processes;
mod stacks;
mod watch;

use std::ffi::OsString;
use std::time::Duration;

pub use addresses::check_fixed_addresses;
use framelab_judge::outcome::Exit;
use framelab_model::{Backtrace, Cost};
use serde::{Deserialize, Serialize};
pub(crate) use watch::{Stop, Watched, watch};

/// The first argument of a process that is to be a supervisor.
const FLAG: &str = "--be-supervisor";
/// Sent before the lab closes its side, where the case's time is up: find out where it hangs.
const TIME_IS_UP: u8 = b'?';
/// The time between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(1);

/// Takes over the process if [`work`](crate::work) started it to supervise a case or to play a page,
/// and otherwise returns at once. A program that calls `work` must call this first in `main`.
pub fn become_supervisor_if_asked() {
    match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [flag, ..] if flag == FLAG => std::process::exit(i32::from(inside::serve().is_err())),
        [flag, page] if flag == framelab_browser::FLAG => {
            std::process::exit(framelab_browser::play(page.as_ref()))
        }
        _ => {}
    }
}

/// What to run. Paths are `OsString`s, which JSON carries whatever their bytes.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LaunchSpec {
    pub setup: Vec<OsString>,
    pub command: Vec<OsString>,
    pub env: Vec<(String, OsString)>,
    pub cwd: OsString,
    pub largest_file: u64,
    pub overlay: Option<Overlay>,
    /// Whether the command is traced, so that a crash gives a backtrace.
    pub traces_crash: bool,
}

/// The mounts of a case that runs in namespaces of its own.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Overlay {
    /// What the game's folder is made of, from the top down.
    pub layers: Vec<OsString>,
    /// The case's folder, which holds the three named below. Its neighbours are hidden.
    pub slot: OsString,
    /// Each after those that hold it.
    pub view: Vec<(OsString, Shown)>,
    /// The program, which the user of the namespace must still be able to reach.
    pub engine: OsString,
    /// With this, the case has nothing but its view.
    pub strict: Option<Strict>,
}

/// How a case sees a file or a folder. Of two for one path, the later holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Shown {
    Hidden,
    ReadOnly,
    Writable,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Strict {
    pub has_network: bool,
    pub caps: Caps,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Caps {
    pub memory_bytes: u64,
    pub processes: u32,
}

impl Overlay {
    /// Where the overlay is mounted.
    pub const GAME: &str = "game";
    /// Where writes to it land.
    pub const UPPER: &str = "upper";
    /// The kernel's own.
    pub const WORK: &str = "work";
}

/// How it went.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Report {
    Ended {
        exit: Exit,
        /// The exit is the set-up command's.
        set_up_failed: bool,
        /// Of the engine and all its children.
        cost: Cost,
        backtrace: Option<Backtrace>,
    },
    /// It was ended at a cap of the sandbox, which this names.
    OverCap(String),
    /// The program could not be started.
    NotStarted(String),
    /// The system refused the namespaces or the mounts, and nothing ran.
    NotIsolated(String),
}
