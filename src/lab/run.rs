//! `framelab run`: one build over the targets.

use clap::builder::NonEmptyStringValueParser;
use framelab_flows::run::{Part, PlanSettings, RunRequest, ServerRun, resume};
use framelab_flows::targets::Selection;
use framelab_model::Confirm;

use super::engine::EngineArgs;
use super::location::LabDir;
use super::machine::MachineArgs;
use super::revision::RevisionArgs;
use super::show::ShowArgs;
use crate::exit::Finish;
use crate::fleet::Access;
use crate::observer::Cases;
use crate::runtime::block_on;
use crate::targets::SelectionArgs;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// A name for the target file, if its place varies; a target that leaves its list is news
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), conflicts_with = "resume")]
    list: Option<String>,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    plan: PlanArgs,
    /// Finish a run that was interrupted: by number, label or commit [default: the latest]
    #[arg(long, value_name = "RUN", num_args = 0..=1, default_missing_value = "latest", conflicts_with_all = [
        "label", "series", "reuse", "confirm", "confirm_budget", "repo", "commit", "branch", "target", "case", "screenshots",
    ])]
    resume: Option<String>,
    #[command(flatten)]
    revision: RevisionArgs,
    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    show: ShowArgs,
    #[command(flatten)]
    remote: RemoteArgs,
}

/// How a run is named and judged.
#[derive(Debug, Clone, clap::Args)]
pub struct PlanArgs {
    /// A name for the build, such as its version
    #[arg(long, value_name = "TEXT")]
    pub label: Option<String>,
    /// The line of comparable builds that it belongs to [default: builtin for that engine, else default]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub series: Option<String>,
    /// Skip cases whose build, data and settings are those of an earlier run, and take its results
    #[arg(long)]
    pub reuse: bool,
    /// Run a changed or broken case up to N more times, to see whether it is flaky
    #[arg(long, value_name = "N", default_value_t = Confirm::default().attempts, value_parser = clap::value_parser!(u32).range(..=20))]
    pub confirm: u32,
    /// The most such further attempts in the whole run [default: 20, or one per 50 cases]
    #[arg(long, value_name = "N")]
    pub confirm_budget: Option<u32>,
}

impl From<PlanArgs> for PlanSettings {
    fn from(args: PlanArgs) -> Self {
        let mut settings = Self::default();
        settings.label = args.label;
        settings.series = args.series;
        settings.reuse = args.reuse;
        settings.confirm.attempts = args.confirm;
        settings.confirm.budget = args.confirm_budget;
        settings
    }
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "On a server")]
struct RemoteArgs {
    /// Record the run in the lab at this address, and not in one on this machine
    #[arg(long, value_name = "URL", conflicts_with_all = ["resume", "html"])]
    server: Option<String>,
    /// Run only the I-th of N parts; N jobs that do so make one run
    #[arg(long, value_name = "I/N", requires = "server")]
    shard: Option<Part>,
    /// Jobs with one key make one run [default with --shard: the build, its libraries, the targets and commit]
    #[arg(long, value_name = "TEXT", requires = "server", value_parser = NonEmptyStringValueParser::new())]
    key: Option<String>,
    /// The page of the CI job, for the run's page to link to
    #[arg(long, value_name = "URL", requires = "server")]
    job_url: Option<String>,
    #[command(flatten)]
    access: Access,
}

impl Args {
    pub fn run(self) -> Finish {
        self.show.check()?;
        let context = self.machine.context(
            self.lab.cache(),
            (&self.lab.dir, self.remote.access.token_file()),
            Cases::Counted,
        )?;
        let (engine, selection) = (self.engine.into(), Selection::from(self.selection));
        if let Some(run) = &self.resume {
            let lab = self.lab.open()?;
            let run = lab.find_run(run)?;
            block_on(resume(&lab, run, engine, selection.file, &context))?;
            return self.show.show(&lab, &lab.report(run)?);
        }
        let mut request = RunRequest::default();
        request.engine = engine;
        request.selection = selection;
        request.list = self.list;
        request.lab = self.remote.server.is_none().then(|| self.lab.dir.clone());
        request.settings = self.plan.into();
        request.revision = self.revision.into();
        let prepared = request.prepare(&context)?;

        let remote = self.remote;
        if let Some(server) = &remote.server {
            let run = ServerRun::new(prepared, remote.shard, remote.key, remote.job_url)?;
            let report = block_on(run.run_on(remote.access.connect(server)?, &context))?;
            return self.show.show_without_pictures(&report);
        }
        let lab = self.lab.create()?;
        let run = block_on(prepared.run_in(&lab, &context))?;
        self.show.show(&lab, &lab.report(run)?)
    }
}
