//! `framelab fleet`

use std::net::IpAddr;
use std::path::PathBuf;

use framelab_buildbot::Invitation;
use framelab_flows::fleet::{MasterRequest, join, run_commit};
use framelab_report::printable;

use super::server::users_cache;
use crate::exit::{Exit, Failure, Finish};
use crate::observer::{Cases, context};
use crate::output;
use crate::runtime::block_on;

const DIR: &str = "framelab-fleet";

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Set up and run the dashboard and Buildbot's master, and print the workers' commands
    Start {
        /// The fleet's folder
        #[arg(long, default_value = DIR)]
        dir: PathBuf,
        #[command(flatten)]
        first: First,
    },
    /// Set up and run a worker
    Join {
        /// As `fleet start` prints it; not needed again for the same --dir
        #[arg(
            required_unless_present = "dir",
            env = "FRAMELAB_INVITATION",
            hide_env_values = true
        )]
        invitation: Option<Invitation>,
        /// The worker's folder [default: framelab-NAME]
        #[arg(long)]
        dir: Option<PathBuf>,
        /// The folder of the games that stay on this machine
        #[arg(long, value_name = "DIR")]
        games: Option<PathBuf>,
    },
    /// On the master: run one commit, whatever the path filter says, and exit with its verdict
    Run {
        /// A commit that has been pushed [default: the branch's head]
        commit: Option<String>,
        /// Its branch, or refs/pull/N/head [default: the main branch]
        #[arg(long)]
        branch: Option<String>,
        /// The fleet's folder
        #[arg(long, default_value = DIR)]
        dir: PathBuf,
        /// Only ask for it
        #[arg(long)]
        no_wait: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "For a new fleet.toml")]
pub struct First {
    /// This machine's address on the workers' network, which it listens on [default: 127.0.0.1]
    #[arg(long, value_name = "IP")]
    host: Option<IpAddr>,
    /// The ports to listen on [default: 8420 8010 9989]
    #[arg(long, num_args = 3, value_names = ["DASHBOARD", "BUILDBOT", "WORKERS"])]
    ports: Option<Vec<u16>>,
    /// How many workers there will be [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    workers: Option<u16>,
    /// What git fetches [default: this checkout's origin]
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
    /// The target file [default: that of this folder]
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
}

impl Command {
    pub fn run(self) -> Finish {
        let context = context(users_cache(), Cases::Hidden);
        match self {
            Self::Start { dir, first } => {
                block_on(
                    first
                        .request(dir)?
                        .run(&context, |text| drop(output::text(text))),
                )?;
                Ok(Exit::Quiet)
            }
            Self::Join {
                invitation,
                dir,
                games,
            } => {
                let own = invitation
                    .as_ref()
                    .map(|it| format!("framelab-{}", it.name()).into());
                let dir = dir.or(own).unwrap_or_default();
                match join(&dir, invitation.as_ref(), games.as_deref(), &context)? {}
            }
            Self::Run {
                commit,
                branch,
                dir,
                no_wait,
                json,
            } => {
                let done = block_on(run_commit(
                    &dir,
                    commit.as_deref(),
                    branch.as_deref(),
                    !no_wait,
                    &context,
                ))?;
                output::result(json, &done, |done| {
                    format!(
                        "{}\n",
                        printable(done.summary.as_ref().unwrap_or(&done.page))
                    )
                })?;
                Ok(done.status.map_or(Exit::Quiet, Exit::from))
            }
        }
    }
}

impl First {
    fn request(self, dir: PathBuf) -> Result<MasterRequest, Failure> {
        let mut request = MasterRequest::default();
        request.dir = dir;
        if request.has_settings() && self != Self::default() {
            output::warning("the fleet has a fleet.toml, so the flags for a new one are ignored");
        }
        if self.host.is_some_and(|it| it.is_unspecified()) {
            return Err(Failure::usage(
                "--host takes an address at which workers can reach this machine",
            ));
        }
        let first = &mut request.first;
        first.host = self.host.unwrap_or(first.host);
        first.ports = self
            .ports
            .and_then(|it| it.try_into().ok())
            .unwrap_or(first.ports);
        first.workers = self.workers.unwrap_or(first.workers);
        (request.repository, request.targets) = (self.repository, self.targets);
        Ok(request)
    }
}
