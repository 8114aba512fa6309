//! `framelab work`

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use framelab_buildbot::parse_size;
use framelab_flows::fleet::{DEFAULT_HEARTBEAT, WorkRequest};
use framelab_model::RunId;
use framelab_report::count;
use framelab_report::notice::byte_size;

use super::server::{ServerArgs, users_cache};
use crate::exit::{Exit, Failure, Finish};
use crate::lab::machine::MachineArgs;
use crate::observer::Cases;
use crate::output;
use crate::runtime::block_on;

#[derive(Debug, clap::Args)]
#[command(after_help = "Exits with 0 once every case has been run, whatever the verdicts are.")]
pub struct Args {
    /// The run's number, as `framelab plan` printed it
    #[arg(long, value_name = "RUN")]
    run: RunId,
    /// The shard, from 1 [default: every case of the run that lacks a result]
    #[arg(long, value_name = "N")]
    shard: Option<u32>,
    /// This worker's name in the dashboard [default: the host's name]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// The page of the CI job, for the dashboard to link to
    #[arg(long, value_name = "URL")]
    job_url: Option<String>,
    /// Take only the cases of games that stay on this machine
    #[arg(long, requires = "games")]
    held_only: bool,
    #[command(flatten)]
    files: WorkerFiles,
    /// Seconds between signs of life, to the server and on standard error
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_HEARTBEAT.as_secs(), value_parser = clap::value_parser!(u64).range(1..=30))]
    heartbeat: u64,
    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Debug, clap::Args)]
pub struct WorkerFiles {
    /// The folder of the games that stay on this machine
    #[arg(long, value_name = "DIR", env = "FRAMELAB_GAMES")]
    pub games: Option<PathBuf>,
    /// Where builds, games and baselines are kept between runs [default: the user's cache]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// How much is kept there
    #[arg(long, value_name = "SIZE", default_value = "20GiB", value_parser = parse_size)]
    pub cache_size: u64,
}

impl Args {
    pub fn run(self) -> Finish {
        let lab = self.server.connect()?;
        let cache = self.files.cache.unwrap_or_else(users_cache);
        let own_lab = std::env::var_os("FRAMELAB_LAB").map_or(".framelab".into(), PathBuf::from);
        let mut context =
            self.machine
                .context(cache, (&own_lab, self.server.token_file()), Cases::Listed)?;
        context.options.name = self.name.unwrap_or(context.options.name);
        let mut request = WorkRequest::new(self.run);
        request.shard = self.shard;
        request.job_url = self.job_url;
        request.games = self.files.games;
        request.held_only = self.held_only;
        request.cache_size = self.files.cache_size;
        request.heartbeat = Duration::from_secs(self.heartbeat);

        let worked = block_on(request.work(lab, &context))?;
        let (run, traffic) = (self.run, worked.traffic);
        output::line(match worked.cases {
            0 => format!("Run {run} has nothing left for this worker."),
            cases => format!(
                "Ran {} of {} for run {run}; fetched {}, sent {}.",
                traffic.cases,
                count(cases, "case"),
                byte_size(traffic.fetched_bytes),
                byte_size(traffic.sent_bytes)
            ),
        })?;
        match worked.problem {
            Some(problem) => Err(Failure::incomplete(problem)),
            None => Ok(Exit::Quiet),
        }
    }
}
