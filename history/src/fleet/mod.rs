//! What a fleet adds to a lab: builds and targets pushed ahead of a run, how far each shard has
//! come, who is at work on it, and what people have been told. There is no queue here: the lab
//! knows only what was planned and what has come back.

mod needs;
mod notices;
mod progress;
mod pushed;
mod shifts;

pub use notices::Watched;
pub use progress::{RunProgress, ShardProgress};
pub use pushed::{PushedBuild, TargetList};
pub use shifts::{Shift, ShiftReport, ShiftState};
