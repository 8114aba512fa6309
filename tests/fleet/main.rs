//! Running on many machines. `buildbot` drives a real master, two real workers and real ScummVM;
//! the other modules use the same commands without Buildbot, on a scripted engine.

#[path = "../support/browser.rs"]
mod browser;
#[path = "../support/server.rs"]
mod server;

mod access;
mod buildbot;
mod cache;
mod ci_jobs;
mod init;
mod libraries;
mod notices;
mod over;
mod pages;
mod proxy;
mod rig;
mod services;
mod stale;
mod transfers;
mod work;
