//! Playthroughs with a person at a window: recording a script, and watching a stored case.
//!
//! The engine runs headless on the lab's clock, just as in a run. The window is the lab's own: it
//! shows the engine's pictures at their moments, so what is seen there is what a run records.

mod engine;
mod keys;
mod record;
mod watch;
mod window;

pub use record::{RecordRequest, Recording};
pub(crate) use watch::watch;
