//! Playthroughs: on a small game in C, which shows any fault on demand, and on real engines.

mod backtraces;
mod builtin;
mod elsewhere;
mod exploring;
mod fixture;
mod holding;
mod judging;
mod live;
mod real;
#[path = "../support/server.rs"]
mod server;
mod storing;
