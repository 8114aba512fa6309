//! `--engine`: the build to run.

use std::path::{Path, PathBuf};

use framelab_worker::{BuildError, LocalBuild};

use crate::exit::Failure;

/// What `--engine` takes for the built-in player. A file of that name is `./builtin`.
pub const BUILTIN: &str = "builtin";

#[derive(Debug, Clone, Default, clap::Args)]
pub struct EngineArgs {
    /// An executable, a folder or archive that holds one, or `builtin` [default: builtin]
    #[arg(long, value_name = "PATH")]
    pub engine: Option<PathBuf>,
    /// The executable within a folder or archive [default: scummvm]
    #[arg(long, value_name = "PATH")]
    pub exe: Option<String>,
}

impl EngineArgs {
    /// None for the built-in engine.
    fn path(&self) -> Option<&Path> {
        self.engine
            .as_deref()
            .filter(|path| path.as_os_str() != BUILTIN)
    }

    pub fn resolve(&self, cache: &Path) -> Result<LocalBuild, Failure> {
        Ok(match self.path() {
            Some(path) => {
                LocalBuild::resolve(path, self.exe.as_deref(), cache)?.with_dependencies(cache)?
            }
            None => LocalBuild::builtin(cache)?,
        })
    }

    /// What names the same engine from any folder.
    pub fn origin(&self) -> Option<String> {
        self.path().map_or(Some(BUILTIN.to_owned()), absolute)
    }
}

/// A path as it can be stored.
pub fn absolute(path: &Path) -> Option<String> {
    std::path::absolute(path)
        .ok()?
        .into_os_string()
        .into_string()
        .ok()
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Self {
        if error.is_bad_input() {
            Self::input(error)
        } else {
            Self::lab(error)
        }
    }
}
