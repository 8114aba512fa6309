//! The library that the lab loads into an engine's process, and the way in which the two talk.
//!
//! The library owns the engine's clock, date, randomness and input, and reports its pictures and
//! sound. It knows nothing of baselines or verdicts. Its source is in `library/`; none of it is
//! linked into the lab, where it would replace the lab's own clock.

pub mod protocol;
mod reporter;

pub use reporter::Reporter;

/// The shared object, for `LD_PRELOAD`.
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.so"));
