//! `framelab build clear`

use std::path::{Path, PathBuf};

use super::say;
use crate::exit::{Exit, Failure, Finish};
use crate::lab::git::Git;
use crate::lab::leftovers;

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
        let checkout = Git::open(Path::new(".")).map_err(|_| {
            Failure::usage("run `framelab build clear` in the engine's git checkout")
        })?;
        for path in leftovers::remove(&checkout, &self.engine, self.exe.as_deref())? {
            say(format!("removed {}", path.display()));
        }
        Ok(Exit::Quiet)
    }
}
