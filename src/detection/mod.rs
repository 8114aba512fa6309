//! Detection entries and punycode names.

mod add;
mod edit;
mod export;
mod hash;
mod import;
mod lint;
mod log;
mod name;
mod options;
mod remove;
mod scan;
mod search;
mod show;
mod verify;

use crate::exit::Finish;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Make, check and keep ScummVM's detection entries
    #[command(subcommand)]
    Detect(Detect),
    /// Encode and decode ScummVM's punycode file names
    #[command(subcommand)]
    Name(name::Command),
}

#[derive(Debug, clap::Subcommand)]
pub enum Detect {
    /// Make the entry for a game's folder, print its C++ and save it
    Add(Box<add::Args>),
    /// Ask a build of ScummVM whether it detects a folder as the catalogue's edition
    Verify(verify::Args),
    /// Say which editions a game's folder, or a whole collection, holds
    Scan(scan::Args),
    /// Hash one file as an entry does
    Hash(hash::Args),
    /// Find the defects of a table, a dump or the catalogue
    Lint(lint::Args),
    /// Read ScummVM's source or dump into the catalogue
    Import(import::Args),
    /// Write the catalogue, or a part of it, as C++, JSON or DAT
    Export(export::Args),
    /// Find editions in the catalogue
    Search(search::Args),
    /// Print one edition
    Show(show::Args),
    /// Change an edition
    Edit(edit::Args),
    /// Take an edition out of the catalogue
    Remove(remove::Args),
    /// Say who changed what in the catalogue
    Log(log::Args),
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Name(command) => command.run(),
            Self::Detect(Detect::Add(args)) => add::run(*args),
            Self::Detect(Detect::Verify(args)) => verify::run(args),
            Self::Detect(Detect::Scan(args)) => scan::run(args),
            Self::Detect(Detect::Hash(args)) => hash::run(args),
            Self::Detect(Detect::Lint(args)) => lint::run(args),
            Self::Detect(Detect::Import(args)) => import::run(args),
            Self::Detect(Detect::Export(args)) => export::run(args),
            Self::Detect(Detect::Search(args)) => search::run(args),
            Self::Detect(Detect::Show(args)) => show::run(args),
            Self::Detect(Detect::Edit(args)) => edit::run(args),
            Self::Detect(Detect::Remove(args)) => remove::run(args),
            Self::Detect(Detect::Log(args)) => log::run(args),
        }
    }
}
