//! `--lab`: which lab a command works on.

use std::path::PathBuf;

use framelab_history::Lab;

use crate::exit::Failure;

#[derive(Debug, Clone, clap::Args)]
pub struct LabDir {
    /// The folder that holds the lab's history
    #[arg(
        long = "lab",
        value_name = "DIR",
        env = "FRAMELAB_LAB",
        default_value = ".framelab"
    )]
    pub dir: PathBuf,
}

impl LabDir {
    /// Opens a lab that must exist.
    pub fn open(&self) -> Result<Lab, Failure> {
        Ok(Lab::open(&self.dir)?)
    }

    /// Opens the lab, and makes it first if there is none.
    pub fn create(&self) -> Result<Lab, Failure> {
        Ok(Lab::create(&self.dir)?)
    }

    /// A folder for what can be made again: digests of files, unpacked builds. It is the user's
    /// and not the lab's, so that bad input can be refused before a lab is made.
    pub fn cache(&self) -> PathBuf {
        let var = |name| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let users = || var("XDG_CACHE_HOME").or_else(|| Some(var("HOME")?.join(".cache")));
        let cache = var("FRAMELAB_CACHE").or_else(|| Some(users()?.join("framelab")));
        let cache = cache.unwrap_or_else(|| self.dir.join("cache"));
        std::path::absolute(&cache).unwrap_or(cache)
    }
}

impl From<framelab_history::Error> for Failure {
    fn from(error: framelab_history::Error) -> Self {
        if error.is_bad_input() {
            Self::input(error)
        } else {
            Self::lab(error)
        }
    }
}
