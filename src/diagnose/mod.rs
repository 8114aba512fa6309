//! From a change to its cause.

mod bisect;
mod explore;
mod repro;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Search for input that crashes the engine or reaches something new
    Explore(Box<explore::Args>),
    /// Find the first commit that changed a case
    Bisect(Box<bisect::Args>),
    /// Run a stored result's case again here, or print its exact command
    Repro(Box<repro::Args>),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Explore(args) => args.run(),
            Self::Bisect(args) => args.run(),
            Self::Repro(args) => args.run(),
        }
    }
}
