//! `framelab repro`: a stored result's case, on this machine.

use std::path::PathBuf;

use framelab_flows::Engine;
use framelab_flows::bisect::BuildCommand;
use framelab_worker::Screen;

use super::stored::CaseArgs;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::lab::machine::{MachineArgs, SandboxMode};
use crate::lab::show::ShowArgs;
use crate::output;
use crate::runtime::block_on;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "The new result is compared with the stored one: exit code 0 means that it was reproduced."
)]
pub struct Args {
    #[command(flatten)]
    which: CaseArgs,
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

    async fn reproduce(mut self) -> Finish {
        let PrintArgs {
            print,
            window,
            debugger,
            folder,
        } = &self.print;
        if *print || *window || debugger.is_some() || folder.is_some() || self.watch.is_some() {
            if self.machine.sandbox == Some(SandboxMode::Strict) {
                return Err(Failure::usage(
                    "a window or a printed command has no sandbox: give --sandbox open",
                ));
            }
            self.machine.sandbox = Some(SandboxMode::Open);
        }
        let stored = self.which.find(&self.lab).await?;
        let context = self.which.context(&self.machine, &self.lab)?;
        let engine = match self.build {
            Some(shell) => {
                let made = self.engine.unwrap_or("scummvm".into());
                let command = BuildCommand::new(shell, made, self.exe);
                Some(stored.make_build(&command, self.repo, &context).await?)
            }
            None => self.engine.map(|path| Engine::new(Some(path), self.exe)),
        };
        let repro = stored.locate(engine, self.which.targets, &context).await?;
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
}
