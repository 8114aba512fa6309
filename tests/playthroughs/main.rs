//! Playthroughs: on a small game in C, which shows any fault on demand, and on real engines.

mod builtin;
mod elsewhere;
mod fixture;
mod holding;
mod judging;
mod live;
mod real;
#[path = "../support/server.rs"]
mod server;
mod storing;
