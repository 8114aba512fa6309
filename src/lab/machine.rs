//! How cases are run on this machine.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use framelab_flows::Context;
use framelab_worker::{Grant, Isolation};

use crate::exit::Failure;
use crate::observer::{self, Cases};

/// The grants of this machine, one a line.
const GRANTS_VARIABLE: &str = "FRAMELAB_GRANTS";

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "This machine")]
pub struct MachineArgs {
    /// Cases to run at once [default: four per core, since engines mostly sleep]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How cases are kept from the game's files: auto, overlay or copy [default: auto]
    #[arg(long, value_name = "MODE", env = "FRAMELAB_ISOLATION")]
    pub isolation: Option<Isolation>,
    /// With strict, an engine has only the system, its build and its game, and no network [default: open]
    #[arg(long, value_name = "MODE", env = "FRAMELAB_SANDBOX")]
    pub sandbox: Option<SandboxMode>,
    /// More for a strict engine: network, read=PATH, write=PATH, memory=SIZE or processes=N
    #[arg(long, value_name = "WHAT")]
    pub grant: Vec<Grant>,
    /// Do not show ScummVM the baseline's frames, which spares it writing those that are equal
    #[arg(long)]
    pub no_seed_frames: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum SandboxMode {
    Open,
    Strict,
}

impl MachineArgs {
    /// No engine will see that lab or that token, or write to the cache.
    pub fn context(
        &self,
        cache: PathBuf,
        (lab, token): (&Path, Option<&Path>),
        cases: Cases,
    ) -> Result<Context, Failure> {
        let is_strict = self.sandbox == Some(SandboxMode::Strict);
        if is_strict && self.isolation == Some(Isolation::Copy) {
            return Err(Failure::usage(
                "the strict sandbox needs an overlay: leave out --isolation copy, or give --sandbox open",
            ));
        }
        if !is_strict && !self.grant.is_empty() {
            return Err(Failure::usage("--grant is for --sandbox strict"));
        }
        let mut context = observer::context(cache, cases);
        context.keep_from_engines(lab, token);
        let options = &mut context.options;
        options.jobs = self.jobs.map_or(options.jobs, NonZeroUsize::get);
        options.isolation = self.isolation.unwrap_or(options.isolation);
        options.seed_frames = !self.no_seed_frames;
        (options.sandbox.is_strict, options.sandbox.grants) = (is_strict, self.grant.clone());
        if is_strict {
            for line in std::env::var(GRANTS_VARIABLE).unwrap_or_default().lines() {
                let grant = line.parse().map_err(|error| {
                    Failure::usage(format!("{GRANTS_VARIABLE} has {line:?}: {error}"))
                });
                options.sandbox.grants.insert(0, grant?);
            }
            crate::output::note(format!(
                "Cases run in the strict sandbox: {}.",
                options.sandbox
            ));
        }
        Ok(context)
    }
}
