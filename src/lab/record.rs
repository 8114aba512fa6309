//! `framelab record`: play a case yourself, and get the script.

use std::path::PathBuf;

use framelab_flows::live::RecordRequest;
use framelab_flows::targets::Selection;
use framelab_model::Moment;
use framelab_report::count;

use super::engine::EngineArgs;
use super::location::LabDir;
use super::machine::MachineArgs;
use crate::exit::{Exit, Finish};
use crate::observer::Cases;
use crate::output;
use crate::runtime::block_on;
use crate::targets::SelectionArgs;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Close the window, or press Ctrl-C here, to finish. The script is then \
    played again, and the exit code is 1 if it gives other pictures."
)]
pub struct Args {
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// The input script to write, which must not exist
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Finish after this time, such as 90s
    #[arg(long, value_name = "TIME", value_parser = framelab_flows::movie::time)]
    duration: Option<u32>,
    #[command(flatten)]
    lab: LabDir,
}

impl Args {
    pub fn run(self) -> Finish {
        let context = MachineArgs::default().context(
            self.lab.cache(),
            (&self.lab.dir, None),
            Cases::Hidden,
        )?;
        let selection = Selection::from(self.selection);
        let engine = selection.engine_or_own(self.engine.into())?;
        let mut request = RecordRequest::new(engine, selection, self.out.clone());
        request.millis = self.duration;
        let done = block_on(request.record(&context))?;
        let (file, length) = (self.out.display(), Moment::at(done.millis));
        output::line(format!(
            "Wrote {} of input to {file}, for a play of {length}.",
            count(done.lines, "line")
        ))?;
        output::line(match done.first_difference {
            None => format!(
                "It replays to the same {}.",
                count(done.pictures, "picture")
            ),
            Some(millis) => format!(
                "It replays to other pictures from {}: the engine does not play the same way twice.",
                Moment::at(millis)
            ),
        })?;
        Ok(Exit::News.unless(done.first_difference.is_none()))
    }
}
