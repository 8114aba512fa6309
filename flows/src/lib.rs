//! What framelab does when it needs both sides, the lab that stores and the worker that runs: a
//! run, a shard, bisect, repro and explore, with the git ancestry, targets and checks that they rest on.
//!
//! It knows no command line, terminal or exit code. Results are return values, progress and
//! warnings are [`Event`]s, and an [`Error`] says whether the input was at fault. A program that
//! runs cases must first call [`framelab_worker::become_supervisor_if_asked`].

#![warn(missing_docs, unreachable_pub)]

pub mod bisect;
pub mod catalogue;
mod context;
pub mod demo;
mod detect;
pub mod doctor;
mod engine;
mod error;
pub mod explore;
pub mod fleet;
mod git;
pub mod imported;
mod leftovers;
pub mod live;
mod locator;
pub mod movie;
pub mod outline;
pub mod pictures;
mod probe;
mod refusal;
pub mod repro;
pub mod results;
mod revision;
pub mod run;
mod shard;
mod shortfall;
mod staging;
mod stale;
pub mod targets;

pub use context::{Context, Event, Observer, default_cache};
pub use engine::Engine;
pub use error::{Error, Result};
pub use refusal::Refusal;
pub use revision::RevisionQuery;
pub use shortfall::Shortfall;
