//! Looking after a lab and an installation.

mod backup;
mod completions;
mod doctor;
mod fsck;
mod gc;
mod store;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Check the database and every stored file
    Fsck(fsck::Args),
    /// Remove old runs, by age, count or size
    Gc(gc::Args),
    /// Copy the lab, even while it is in use
    Backup(backup::Args),
    /// Keep the lab's files on its disk or in S3
    #[command(subcommand)]
    Store(store::Command),
    /// Say what is missing on this machine
    Doctor(doctor::Args),
    /// Print a script that completes commands in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Fsck(args) => args.run(),
            Self::Gc(args) => args.run(),
            Self::Backup(args) => args.run(),
            Self::Store(command) => command.run(),
            Self::Doctor(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}
