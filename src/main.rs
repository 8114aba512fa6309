//! The `framelab` command line. Each folder here is a family of subcommands, with a file per
//! subcommand that parses, calls and prints; the work is done in `framelab_flows` and the crates
//! below it. Results go to standard output; progress and diagnostics to standard error.

mod detection;
mod diagnose;
mod exit;
mod fleet;
mod imagediff;
mod lab;
mod movies;
mod observer;
mod output;
mod pictures;
mod player;
mod progress;
mod runtime;
mod server;
mod targets;
mod upkeep;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

/// A test lab for game engines: runs every game headlessly on every build and says what changed.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "Exit codes: 0 nothing new, 1 unapproved news, 2 bad usage or input, \
                  3 incomplete or the lab itself failed."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "one value, made once")]
enum Command {
    #[command(flatten)]
    Lab(lab::Command),
    #[command(flatten)]
    Pictures(pictures::Command),
    #[command(flatten)]
    Targets(targets::Command),
    #[command(flatten)]
    Server(server::Command),
    #[command(flatten)]
    Diagnose(diagnose::Command),
    #[command(flatten)]
    Fleet(fleet::Command),
    #[command(flatten)]
    Detection(detection::Command),
    #[command(flatten)]
    Player(player::Command),
    #[command(flatten)]
    Movies(movies::Command),
    #[command(flatten)]
    ImageDiff(imagediff::Command),
    #[command(flatten)]
    Upkeep(upkeep::Command),
}

fn main() -> ExitCode {
    framelab_worker::become_supervisor_if_asked();
    let cli = Cli::parse();
    exit::set_report_style();
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_env("FRAMELAB_LOG").unwrap_or_else(|_| "warn".into()))
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();
    exit::leave(match cli.command {
        Command::Lab(command) => command.run(),
        Command::Pictures(command) => command.run(),
        Command::Targets(command) => command.run(),
        Command::Server(command) => command.run(),
        Command::Diagnose(command) => command.run(),
        Command::Fleet(command) => command.run(),
        Command::Detection(command) => command.run(),
        Command::Player(command) => command.run(),
        Command::Movies(command) => command.run(),
        Command::ImageDiff(command) => command.run(),
        Command::Upkeep(command) => command.run(),
    })
}
