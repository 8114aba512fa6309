//! Asking a real build what it takes a folder for.

use std::fs;
use std::path::Path;

use framelab_detection::folder::Folder;
use framelab_detection::scan::{self, FileState, Status};
use framelab_history::Lab;
use framelab_history::catalogue::EditionSearch;
use framelab_report::printable;
use serde::Serialize;

use crate::{Error, Refusal, Result, detect};

/// A build's answer.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// The edition that the folder should be.
    pub edition: String,
    /// Whether the build takes it for that.
    pub detected: bool,
    /// Why not.
    pub reason: Option<String>,
    /// Every game that the build lists, as `engine:id` and its description.
    pub games: Vec<String>,
}

impl Verified {
    /// The verdict, and then the build's list.
    pub fn text(&self) -> String {
        let edition = &self.edition;
        let verdict = match &self.reason {
            None => format!("The build detects the folder as {edition}.\n"),
            Some(reason) => {
                format!("The build does not detect the folder as {edition}: {reason}.\n")
            }
        };
        let games = self
            .games
            .iter()
            .map(|game| format!("  {}\n", printable(game)));
        verdict + &games.collect::<String>()
    }
}

/// Has `engine`, a ScummVM or the folder that holds one, look at a game's folder.
pub fn verify(lab: &Lab, game: &Path, engine: &Path, edition: Option<&str>) -> Result<Verified> {
    // ScummVM reads no zip or disc image.
    fs::read_dir(game).map_err(super::in_file(game))?;
    let folder = Folder::open(game).map_err(Error::input)?;
    let edition = lab.editions().edition(&match edition {
        Some(edition) => edition.to_owned(),
        None => newest_edition(lab, &folder)?,
    })?;
    let detected = detect::games_in(game, engine)?;
    let checks = scan::compare(&edition.entry, &folder).map_err(Error::input)?;
    let differs = checks
        .into_iter()
        .find(|check| check.state > FileState::Altered);
    let reason = differs
        .map(|check| check.message)
        .or_else(|| detected.objection(&edition.entry));
    Ok(Verified {
        edition: edition.edition,
        detected: reason.is_none(),
        reason,
        games: detected.games(),
    })
}

fn newest_edition(lab: &Lab, folder: &Folder) -> Result<String> {
    let (mut names, entries) = lab.editions().catalogue(&EditionSearch::default())?;
    let seen = scan::scan(folder, &entries, |_, _| ()).map_err(Error::input)?;
    let top = seen
        .iter()
        .filter(|it| it.folder.is_empty() && it.status == Status::Known);
    let newest = top.flat_map(|it| &it.matches).map(|it| it.entry).max();
    Ok(names.swap_remove(newest.ok_or(Refusal::NoEdition)?))
}
