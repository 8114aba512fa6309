//! `--engine`: the build to run.

use std::path::PathBuf;

use framelab_flows::Engine;

#[derive(Debug, Clone, Default, clap::Args)]
pub struct EngineArgs {
    /// An executable, a folder or archive that holds one, or `builtin` [default: the target file's `engine`, or else builtin]
    #[arg(long, value_name = "PATH")]
    engine: Option<PathBuf>,
    /// The executable within a folder or archive [default: scummvm]
    #[arg(long, value_name = "PATH")]
    exe: Option<String>,
}

impl From<EngineArgs> for Engine {
    fn from(args: EngineArgs) -> Self {
        Self::new(args.engine, args.exe)
    }
}
