//! Registering and checking game targets.

mod selection;
mod sources;

pub use selection::{Prepared, Selection};

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Finish {
        match self {}
    }
}
