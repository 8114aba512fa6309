//! What a fleet adds to a lab: builds and targets pushed ahead of a run, how far each shard has
//! come, who is at work on it, and what people have been told. There is no queue here: the lab
//! knows only what was planned and what has come back.

mod commits;
mod needs;
mod notices;
mod progress;
mod pushed;
mod sessions;
mod together;

pub(crate) use needs::Inputs;

pub use commits::{Comment, Latest, PullRequest};
pub use notices::Watched;

/// Pushed builds and targets, progress, workers and notices. [`Lab::fleet`](crate::Lab::fleet) gives it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Fleet<'a> {
    pub(crate) lab: &'a crate::Lab,
}

#[deprecated(note = "use `framelab_model::PushedBuild`")]
pub type PushedBuild = framelab_model::PushedBuild;
#[deprecated(note = "use `framelab_model::RunProgress`")]
pub type RunProgress = framelab_model::RunProgress;
#[deprecated(note = "use `framelab_model::ShardProgress`")]
pub type ShardProgress = framelab_model::ShardProgress;
#[deprecated(note = "use `framelab_model::TargetList`")]
pub type TargetList = framelab_model::TargetList;
#[deprecated(note = "use `framelab_model::WorkerSession`")]
pub type Shift = framelab_model::WorkerSession;
#[deprecated(note = "use `framelab_model::SessionReport`")]
pub type ShiftReport = framelab_model::SessionReport;
#[deprecated(note = "use `framelab_model::SessionState`")]
pub use framelab_model::SessionState as ShiftState;
