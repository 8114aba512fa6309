//! `framelab inspect`: the engine's state at a moment of a stored result.

use super::stored::CaseArgs;
use crate::exit::{Exit, Finish};
use crate::lab::location::LabDir;
use crate::lab::machine::MachineArgs;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: CaseArgs,
    /// A time of a playthrough, such as 12.5s; or a frame of any other case, such as 3
    #[arg(long, value_name = "TIME|FRAME")]
    at: String,
    /// Replay it on this build, and not on the result's own
    #[arg(long, value_name = "PATH")]
    engine: Option<std::path::PathBuf>,
    /// Print the state as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    lab: LabDir,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub async fn run(self) -> Finish {
        let stored = self.which.find(&self.lab).await?;
        let context = self.which.context(&self.machine, &self.lab)?;
        let engine = self
            .engine
            .map(|path| framelab_flows::Engine::new(Some(path), None));
        let repro = stored.locate(engine, self.which.targets, &context).await?;
        let state = repro.inspect(&self.at, &context).await?;
        output::result(self.json, &state, framelab_report::state_text)?;
        Ok(Exit::Quiet)
    }
}
