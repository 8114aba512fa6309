//! Movies written as text, and the demo made of them.

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Finish {
        match self {}
    }
}
