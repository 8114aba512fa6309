//! `framelab build clear`

use std::path::{Path, PathBuf};

use framelab_flows::fleet::clear_build;

use crate::exit::{Exit, Finish};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What the build makes: an executable, a folder or an archive
    #[arg(long, value_name = "PATH")]
    engine: PathBuf,
    /// The executable within a folder or archive [default: scummvm]
    #[arg(long, value_name = "PATH")]
    exe: Option<String>,
}

impl Args {
    pub fn run(self) -> Finish {
        for path in clear_build(Path::new("."), &self.engine, self.exe.as_deref())? {
            output::note(format!("removed {}", path.display()));
        }
        Ok(Exit::Quiet)
    }
}
