//! Movies written as text, and the demo made of them.

mod build;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Work with Director movies written as text
    #[command(subcommand)]
    Movie(MovieCommand),
}

#[derive(Debug, clap::Subcommand)]
pub enum MovieCommand {
    /// Compile a folder of TOML, Lingo and PNG files into a Director file
    Build(build::Args),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Movie(MovieCommand::Build(args)) => build::run(args),
        }
    }
}
