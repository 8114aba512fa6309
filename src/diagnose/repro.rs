//! `framelab repro`: a stored result's case, on this machine.

use std::path::PathBuf;

use framelab_flows::Engine;
use framelab_flows::bisect::BuildCommand;
use framelab_flows::repro::{Address, StoredCase};
use framelab_worker::Screen;

use crate::exit::{Exit, Failure, Finish};
use crate::fleet::{TOKEN_VARIABLE, secret};
use crate::lab::location::LabDir;
use crate::lab::machine::MachineArgs;
use crate::lab::show::ShowArgs;
use crate::observer::Cases;
use crate::output;
use crate::runtime::block_on;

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
    /// Build the run's commit with this shell command; --engine is then what it makes [default: scummvm]
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// The engine's git repository [default: the run's, or the current folder]
    #[arg(long, value_name = "DIR", requires = "build")]
    repo: Option<PathBuf>,
    /// The executable within that folder or archive [default: scummvm]
    #[arg(long, value_name = "PATH", requires = "engine")]
    exe: Option<String>,
    /// A target file that says where the game is, for data that the lab does not hold
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// A file that holds a reviewer's token for the server [default: $FRAMELAB_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Show a playthrough in a window, from its start or from a moment such as 1:30
    #[arg(long, value_name = "FROM", num_args = 0..=1, default_missing_value = "0s", value_parser = framelab_flows::movie::time, conflicts_with = "PrintArgs")]
    watch: Option<u32>,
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

impl Args {
    pub fn run(self) -> Finish {
        self.show.check()?;
        block_on(self.reproduce())
    }

    async fn reproduce(self) -> Finish {
        let stored = self.find().await?;
        let context = self.machine.context(self.lab.cache(), Cases::Hidden);
        let engine = match self.build {
            Some(shell) => {
                let made = self.engine.unwrap_or("scummvm".into());
                let command = BuildCommand::new(shell, made, self.exe);
                Some(stored.make_build(&command, self.repo, &context).await?)
            }
            None => self.engine.map(|path| Engine::new(Some(path), self.exe)),
        };
        let repro = stored.locate(engine, self.targets, &context).await?;
        if let Some(from) = self.watch {
            repro.watch(from, &context).await?;
            return Ok(Exit::Quiet);
        }
        let (folder, debugger) = (self.print.folder.as_deref(), self.print.debugger.as_deref());
        if self.print.print || self.print.window || debugger.is_some() || folder.is_some() {
            let screen = if self.print.window {
                Screen::Window
            } else {
                Screen::Headless
            };
            output::text(&repro.script(folder, screen, debugger, &context)?)?;
            return Ok(Exit::Quiet);
        }
        let done = repro.run(&self.lab.dir, &context).await?;
        let finding = if done.is_same {
            "Reproduced: it is the same as"
        } else {
            "Not reproduced: it is not the same as"
        };
        output::note(format!(
            "{finding} the stored result. `framelab log {} '*'` prints its log.",
            done.run
        ));
        let exit = self.show.show(&done.lab, &done.report)?;
        Ok(exit.max(Exit::News.unless(done.is_same)))
    }

    async fn find(&self) -> Result<StoredCase, Failure> {
        match (Address::parse(&self.run).transpose()?, &self.case) {
            (Some(address), None) => {
                let token = secret(self.token_file.as_deref(), TOKEN_VARIABLE)?;
                Ok(StoredCase::on_server(address, token.as_deref()).await?)
            }
            (None, Some(case)) => {
                let lab = self.lab.open()?;
                let run = lab.find_run(&self.run)?;
                Ok(StoredCase::in_lab(lab, run, self.target.as_ref(), case)?)
            }
            _ => Err(Failure::usage(
                "give a run and a case, or the address of a case's page alone",
            )),
        }
    }
}
