//! Playthroughs: on a small game in C, which shows any fault on demand, and on real engines.

mod builtin;
mod elsewhere;
mod fixture;
mod holding;
mod judging;
mod live;
mod real;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../support/server.rs"]
mod server;
mod storing;
