//! `framelab buildbot init`

use std::path::PathBuf;

use framelab_flows::fleet::set_up_buildbot;

use crate::exit::{Exit, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The fleet's folder. Where it has no fleet.toml, an example is written there first
    dir: PathBuf,
    /// The settings, in place of DIR/fleet.toml
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// A lab on this machine, in which to make the tokens that the master lacks
    #[arg(long, value_name = "DIR")]
    lab: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Finish {
        let setup = set_up_buildbot(&self.dir, self.settings, self.lab.as_deref())?;
        output::line(format!("Wrote the set-up of {}.", setup.file.display()))?;
        if setup.is_example {
            output::line("Those settings are an example: edit them, and run this command again.")?;
        }
        output::text(&setup.next_steps)?;
        Ok(Exit::Quiet)
    }
}
