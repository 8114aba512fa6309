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

    pub fn cache(&self) -> PathBuf {
        framelab_flows::default_cache(&self.dir)
    }
}
