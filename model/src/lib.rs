//! The lab's vocabulary as plain data, and the wire format between a worker and the lab.
//! Nothing here reads a file, a socket or a database, and nothing here decides a verdict.

mod backtrace;
mod bucket;
mod build;
mod change;
mod cost;
mod digest;
mod exploration;
mod fleet;
mod inspection;
mod link;
mod output;
mod paged;
mod playthrough;
mod quarantine;
mod recipe;
mod recording;
mod report;
mod review;
mod run;
mod target;
mod threshold;
mod time;
mod tree;
mod verdict;

pub use backtrace::{Backtrace, Call};
pub use bucket::{BlobLink, BucketInfo, UploadOffer};
pub use build::{Build, BuildKind};
pub use change::{
    Cause, ChangeKind, Commit, Comparison, Difference, Explanation, ExplanationKind, FrameChange,
    LineDifference, Rgba, Size, Suspects, TraceChange,
};
pub use cost::{Cost, CostChange, CostKind, CostLimits, CostPoint, Slowdown};
pub use digest::{BadDigest, Digest};
pub use exploration::{Exploration, ExploredCase, Finding, FindingKind};
pub use fleet::{
    CommitNote, CommitState, PushedBuild, RunProgress, RunState, SessionReport, SessionState,
    ShardHolders, ShardProgress, TargetList, WorkerSession,
};
pub use inspection::{Attachments, EngineState, SpriteState, WantedAttachments};
pub use link::{
    Again, Assignment, Blob, BlobKind, CaseResult, CompactShard, LabLink, LinkError, Receipt,
    Reply, Shard, Submission,
};
pub use output::{Ending, Frame, Mismatch, Output, ReferenceCheck, TestTotals, Trace};
pub use paged::Paged;
pub use playthrough::{
    FirstDifference, Moment, PlayReport, Playthrough, TimeMask, Timeline, TrackKind,
};
pub use quarantine::Quarantine;
pub use recipe::{Bisection, Recipe};
pub use recording::{Extent, Recording};
pub use report::{CaseReport, Counts, Note, RunReport, RunSummary, Status};
pub use review::{Decision, Review};
pub use run::{Confirm, Origin, Plan, PlannedTarget, Revision, RunId, RunKind};
pub use target::{
    Attachment, BrowserOptions, BuiltinOptions, Case, CaseKey, CommandDriver, Data, DataHome,
    Driver, Limits, LogRules, Reference, ScummvmDriver, SdlCapture, Target, TraceRules,
};
pub use threshold::{Allowance, Rect, Threshold};
pub use time::Time;
pub use tree::{BadPath, Tree, TreeEntry};
pub use verdict::{Outcome, UnknownWord, Verdict};
