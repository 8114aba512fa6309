//! How cases are run on this machine.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use framelab_flows::Context;
use framelab_worker::Isolation;

use crate::observer::{self, Cases};

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "This machine")]
pub struct MachineArgs {
    /// Cases to run at once [default: four per core, since engines mostly sleep]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How cases are kept from the game's files: auto, overlay or copy [default: auto]
    #[arg(long, value_name = "MODE", env = "FRAMELAB_ISOLATION")]
    pub isolation: Option<Isolation>,
    /// Do not show ScummVM the baseline's frames, which spares it writing those that are equal
    #[arg(long)]
    pub no_seed_frames: bool,
}

impl MachineArgs {
    pub fn context(&self, cache: PathBuf, cases: Cases) -> Context {
        let mut context = observer::context(cache, cases);
        let options = &mut context.options;
        options.jobs = self.jobs.map_or(options.jobs, NonZeroUsize::get);
        options.isolation = self.isolation.unwrap_or(options.isolation);
        options.seed_frames = !self.no_seed_frames;
        context
    }
}
