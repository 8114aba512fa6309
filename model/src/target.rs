//! Targets as they run: every pattern matched, every file known by digest, and no path of the
//! machine that read them. The syntax that people write belongs to the `targets` crate.
//!
//! A digest of these settings tells whether two results are comparable, so a field added here
//! must be left out of the JSON when it has its default.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CostLimits, Digest, Outcome, Playthrough, Threshold};

/// A case's identity across runs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct CaseKey {
    pub target: String,
    /// As stored on disk, punycode and all.
    pub case: String,
}

impl CaseKey {
    pub fn new(target: impl Into<String>, case: impl Into<String>) -> Self {
        Self {
            target: target.into(),
            case: case.into(),
        }
    }
}

impl fmt::Display for CaseKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {:?}", self.case, self.target)
    }
}

/// One game edition: a folder of data, a driver, its cases and its settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Target {
    /// Unique in a lab.
    pub id: String,
    /// Its earlier ids, whose history it takes over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// The catalogue entry that its data should match.
    pub edition: Option<String>,
    pub data: Data,
    pub cases: Vec<Case>,
    pub driver: Driver,
    /// More arguments for the engine.
    pub args: Vec<String>,
    /// Added to the engine's otherwise clean environment.
    pub env: BTreeMap<String, String>,
    /// Takes frames from SDL's dummy video driver, for engines with no screenshot flag.
    pub sdl: Option<SdlCapture>,
    /// Makes it a web page, which a browser plays. The driver is then a command with no words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<BrowserOptions>,
    /// How the built-in engine plays it.
    pub builtin: BuiltinOptions,
    pub threshold: Threshold,
    pub log: LogRules,
    pub traces: TraceRules,
    pub limits: Limits,
    #[serde(skip_serializing_if = "CostLimits::is_default")]
    pub cost: CostLimits,
}

impl Target {
    /// The threshold of one of its cases.
    pub fn threshold_of<'a>(&'a self, case: &'a Case) -> &'a Threshold {
        case.threshold.as_ref().unwrap_or(&self.threshold)
    }

    /// A digest of all that its cases share and that could alter a result, the data aside.
    pub fn settings_digest(&self) -> Digest {
        let Self {
            id: _,
            was: _,
            edition: _,
            data: _,
            cases: _,
            cost: _,
            driver,
            args,
            env,
            sdl,
            browser,
            builtin,
            threshold,
            log,
            traces,
            limits,
        } = self;
        let usual = (
            driver, args, env, sdl, builtin, threshold, log, traces, limits,
        );
        match browser {
            Some(browser) => Digest::of_json(&(usual, browser)),
            None => Digest::of_json(&usual),
        }
    }
}

/// One start of the engine.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Case {
    pub name: String,
    /// Its earlier names, whose history it takes over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// The movie to start, where that is not `name`: a source folder's compiled file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// After the target's arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// In place of the target's; it holds the target's masks too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Threshold>,
    /// In place of the target's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
    /// The lines that its replayed output must be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Attachment>,
    /// Pictures that its frames must match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    /// The frame of a Director movie to start at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_frame: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub play: Option<Playthrough>,
}

impl Case {
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// The files that a worker must fetch to check it.
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        let pictures = self.references.iter().map(|reference| &reference.picture);
        let input = self.play.iter().flat_map(|play| &play.input);
        self.expected.iter().chain(pictures).chain(input)
    }
}

/// A small file that a target names, stored in the lab as a file blob.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Attachment {
    /// As the target file gives it, for messages.
    pub name: String,
    pub digest: Digest,
}

/// A picture that a frame must match, whatever the baseline drew.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reference {
    /// The frame's name; without one, the last frame.
    pub frame: Option<String>,
    pub picture: Attachment,
    pub threshold: Threshold,
}

impl Reference {
    /// Its threshold, with the masks that reviewers drew: those that `in_force` has beyond the case's `own`.
    pub fn threshold_under(&self, own: &Threshold, in_force: &Threshold) -> Threshold {
        let mut threshold = self.threshold.clone();
        threshold
            .masks
            .extend(in_force.masks.iter().skip(own.masks.len()));
        threshold
    }
}

/// A target's folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Data {
    /// The digest of its [`Tree`](crate::Tree); none where the folder was not found.
    pub digest: Option<Digest>,
    pub home: DataHome,
}

