//! `framelab bisect`: the first commit that changed a case.

use std::path::PathBuf;

use framelab_flows::bisect::{Answer, BisectRequest, BuildCommand, bisect};

use crate::exit::{Exit, Finish};
use crate::fleet::{TOKEN_VARIABLE, secret};
use crate::lab::location::LabDir;
use crate::lab::machine::MachineArgs;
use crate::observer::Cases;
use crate::output;
use crate::runtime::block_on;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exits with 0 when one commit is found, with 3 when several suspects are left, and with 2 when \
                        the case is the same at both ends."
)]
pub struct Args {
    /// The case, by stored or decoded name; or the address of its page in a dashboard
    #[arg(value_name = "CASE|URL")]
    case: String,
    /// Its target, where several have such a case
    #[arg(long)]
    target: Option<String>,
    /// The run whose change is looked into, which gives the case's settings and both commits
    /// [default: the latest, unless --good and --bad are given]
    #[arg(long)]
    run: Option<String>,
    /// A commit that does not have the change
    #[arg(long, value_name = "COMMIT")]
    good: Option<String>,
    /// A later commit that has it
    #[arg(long, value_name = "COMMIT")]
    bad: Option<String>,
    /// The engine's git repository [default: the run's, or the current folder]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// The target file [default: the run's, or the one in the current folder]
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// Take pictures of a ScummVM target that does not ask for them
    #[arg(long, conflicts_with = "run")]
    screenshots: bool,
    /// The series whose results and builds are reused [default: the run's, or default]
    #[arg(long, value_name = "NAME", conflicts_with = "run")]
    series: Option<String>,
    /// A file that holds a reviewer's token for the server [default: $FRAMELAB_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

/// How to make the engine from its source.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Building")]
struct BuildArgs {
    /// A shell command that builds the engine in a checkout; without it, only stored results and builds are used
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// What it makes, from the checkout's top: an executable, a folder or an archive
    #[arg(long, value_name = "PATH", default_value = "scummvm")]
    engine: PathBuf,
    /// The executable within a folder or archive [default: scummvm]
    #[arg(long, value_name = "PATH")]
    exe: Option<String>,
}

impl Args {
    pub fn run(self) -> Finish {
        let context =
            self.machine
                .context(self.lab.cache(), (&self.lab.dir, None), Cases::Hidden)?;
        let BuildArgs { build, engine, exe } = self.build;
        let mut request = BisectRequest::default();
        request.lab = self.lab.dir;
        request.token = secret(self.token_file.as_deref(), TOKEN_VARIABLE)?;
        request.case = self.case;
        request.target = self.target;
        request.run = self.run;
        request.good = self.good;
        request.bad = self.bad;
        request.repo = self.repo;
        request.targets = self.targets;
        request.screenshots = self.screenshots;
        request.series = self.series;
        request.build = build.map(|shell| BuildCommand::new(shell, engine, exe));
        let answer = block_on(bisect(&request, &context))?;
        output::result(self.json, &answer, Answer::text)?;
        Ok(Exit::Incomplete.unless(answer.commit.is_some()))
    }
}
