//! Backtraces, taken from outside the engine with `ptrace`.
//!
//! A hang is looked at when its time is up. A crash is caught in a play of its own, since tracing
//! would disturb one that is judged: LeakSanitizer, for one, refuses to run under it.

mod names;
mod trace;
mod unwind;

pub(super) use trace::{CrashTracer, sample_hang};
pub(super) use unwind::Stack;
