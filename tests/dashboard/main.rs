//! The dashboard, through HTTP and in a real browser.

mod access;
mod api;
#[path = "../support/browser.rs"]
mod browser;
mod history;
mod journey;
mod misleading;
mod pages;
mod real;
mod review;
#[path = "../support/samples.rs"]
mod samples;
#[path = "../support/server.rs"]
mod server;
mod synthetic;
mod together;
mod viewer;
