//! From a change to its cause.

mod bisect;
mod explore;
mod inspect;
mod repro;
mod stored;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Search for input that crashes the engine or reaches something new
    Explore(Box<explore::Args>),
    /// Find the first commit that changed a case
    Bisect(Box<bisect::Args>),
    /// Run a stored result's case again here, or print its exact command
    Repro(Box<repro::Args>),
    /// Show the sprites, globals and call stack at a moment of a stored result
    Inspect(Box<inspect::Args>),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Explore(args) => args.run(),
            Self::Bisect(args) => args.run(),
            Self::Inspect(args) => crate::runtime::block_on(args.run()),
            Self::Repro(args) => args.run(),
        }
    }
}
