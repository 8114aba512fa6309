//! Registering and checking game targets.

mod add;
mod check;
mod init;
mod list;
mod selection;

pub use selection::SelectionArgs;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write a framelab.toml for a tree of ScummVM's source
    Init(init::Args),
    /// Register, list and check the games that runs play
    #[command(subcommand)]
    Targets(TargetsCommand),
}

#[derive(Debug, clap::Subcommand)]
pub enum TargetsCommand {
    /// Find the movies in a folder, and add the game to framelab.toml
    Add(add::Args),
    /// List the targets of a target file
    List(list::Args),
    /// Find missing files, duplicates and empty patterns before a run does
    Check(check::Args),
    /// Send the targets, and the games' files that the lab lacks, to its server
    Push(crate::fleet::PushTargets),
}

impl Command {
    pub fn run(self) -> Finish {
        let command = match self {
            Self::Init(args) => return init::run(args),
            Self::Targets(command) => command,
        };
        match command {
            TargetsCommand::Add(args) => add::run(args),
            TargetsCommand::List(args) => list::run(args),
            TargetsCommand::Check(args) => check::run(args),
            TargetsCommand::Push(args) => args.run(),
        }
    }
}
