//! The build to run, as a person names it.

use std::path::{Path, PathBuf};

use framelab_model::{Build, BuildKind};
use framelab_worker::LocalBuild;

use crate::Result;

/// The name of the built-in player. A file of that name is `./builtin`.
pub(crate) const BUILTIN: &str = "builtin";

/// Where a build is on this machine. The default is the built-in player.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Engine {
    /// An executable, a folder or archive that holds one, or `builtin`.
    pub path: Option<PathBuf>,
    /// The executable within a folder or archive, if it is not `scummvm`.
    pub exe: Option<String>,
}

impl Engine {
    /// From its two fields.
    pub fn new(path: Option<PathBuf>, exe: Option<String>) -> Self {
        Self { path, exe }
    }

    /// A stored build, if it is still at `path`.
    pub(crate) fn of_stored(build: &Build, path: PathBuf) -> Self {
        let exe = (build.kind == BuildKind::Folder).then(|| build.exe.clone());
        Self::new(Some(path), exe)
    }

    /// None for the built-in engine.
    fn external(&self) -> Option<&Path> {
        self.path
            .as_deref()
            .filter(|path| path.as_os_str() != BUILTIN)
    }

    pub(crate) fn resolve(&self, cache: &Path) -> Result<LocalBuild> {
        Ok(match self.external() {
            Some(path) => {
                LocalBuild::resolve(path, self.exe.as_deref(), cache)?.with_dependencies(cache)?
            }
            None => LocalBuild::builtin(cache)?,
        })
    }

    /// What names the same engine from any folder.
    pub(crate) fn origin(&self) -> Option<String> {
        self.external().map_or(Some(BUILTIN.to_owned()), absolute)
    }
}

/// A path as it can be stored.
pub(crate) fn absolute(path: &Path) -> Option<String> {
    std::path::absolute(path)
        .ok()?
        .into_os_string()
        .into_string()
        .ok()
}
