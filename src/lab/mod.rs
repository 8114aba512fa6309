//! Running cases, and what is done with a run afterwards.

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Finish {
        match self {}
    }
}
