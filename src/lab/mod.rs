//! Running cases, and what is done with a run afterwards.

pub mod git;
pub mod location;
pub mod revision;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Finish {
        match self {}
    }
}