/// Where a worker that lacks a target's folder gets it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum DataHome {
    /// From the lab.
    #[default]
    Lab,
    /// Nowhere: it may not leave the machines that have it, under their own games folder.
    Worker { folder: String },
    /// It comes with the build, and the cases are the files there that match the patterns.
    Build {
        folder: String,
        patterns: Vec<String>,
    },
}

/// How to start the engine and where to find what it drew.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Driver {
    Scummvm(ScummvmDriver),
    Command(CommandDriver),
}

impl Default for Driver {
    fn default() -> Self {
        Self::Scummvm(ScummvmDriver::default())
    }
}

/// ScummVM, where a case is a start movie; or, with SDL capture, the id of a game.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ScummvmDriver {
    /// A section of the folder's `scummvm.conf`, or a game's id; none detects the game.
    pub game_id: Option<String>,
    /// Pictures are taken when these hold `screenshot`.
    pub debugflags: Vec<String>,
    /// Engine settings, as they stand in its configuration file.
    pub config: BTreeMap<String, String>,
}

impl Default for ScummvmDriver {
    fn default() -> Self {
        Self {
            game_id: None,
            debugflags: ["fewframesonly", "fast", "screenshot"]
                .map(String::from)
                .into(),
            config: BTreeMap::new(),
        }
    }
}

/// Any other engine. Arguments may hold `{engine}`, `{build}`, `{case}` and `{out}`; no shell
/// reads them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CommandDriver {
    pub command: Vec<String>,
    /// Runs first, in the same folder and under the same limits.
    pub setup: Vec<String>,
    /// A pattern under `{out}`; none judges the case on its log.
    pub frames: Option<String>,
    /// What exit codes mean, by their decimal text.
    pub exit_codes: BTreeMap<String, Outcome>,
}

/// A page that a browser plays. The build is a folder of static files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct BrowserOptions {
    /// Its address in the build, or under `game/` in the target's folder. It may hold `{case}`.
    pub page: String,
    /// `page`, or the selector of a canvas. Without it, the canvas if the page has just one.
    pub picture: Option<String>,
    /// A JavaScript expression whose values are the state trace.
    pub state: Option<String>,
    /// The window's width and height.
    pub size: [u32; 2],
    /// The browser's. Unless the target names one, it is that of the machine which read the target.
    pub version: Option<String>,
}

impl BrowserOptions {
    /// A page's sound is held in memory for the whole of its play.
    pub const MAX_MILLIS: u32 = 3_600_000;
}

impl Default for BrowserOptions {
    fn default() -> Self {
        Self {
            page: "index.html".into(),
            picture: None,
            state: None,
            size: [800, 600],
            version: None,
        }
    }
}

/// Which of SDL's saved screen updates are frames. Repeats are folded first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SdlCapture {
    /// The engine is stopped, and the play complete, after this many frames.
    pub frames: u32,
    /// Leading pictures to drop, such as a splash screen that shows the version.
    pub skip: u32,
}

/// Settings for `--engine builtin`, which takes none of ScummVM's.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct BuiltinOptions {
    /// Frames to play. Without it, `fewframesonly` means what it does to ScummVM.
    pub frames: Option<u32>,
    /// More arguments for `framelab play`.
    pub args: Vec<String>,
    /// Keeps the globals of each frame as a trace.
    pub state: bool,
}

/// Regular expressions that are applied to each line of a log.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct LogRules {
    /// More kinds of error line.
    pub errors: Vec<String>,
    /// Lines that are neither errors nor replayed.
    pub ignore: Vec<String>,
    /// The lines that are replayed, in place of the driver's choice.
    pub replay: Option<Vec<String>>,
    /// More text that varies from run to run.
    pub masks: Vec<String>,
}

/// State traces: files of JSON or JSON Lines, compared by key.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct TraceRules {
    /// A pattern under `{out}`.
    pub files: Option<String>,
    /// Keys that are left out, such as clocks.
    pub masks: Vec<String>,
    /// How far two numbers may be apart.
    pub tolerance: f64,
}

/// What one case may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Limits {
    pub timeout_ms: u64,
    pub log_bytes: u64,
    /// All that it writes: frames, scratch files and changes to its copy of the game.
    pub output_bytes: u64,
    pub frames: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout_ms: 30_000,
            log_bytes: 8 << 20,
            output_bytes: 512 << 20,
            frames: 10_000,
        }
    }
}
