//! Movies written as text, and the demo made of them.

mod browser;
mod build;
mod demo;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run the sample movies twice on the built-in engine, and show what changed
    Demo(demo::Args),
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
            Self::Demo(args) => demo::run(args),
            Self::Movie(MovieCommand::Build(args)) => build::run(args),
        }
    }
}
