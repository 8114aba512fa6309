//! Running on many machines, on a scripted engine. Only `buildbot` starts Buildbot; the other
//! modules use the same commands without it.

#[path = "../support/browser.rs"]
mod browser;
#[path = "../support/samples.rs"]
mod samples;
#[path = "../support/server.rs"]
mod server;

mod access;
mod bucket;
mod buildbot;
mod cache;
mod ci_jobs;
mod init;
mod libraries;
mod notices;
mod over;
mod pages;
mod proxy;
mod pulls;
mod rig;
mod services;
mod stale;
#[path = "../support/stores.rs"]
mod stores;
mod transfers;
mod work;
