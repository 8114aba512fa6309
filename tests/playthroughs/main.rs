//! Playthroughs: on a small game in C, which shows any fault on demand, and on real engines.

mod backtraces;
#[path = "../support/browser.rs"]
mod browser;
mod builtin;
mod elsewhere;
mod exploring;
mod fixture;
mod holding;
mod inspecting;
mod judging;
mod live;
mod pages;
mod real;
mod ruffle;
#[path = "../support/server.rs"]
mod server;
mod storing;
mod watching;
