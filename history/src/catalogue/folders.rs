//! The catalogue and a game's folder on this machine.

use std::path::Path;

use framelab_detection::folder::Folder;
use framelab_detection::propose::{self, Details};
use framelab_detection::scan::{self, FileState};
use serde::Serialize;
use utoipa::ToSchema;

use super::Catalogue;
use super::{Edition, find};
use crate::{Error, Result};

/// How a target's data stands with the edition that it names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct EditionCheck {
    /// The edition in words; null if the catalogue lacks it.
    pub description: Option<String>,
    /// What is wrong, as one sentence; null if nothing was found.
    pub warning: Option<String>,
}

impl Catalogue<'_> {
    /// Looks an edition up and, given the folder, holds the data against it. That reads the
    /// entry's one or two files whole, where their SHA-256 is known.
    pub fn check_edition(&self, edition: &str, folder: Option<&Path>) -> Result<EditionCheck> {
        let Some(Edition { entry, .. }) = self.lab.read(|db| find(db, edition))? else {
            return Ok(EditionCheck {
                description: None,
                warning: Some(format!("the catalogue has no edition {edition:?}")),
            });
        };
        let compare = |folder| scan::compare(&entry, &Folder::open(folder)?);
        let warning = match folder.map(compare) {
            None => None,
            Some(Err(error)) => Some(format!(
                "the data cannot be compared with its edition: {error}"
            )),
            Some(Ok(files)) => {
                let differing = files
                    .into_iter()
                    .filter(|file| file.state != FileState::Same);
                let messages: Vec<_> = differing.map(|file| file.message).collect();
                (!messages.is_empty()).then(|| {
                    format!(
                        "the data no longer matches its edition: {}",
                        messages.join("; ")
                    )
                })
            }
        };
        Ok(EditionCheck {
            description: Some(entry.describe()),
            warning,
        })
    }

    /// Proposes an entry for the Director game in a folder, and saves it whatever the warnings.
    pub fn add_edition_of(&self, folder: &Path, details: &Details, by: &str) -> Result<Edition> {
        let listed = self.director_entries()?;
        let propose = || propose::from_folder(&Folder::open(folder)?, details, &listed);
        let proposal = propose().map_err(|error| Error::Invalid(error.to_string()))?;
        self.add_edition(&proposal.entry, by)
    }
}
