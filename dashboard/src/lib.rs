//! The HTTP API, the pages and the static HTML report. It shows and records; it decides nothing.
//!
//! `web` has what all routes share. A section of the site is a module, with its templates under
//! `templates/` and its styles and scripts under `assets/`.

mod browse;
mod connections;
mod detection;
mod diagnose;
pub mod fleet;
mod github;
mod imagediff;
mod metrics;
mod monitor;
pub mod offline;
mod openapi;
mod server;
mod session;
mod web;

pub use github::{GitHubSignIn, Team};
pub use server::{ServeError, Server};
pub use web::{BadAddress, Movies, Origin, Prefix, PublicUrl, Settings};
