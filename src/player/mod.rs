//! The built-in Director player.

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Finish {
        match self {}
    }
}
