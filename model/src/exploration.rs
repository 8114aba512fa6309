//! What `explore` found.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Backtrace;

/// The result of a search for input that reaches something new.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Exploration {
    pub seed: u64,
    /// The worst first.
    pub findings: Vec<Finding>,
    pub cases: Vec<ExploredCase>,
    /// Whether it was stopped before its time was up.
    pub stopped: bool,
}

/// How far the search got in one case.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ExploredCase {
    pub target: String,
    pub case: String,
    /// Decoded for display.
    pub name: String,
    pub plays: u64,
    /// The engine's, in those plays.
    pub cpu_millis: u64,
    /// Pictures that stayed for a second, and differ from each other in over a quarter of their area.
    pub screens: u64,
    /// The same for 0.4 s and a twenty-fourth.
    pub views: u64,
    /// Lines of the log that differ in more than their numbers.
    pub lines: u64,
    /// The scripts that were added to cover what was seen.
    pub scripts: Vec<PathBuf>,
    /// Why it could not be explored.
    pub problem: Option<String>,
}

/// What can be found, from the worst.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    #[default]
    Crash,
    Hang,
    /// The two builds differ.
    Difference,
    /// An error line that the case's own play does not give.
    Error,
}

impl FindingKind {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Difference => "difference",
            Self::Error => "error",
        }
    }
}

/// One distinct fault, in the case that showed it first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Finding {
    pub kind: FindingKind,
    pub title: String,
    pub target: String,
    pub case: String,
    /// Decoded for display.
    pub name: String,
    /// When the script shows it.
    pub millis: u32,
    /// The lines of input that it takes.
    pub events: Vec<String>,
    pub script: PathBuf,
    /// Whether a second play showed it too. If not, the script is whole.
    pub repeats: bool,
    pub backtrace: Option<Backtrace>,
    /// How long the search had run when it had the script.
    pub found_after_millis: u64,
}
