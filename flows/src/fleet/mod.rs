//! Running on many machines: builds and targets are pushed to a server, a run is planned there,
//! and workers take its shards.

mod buildbot;
mod builds;
mod join;
mod master;
mod plan;
mod python;
mod targets;
mod trigger;
mod work;

pub use buildbot::{BuildbotSetup, set_up_buildbot};
pub use builds::{clear_build, push_build};
pub use join::join;
pub use master::MasterRequest;
pub use plan::PlanRequest;
pub use targets::{PushedTargets, push_targets};
pub use trigger::{Triggered, run_commit};
pub use work::{DEFAULT_HEARTBEAT, WorkRequest, Worked};

/// Call this before reading a token. Engines run as the same user, who may otherwise read this
/// process's environment and memory.
pub fn hide_from_engines() -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    Ok(())
}

/// A key that no other process makes.
pub(crate) fn unique_key() -> String {
    use std::hash::{BuildHasher, RandomState};
    let random = || RandomState::new().hash_one(std::time::SystemTime::now());
    format!("{:016x}{:016x}", random(), random())
}

/// Only the lab's server needs them. Buildbot shows its environment, and hands it to builds.
fn withhold_bucket_keys(command: &mut std::process::Command) {
    for name in [
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
    ] {
        command.env_remove(name);
    }
}
