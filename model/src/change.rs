//! How two outputs differ.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Backtrace, Cost, CostChange, Digest, PlayReport, Quarantine, Rect, RunId};

/// Red, green, blue and alpha.
pub type Rgba = [u8; 4];

/// A picture's size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// Two pictures, measured under a threshold's tolerance and masks.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub old_size: Size,
    pub new_size: Size,
    /// Pixels that differ, with those that only one picture has.
    pub pixels: u64,
    /// From 0, not to be seen, to 1. It ranks changes and never decides one.
    pub visibility: f32,
    /// Boxes round the pixels that differ, largest first.
    pub regions: Vec<Rect>,
    pub cause: Option<Cause>,
}

/// What accounts for the difference between two pictures.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Cause {
    Resized {
        old: Size,
        new: Size,
    },
    /// One of the two is all one colour, and the other is not.
    Blank {
        was_blank: bool,
    },
    /// The same shapes in other colours.
    Recoloured {
        /// The mapping that covers most pixels.
        #[schema(value_type = Vec<u32>)]
        from: Rgba,
        #[schema(value_type = Vec<u32>)]
        to: Rgba,
        /// The part of the differing pixels that it explains, from 0 to 1.
        share: f32,
        /// Whether `from` is the old picture's background.
        background: bool,
    },
    Moved {
        region: Rect,
        dx: i32,
        dy: i32,
    },
}

/// The ways in which a frame can change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Pixels,
    Resized,
    Added,
    Missing,
}

/// A frame that is past the threshold. Frames pair by number or name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FrameChange {
    pub frame: String,
    pub kind: ChangeKind,
    /// 0 for a frame that only one side has.
    pub pixels: u64,
    /// The stored pictures.
    pub old: Option<Digest>,
    pub new: Option<Digest>,
    /// From 0, not to be seen, to 1.
    pub visibility: f32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<Rect>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
}

impl FrameChange {
    /// Whether it is a change only because one of its two stored pictures is lost or damaged.
    pub fn lacks_picture(&self) -> bool {
        self.kind == ChangeKind::Pixels && self.pixels == 0
    }
}

/// The first line at which two texts differ. A side that has ended has no text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LineDifference {
    /// From 1.
    pub line: u64,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// The first record in which a key of a state trace differs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TraceChange {
    pub trace: String,
    /// The record's own `frame`, or else its position from 1.
    pub frame: String,
    /// Such as `globals.score`; empty where a whole record or trace is on one side only.
    pub key: String,
    /// As JSON; none where that side lacks the key.
    pub old: Option<String>,
    pub new: Option<String>,
}

/// The kinds of explanation, from the one that should worry a maintainer most.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ExplanationKind {
    Resized,
    /// Pixels differ, and no simple rule says how.
    Redrawn,
    /// The engine draws nothing where it drew something, or the reverse.
    Blank,
    Recoloured,
    Moved,
    Dropped,
    Inserted,
    /// The same pictures, earlier, later or held longer.
    Timing,
    BlankFirstFrame,
}

/// One line on how a case's frames changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Explanation {
    pub kind: ExplanationKind,
    /// With this case's own figures.
    pub text: String,
    /// The same for like changes in other cases, and a title for the group of them.
    pub group: String,
}

/// All the ways in which an output differs from its baseline.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Comparison {
    /// Listed whatever the verdict.
    pub frame_changes: Vec<FrameChange>,
    /// The first is the one that covers most of the change.
    pub explanations: Vec<Explanation>,
    pub new_errors: Vec<String>,
    pub gone_errors: Vec<String>,
    /// The first replayed line that differs.
    pub replay: Option<LineDifference>,
    pub trace_changes: Vec<TraceChange>,
    /// For a playthrough. Its `frame_changes` has the first of each run of pictures that differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub play: Option<PlayReport>,
    /// For a crash or a hang that is news. It has no part in the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backtrace: Option<Backtrace>,
    /// That of the first attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// Rises that are news.
    pub cost_changes: Vec<CostChange>,
    /// Smaller rises that are sure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cost_notes: Vec<CostChange>,
    /// `WARNING:` and `STUB` lines that the baseline's log lacks. They have no part in the verdict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_warnings: Vec<String>,
    /// The last run of a baseline's branch that gave the output to which it has come back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returns_to: Option<RunId>,
    /// What differed inside the engine when the change was seen, such as a sprite. It has no part in the verdict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub engine_changes: Vec<String>,
    /// The one that held for the case in this run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quarantine: Option<Quarantine>,
}

/// A commit of the engine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Commit {
    pub id: String,
    /// The first line of its message.
    pub subject: String,
}

/// The commits that may have made a change. Not every commit is tested, so the one that first
/// shows a change need not be the one that made it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Suspects {
    /// The last commit known to be without it.
    pub good: String,
    /// The first commit known to have it. The suspects are those of `good..bad`.
    pub bad: String,
    /// What `bisect` narrowed them to, oldest first; empty if it has not been run.
    pub bisected: Vec<Commit>,
}
