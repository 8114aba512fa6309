//! Which targets and cases a flow works on.

use std::path::PathBuf;

use framelab_targets::{Mistake, Options, TargetFile};

use crate::Engine;

/// Some or all of a target file's cases.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Selection {
    /// A `framelab.toml` or ScummVM's `targets.json`, if not the one in the current folder.
    pub file: Option<PathBuf>,
    /// Targets by id, name or pattern. Without any, all.
    pub targets: Vec<String>,
    /// Cases by stored name, decoded name or pattern. Without any, all.
    pub cases: Vec<String>,
    /// Whether to take pictures of ScummVM targets that do not ask for them.
    pub screenshots: bool,
    /// Whether a target with a `path_in_build` takes its data from there.
    pub(crate) is_for_fleet: bool,
}

impl Selection {
    /// All of a file.
    pub fn of_file(file: Option<PathBuf>) -> Self {
        Self {
            file,
            ..Self::default()
        }
    }

    /// The whole file, whatever the filters say.
    pub fn read(&self) -> Result<TargetFile, Mistake> {
        let options = Options {
            screenshots: self.screenshots,
            ..Options::from_env()
        };
        TargetFile::open(self.file.as_deref(), &options)
    }

    /// The engine that is named, or else the one that the target file names.
    pub fn engine_or_own(&self, mut engine: Engine) -> crate::Result<Engine> {
        if engine.path.is_none() {
            engine.path = self.read()?.engine;
        }
        Ok(engine)
    }
}
