//! Running cases, through the binary: builds, isolation, supervision, drivers and checks.
#![cfg(target_os = "linux")]

mod addresses;
mod any_engine;
mod builds;
mod builtin;
mod dependencies;
mod detection;
mod fixture;
mod isolation;
mod lingo;
mod logs;
mod misbehaving;
mod pictures;
mod recipes;
#[path = "../support/samples.rs"]
mod samples;
mod sandbox;
mod scummvm;
mod seeding;
mod stopping;
