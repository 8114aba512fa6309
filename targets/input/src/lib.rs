//! Input scripts: what a player does, by time or by frame, and the monkey that makes them up.
//! The lab and the built-in engine both read them through this crate, which knows neither.

mod command;
mod keys;
mod monkey;
mod parse;
mod steps;
mod time;

pub use command::{Button, Command, Line, PAD_AXES, PAD_BUTTONS, Place, Script, When};
pub use keys::Key;
pub use monkey::{FIRST_MILLIS, monkey};
pub use parse::{MAX_BYTES, ScriptError};
pub use steps::Step;
pub use time::{MAX_MILLIS, parse_time};
