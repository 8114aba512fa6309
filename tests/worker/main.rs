//! Running cases, through the binary: builds, isolation, supervision, drivers and checks.
#![cfg(target_os = "linux")]

mod any_engine;
mod builds;
mod builtin;
mod desk;
mod isolation;
mod logs;
mod misbehaving;
mod pictures;
mod scummvm;
mod seeding;
mod stopping;
