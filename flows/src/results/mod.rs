//! What is done with a stored run: comparing it, reading a case's log, deciding on its changes.

mod choice;
mod compare;
mod log;
mod review;

pub use choice::choose_one;
pub use compare::{RunComparison, compare};
pub use log::LogRequest;
pub use review::{ReviewRequest, Reviewed};
