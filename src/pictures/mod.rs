//! Comparing plain pictures.

mod diff;
mod threshold;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Compare two pictures, or two folders of them
    Diff(diff::Args),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Diff(args) => args.run(),
        }
    }
}
