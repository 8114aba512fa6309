//! What one attempt at a case produced.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Blob, Digest, LineDifference, Outcome, Threshold};

/// All that an attempt produced, less what varies by nature (its duration, its worker, its raw
/// log). Equal plays give equal outputs, and the lab stores each once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Output {
    pub outcome: Outcome,
    pub ended: Ending,
    /// Whether the case was played to its end, so that it can be a baseline for frames.
    pub complete: bool,
    /// Why the outcome is worse than `failed`, masked: a signal, a sanitizer's summary, a limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// In playing order, with distinct names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Frame>,
    /// The threshold under which pixels were dropped, if any frame's `seen` is not its `kept`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped_under: Option<Threshold>,
    /// The whole masked log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<Digest>,
    /// The masked lines that are replayed, each whole and with its line feed; none if no lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Digest>,
    /// Masked error lines in order, with repeats. What the lab itself found wrong starts with
    /// `framelab: `, and holds no figure that would make a known failure look new.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// The last lines of the masked log, where the outcome is worse than `failed`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log_tail: Vec<String>,
    /// What the movie's own replay found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<Mismatch>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestTotals>,
    /// Where the replayed lines first leave the expected file, which is `old`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unexpected: Option<LineDifference>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<ReferenceCheck>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traces: Vec<Trace>,
}

impl Output {
    /// An output with nothing in it, which is complete if its outcome allows.
    pub fn bare(outcome: Outcome) -> Self {
        Self {
            outcome,
            ended: if outcome.ran() {
                Ending::Engine
            } else {
                Ending::NotStarted
            },
            complete: matches!(outcome, Outcome::Ok | Outcome::Failed | Outcome::Unknown),
            detail: None,
            frames: Vec::new(),
            dropped_under: None,
            log: None,
            replay: None,
            errors: Vec::new(),
            log_tail: Vec::new(),
            mismatches: Vec::new(),
            tests: None,
            unexpected: None,
            references: Vec::new(),
            traces: Vec::new(),
        }
    }

    /// Every blob that the lab must hold for it, each once.
    pub fn blobs(&self) -> Vec<Blob> {
        let pictures = self.frames.iter().map(|frame| Blob::picture(frame.kept));
        let traces = self.traces.iter().map(|trace| trace.kept);
        let texts = self.log.into_iter().chain(self.replay).chain(traces);
        let mut blobs: Vec<Blob> = pictures.chain(texts.map(Blob::file)).collect();
        blobs.sort_unstable();
        blobs.dedup();
        blobs
    }
}

/// What ended an attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It exited, or died.
    Engine,
    /// The lab had all the frames that it asked for: a complete play.
    FrameLimit,
    Time,
    LogCap,
    /// Too many bytes written, or too many frames.
    OutputCap,
    NotStarted,
}

impl Ending {
    /// Whether the lab stopped the engine, at a moment that depends on the machine's speed.
    pub const fn is_cut(self) -> bool {
        !matches!(self, Self::Engine | Self::NotStarted)
    }
}

/// A picture that a case produced.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Frame {
    /// The engine's own number or name for it.
    pub name: String,
    /// What the engine drew.
    pub seen: Digest,
    /// The stored picture that stands for it: within the threshold, the baseline's.
    pub kept: Digest,
    /// The line of the masked log, from 1, at which the engine said that it drew it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl Frame {
    /// A frame that is stored as it was drawn.
    pub fn exact(name: impl Into<String>, picture: Digest) -> Self {
        Self {
            name: name.into(),
            seen: picture,
            kept: picture,
            line: None,
        }
    }
}

/// A state trace, masked and written as JSON Lines. As with a frame, one within the tolerance
/// keeps the baseline's, so that slow drift is caught.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Trace {
    pub name: String,
    pub seen: Digest,
    pub kept: Digest,
}

/// A line on which a movie's own replay disagreed with its recording.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Mismatch {
    pub line: Option<u32>,
    pub got: Option<String>,
    pub expected: Option<String>,
}

/// A movie's own unit tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TestTotals {
    pub passed: u64,
    pub failed: u64,
}

/// How a frame compared with a reference picture.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ReferenceCheck {
    /// The picture's name in the target file.
    pub reference: String,
    /// None where the engine drew no such frame.
    pub frame: Option<String>,
    pub pixels: u64,
    pub passed: bool,
}
