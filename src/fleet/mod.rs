//! Running on many machines.

mod build_clear;
mod build_push;
mod init;
mod machines;
mod note;
mod notices;
mod plan;
mod server;
mod status;
mod targets_push;
mod work;

pub use notices::NoticeArgs;
pub use server::{Access, TOKEN_VARIABLE, secret};
pub use targets_push::PushTargets;
pub use work::WorkerFiles;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run every commit on several machines: one command on the master, and one on each worker
    #[command(subcommand)]
    Fleet(machines::Command),
    /// Send engine builds to a lab's server
    #[command(subcommand)]
    Build(BuildCommand),
    /// Plan a run of a pushed build on a server, for workers to take its shards
    Plan(Box<plan::Args>),
    /// Run a shard of a planned run, fetching the build and the games from the server
    Work(work::Args),
    /// Ask a server what has come of a run, and exit with its verdict
    Status(status::Args),
    /// Tell a server of a commit that has no run, for its status on GitHub
    Note(note::Args),
    /// Set up a fleet whose Buildbot you start yourself
    #[command(subcommand)]
    Buildbot(BuildbotCommand),
}

#[derive(Debug, clap::Subcommand)]
pub enum BuildCommand {
    /// Upload the files that the lab lacks, and print the build's digest
    Push(build_push::Args),
    /// Before building, remove the last build's program and its copies from this checkout
    Clear(build_clear::Args),
}

#[derive(Debug, clap::Subcommand)]
pub enum BuildbotCommand {
    /// Write a master's and its workers' folders from one settings file, or update them
    Init(init::Args),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Build(BuildCommand::Push(args)) => args.run(),
            Self::Build(BuildCommand::Clear(args)) => args.run(),
            Self::Fleet(command) => command.run(),
            Self::Note(args) => args.run(),
            Self::Plan(args) => args.run(),
            Self::Work(args) => args.run(),
            Self::Status(args) => args.run(),
            Self::Buildbot(BuildbotCommand::Init(args)) => args.run(),
        }
    }
}
