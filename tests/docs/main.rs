//! The documentation: its links lead somewhere, and its tutorial works.

mod links;
#[path = "../support/server.rs"]
mod server;
mod tutorial;
mod units;

use std::path::Path;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
