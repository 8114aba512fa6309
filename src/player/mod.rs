//! The built-in Director player.

mod play;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Play(play::Play),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Play(play) => play.run(),
        }
    }
}
