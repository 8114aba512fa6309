//! `framelab explore`: search for input that breaks the engine.

use std::path::PathBuf;
use std::time::Duration;

use framelab_flows::Engine;
use framelab_flows::explore::{ExploreRequest, ServedRun};
use framelab_flows::targets::Selection;
use framelab_model::{FindingKind, RunId};

use crate::exit::{Exit, Finish};
use crate::fleet::{Access, WorkerFiles};
use crate::lab::engine::EngineArgs;
use crate::lab::location::LabDir;
use crate::lab::machine::MachineArgs;
use crate::observer::Cases;
use crate::output;
use crate::runtime::block_on;
use crate::targets::SelectionArgs;

#[derive(Debug, clap::Args)]
#[command(
    mut_arg("jobs", |jobs| jobs.help("Plays to run at once [default: one per core]")),
    after_help = "The exit code is 1 on a crash, a hang or a difference between the builds, and \
    otherwise 3 if a case could not be played or the search was stopped."
)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    /// An earlier build: report the shortest input on which the two differ
    #[arg(long, value_name = "PATH")]
    against: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionArgs,
    /// How long to search, such as 10m
    #[arg(long = "for", value_name = "TIME", value_parser = framelab_flows::movie::time)]
    time: u32,
    /// Where the scripts go; the search goes on from those that are there
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The seed of the input [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Play the plain monkey in place of the search, to compare them
    #[arg(long)]
    monkey: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Take the build and the cases from this run on a server
    #[arg(long, value_name = "RUN", requires = "server", conflicts_with_all = ["EngineArgs", "SelectionArgs"])]
    run: Option<RunId>,
    /// Only those of this shard, from 1
    #[arg(long, value_name = "N", requires = "run")]
    shard: Option<u32>,
    /// The address of `framelab serve`, for --run
    #[arg(long, value_name = "URL", env = "FRAMELAB_SERVER")]
    server: Option<String>,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    files: WorkerFiles,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(mut self) -> Finish {
        self.machine.jobs = (self.machine.jobs).or(std::thread::available_parallelism().ok());
        let context = self.machine.context(
            self.files.cache.unwrap_or_else(|| self.lab.cache()),
            (&self.lab.dir, self.access.token_file()),
            Cases::Hidden,
        )?;
        let (selection, time) = (
            Selection::from(self.selection),
            Duration::from_millis(self.time.into()),
        );
        let engine = match self.run {
            Some(_) => Engine::default(),
            None => selection.engine_or_own(self.engine.into())?,
        };
        let against = self
            .against
            .map(|path| Engine::new(Some(path), engine.exe.clone()));
        let mut request = ExploreRequest::new(engine, selection, self.out, time);
        (request.against, request.seed, request.is_monkey) = (against, self.seed, self.monkey);
        let done = match self.run.zip(self.server) {
            Some((run, server)) => {
                let mut run = ServedRun::new(self.access.connect(&server)?, run);
                (run.shard, run.games, run.cache_size) =
                    (self.shard, self.files.games, self.files.cache_size);
                block_on(request.explore_run(&run, &context))?
            }
            None => block_on(request.explore(&context))?,
        };
        output::result(self.json, &done, framelab_report::exploration_text)?;
        let is_whole = !done.stopped
            && done
                .cases
                .iter()
                .all(|it| it.problem.is_none() && it.plays > 0);
        Ok(
            match done.findings.iter().any(|it| it.kind != FindingKind::Error) {
                true => Exit::News,
                false => Exit::Incomplete.unless(is_whole),
            },
        )
    }
}
