//! Playthroughs: setting an engine up to be played by the preload library, and taking in what that
//! reports.

mod log_times;
mod pictures;
mod plan;
mod recorder;
mod records;
mod steps;
mod stream;

pub(crate) use log_times::{dated_lines, room_for_marks, strip_marks};
pub(crate) use pictures::Spool;
pub use plan::{PlaySetup, UnplayableScript, own_script};
pub(crate) use recorder::{Progress, Recorded, Recorder, STALL_TIMEOUT};
pub use records::Reported;
pub(crate) use steps::{follow, setup_of, with_last_line};
pub use stream::Stream;
