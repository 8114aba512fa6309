//! `framelab repro`: a stored result's case, on this machine.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use framelab_history::diagnose::Recipe;
use framelab_model::{LabLink, Origin, RunId, RunKind};
use framelab_worker::remote::RemoteLab;
use framelab_worker::{LocalBuild, Screen};

use super::locator::BuildLocator;
use super::probe::Subject;
use super::remote::Address;
use super::script;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::choice::choose_one;
use crate::lab::engine::EngineArgs;
use crate::lab::execute::{MachineArgs, runtime, stop_on_signal};
use crate::lab::location::LabDir;
use crate::lab::show::ShowArgs;
use crate::output;

/// The series of results that came from a server.
pub const SERIES: &str = "repro";

#[derive(Debug, clap::Args)]
#[command(
    after_help = "The new result is compared with the stored one: exit code 0 means that it was reproduced."
)]
pub struct Args {
    /// A run's number, label or commit; or the address of a case's page in a dashboard
    #[arg(value_name = "RUN|URL")]
    run: String,
    /// The case, by stored or decoded name; not with an address
    case: Option<String>,
    /// Its target, where several have such a case
    #[arg(long, requires = "case")]
    target: Option<String>,
    /// Run it on this build, and not on the result's own
    #[arg(long, value_name = "PATH")]
    engine: Option<PathBuf>,
    /// The executable within that folder or archive [default: scummvm]
    #[arg(long, value_name = "PATH", requires = "engine")]
    exe: Option<String>,
    /// A target file that says where the game is, for data that the lab does not hold
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// A file that holds a reviewer's token for the server [default: $FRAMELAB_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    print: PrintArgs,
    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    show: ShowArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "To run it yourself")]
#[group(multiple = true, conflicts_with_all = ["json", "junit", "markdown", "html"])]
struct PrintArgs {
    /// Set the case up in a folder, and print the exact command
    #[arg(long)]
    print: bool,
    /// The same, for a visible window
    #[arg(long)]
    window: bool,
    /// The same, under a debugger
    #[arg(long, value_name = "COMMAND", num_args = 0..=1, default_missing_value = "gdb --args")]
    debugger: Option<String>,
    /// That folder, which must be new or empty [default: a new temporary one]
    #[arg(long = "dir", value_name = "DIR")]
    folder: Option<PathBuf>,
}

/// Where the result is.
enum Source {
    Here(RunId),
    Server(Address, Arc<RemoteLab>),
}

impl Args {
    pub fn run(self) -> Finish {
        self.show.check()?;
        runtime()?.block_on(async {
            let (source, link, recipe, origin) = self.find().await?;
            let cache = self.lab.cache();
            let mut locator = BuildLocator::new(link, &cache)?;
            let build = match self.engine.clone() {
                None => locator.build(&recipe.build, &origin).await?.ok_or_else(|| {
                    Failure::usage(format!(
                        "the lab does not hold the build {}, and it is not where it was: name it, or another, with --engine",
                        recipe.build.digest.short()
                    ))
                })?,
                engine => EngineArgs { engine, exe: self.exe.clone() }.resolve(&cache)?,
            };
            let folder = locator.game(&recipe.target, self.targets.clone().or(origin.targets.map(PathBuf::from))).await?;
            let mut subject = Subject { target: recipe.target.clone(), folder };
            if self.print.is_wanted() {
                return self.print.print(&subject, &build);
            }
            let (lab, stored, series) = match source {
                Source::Here(run) => {
                    let lab = self.lab.open()?;
                    let series = lab.summary(run)?.series;
                    (lab, run, series)
                }
                Source::Server(address, server) => {
                    let lab = self.lab.create()?;
                    subject.target.cases[0].threshold = Some(recipe.threshold.clone());
                    let run = address.copy(&*server, &recipe, &subject, &lab).await?;
                    (lab, run, SERIES.to_owned())
                }
            };
            let mut plan = subject.plan(&build.build, RunKind::Repro, &series);
            plan.label = Some(format!("repro of run {stored}"));
            let run = subject.run(&lab, &plan, &build, self.machine.options(), &stop_on_signal()?).await?;
            let report = lab.compare_only(stored, run, &subject.key())?;
            let is_same = report.cases.iter().all(|case| case.verdict == framelab_model::Verdict::Same);
            let finding = if is_same { "Reproduced: it is the same as" } else { "Not reproduced: it is not the same as" };
            let _ = writeln!(std::io::stderr(), "{finding} the stored result. `framelab log {run} '*'` prints its log.");
            // A fix, or a change that someone approved, is still no reproduction.
            Ok(self.show.show(&lab, &report)?.max(if is_same { Exit::Quiet } else { Exit::News }))
        })
    }

    async fn find(&self) -> Result<(Source, Arc<dyn LabLink>, Recipe, Origin), Failure> {
        match (Address::parse(&self.run).transpose()?, &self.case) {
            (Some(address), None) => {
                let (server, recipe) = address.open(self.token_file.as_deref()).await?;
                Ok((
                    Source::Server(address, server.clone()),
                    server,
                    recipe,
                    Origin::default(),
                ))
            }
            (None, Some(case)) => {
                let lab = self.lab.open()?;
                let run = lab.find_run(&self.run)?;
                let key = choose_one(&lab.report(run)?, self.target.as_ref(), case)?.key();
                let (recipe, origin) = (lab.recipe(run, &key)?, lab.origin(run)?);
                Ok((Source::Here(run), Arc::new(lab), recipe, origin))
            }
            _ => Err(Failure::usage(
                "give a run and a case, or the address of a case's page alone",
            )),
        }
    }
}

impl PrintArgs {
    fn is_wanted(&self) -> bool {
        self.print || self.window || self.debugger.is_some() || self.folder.is_some()
    }

    fn print(&self, subject: &Subject, build: &LocalBuild) -> Finish {
        let dir = match &self.folder {
            Some(dir)
                if dir.exists()
                    && !fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none()) =>
            {
                return Err(Failure::usage(format!(
                    "{} is not an empty folder: name a new one",
                    dir.display()
                )));
            }
            Some(dir) => std::path::absolute(dir),
            None => tempfile::Builder::new()
                .prefix("framelab-repro-")
                .tempdir()
                .map(tempfile::TempDir::keep),
        };
        let screen = if self.window {
            Screen::Window
        } else {
            Screen::Headless
        };
        output::text(&script::prepare(
            subject,
            build,
            &dir.map_err(Failure::lab)?,
            screen,
            self.debugger.as_deref(),
        )?)?;
        Ok(Exit::Quiet)
    }
}
