//! Buildbot's hook and mirror, and `ci/fleet`. The scenarios of a whole fleet are in `tests/buildbot`.

mod commands;
mod host;
#[allow(dead_code, reason = "the scenarios use the rest")]
mod master;
mod refs;
mod script;
