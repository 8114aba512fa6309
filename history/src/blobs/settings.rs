//! The file that says where a lab's blobs are. A lab that has none keeps them in its folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Claim;
use super::disk::if_there;
use crate::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoreSettings {
    /// Where the blobs are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bucket: Option<Claim>,
    /// A bucket that a move is filling or emptying. What it holds are copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Claim>,
}

impl StoreSettings {
    pub const FILE: &str = "store.json";

    pub fn read(dir: &Path) -> Result<Self> {
        let path = dir.join(Self::FILE);
        let Some(json) = if_there(fs::read(&path)).map_err(Error::io(&path))? else {
            return Ok(Self::default());
        };
        serde_json::from_slice(&json).map_err(|error| {
            Error::Invalid(format!(
                "{} is damaged ({error}): remove it, and name the lab's bucket again with `framelab store move --take-over`",
                path.display()
            ))
        })
    }

    /// Replaces the file at once, and waits for the disk.
    pub fn write(&self, dir: &Path) -> Result<()> {
        let (path, draft) = (dir.join(Self::FILE), dir.join("store.json.new"));
        let write = || -> io::Result<()> {
            if *self == Self::default() {
                if_there(fs::remove_file(&path))?;
            } else {
                let mut file = File::create(&draft)?;
                file.write_all(&serde_json::to_vec_pretty(self)?)?;
                file.sync_all()?;
                fs::rename(&draft, &path)?;
            }
            File::open(dir)?.sync_all()
        };
        write().map_err(Error::io(&path))
    }
}
