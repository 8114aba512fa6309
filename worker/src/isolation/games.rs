//! The games of a shard. Targets that share a folder share a game.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Game, Isolation};

pub(crate) struct Games {
    games: Vec<Game>,
    by_target: HashMap<String, usize>,
}

impl Games {
    /// `folders` are by target; one that is not there is left out.
    pub fn new(folders: &HashMap<String, PathBuf>, scratch: &Path, isolation: Isolation) -> Self {
        let (mut games, mut by_target) = (Vec::<Game>::new(), HashMap::new());
        for (target, folder) in folders {
            let Some(folder) = folder.canonicalize().ok().filter(|real| real.is_dir()) else {
                continue;
            };
            let place = games.iter().position(|game| game.folder == folder);
            by_target.insert(target.clone(), place.unwrap_or(games.len()));
            if place.is_none() {
                let layer = scratch.join(format!("links-{}", games.len()));
                games.push(Game::new(folder, layer, isolation));
            }
        }
        Self { games, by_target }
    }

    pub fn of(&self, target: &str) -> Option<&Game> {
        self.by_target.get(target).map(|&place| &self.games[place])
    }

    /// Each after any that holds it.
    pub fn folders(&self) -> Vec<PathBuf> {
        let mut folders: Vec<_> = self.games.iter().map(|it| it.folder.clone()).collect();
        folders.sort();
        folders
    }
}
