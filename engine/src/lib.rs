//! A headless, deterministic Director player, and a compiler that makes Director files from text.
//! It uses no lab crate: the lab starts it as a process, like any other engine.
//!
//! The player is built in layers, each importing only from those before it:
//! `format` → [`movie`] (cast and score) → [`lingo`] → `playback` → `compositor` → `host`.
//! [`play`] is the way in.

pub mod author;
mod compositor;
mod format;
mod geometry;
mod host;
pub mod limits;
pub mod lingo;
pub mod movie;
mod playback;

pub use host::outline;
pub use host::{Output, PlayError, Played, Screen, play, play_on};
pub use movie::Version;
pub use playback::{Clock, Ending, InputError, InputScript, Settings, clickable_areas};
