//! Runs cases: finds the build, isolates and supervises each engine, and turns what it left into
//! a result. It reaches the lab only through `LabLink`, and knows nothing of how results are
//! stored or which verdict they get.

mod attempt;
mod build;
mod collect;
mod context;
mod cost;
mod driver;
mod error;
mod inspect;
mod isolation;
mod limits;
pub mod playthrough;
pub mod remote;
mod rules;
mod runner;
mod sandbox;
mod store;
mod supervisor;
mod trial;
mod work;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use build::{BuildError, EngineData, LocalBuild};
pub use cost::EarlierBuilds;
pub use driver::{Invocation, Layout, Screen, invocation, invocation_in};
pub use error::WorkError;
pub use framelab_browser::{Browser, NoBrowser};
pub use inspect::Question;
pub use isolation::{Isolation, UnknownIsolation};
pub use sandbox::{BadGrant, Grant, Sandbox};
pub use supervisor::{become_supervisor_if_asked, check_fixed_addresses};
pub use trial::{Trial, TrialSlot, Trials, Tried, lasting};
pub use work::{Event, Options, Places, Summary, run_shard, work};

#[deprecated(note = "use `become_supervisor_if_asked`")]
pub fn become_warden_if_asked() {
    become_supervisor_if_asked();
}

/// A job's panic is passed on when the jobs end; until then the others must be able to stop.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
