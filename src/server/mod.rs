//! The dashboard and its tokens.

mod serve;
mod sign_in;
mod token;

pub use serve::{DEFAULT_ADDRESS, show};

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Serve the dashboard and the API
    Serve(Box<serve::Serve>),
    /// Make, list and revoke the tokens that people and machines sign in with
    #[command(subcommand)]
    Token(token::Command),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Serve(args) => args.run(),
            Self::Token(command) => command.run(),
        }
    }
}
