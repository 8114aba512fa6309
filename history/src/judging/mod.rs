//! The way from a result to a stored verdict.
//!
//! It has three steps, so that no writer waits for a picture to be decoded: take a [`Snapshot`],
//! evaluate it with no lock held, and store the verdict if the snapshot still holds. Otherwise it
//! starts again. Results, late baselines, masks, reviews and reuse all go this way.

pub(crate) mod absent;
mod evaluate;
pub(crate) mod identity;
mod queue;
mod rejudge;
mod retry;
mod snapshot;
mod store;

pub(crate) use evaluate::{Inputs, Judged};
pub(crate) use queue::{Queue, Scope};
pub(crate) use snapshot::{AttemptRow, Snapshot};
pub(crate) use store::store;
