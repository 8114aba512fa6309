//! What `scummvm --detect` says of a folder.
//!
//! A listed game may be only a guess, so its debug lines must show that an entry matched.

use super::report::{Matched, WholeReport};
use super::source::SCUMM;
use crate::{Entry, language, platform};

const FOUND: &str = "Found game: ";
const FOUND_BY_SCUMM: &str = " with MD5 ";

/// The games that a build lists, and those among them that it knows only by their files' names.
#[non_exhaustive]
pub struct Detected {
    /// `engine:id`, and the description.
    games: Vec<(String, String)>,
    unknown: Vec<Matched>,
    /// The debug lines that tell of an exact match.
    found: Vec<String>,
}

impl Detected {
    /// The flags that give what [`Self::parse`] needs. The folder's absolute path follows them.
    pub const FLAGS: [&str; 4] = ["-d2", "--debugflags=detection", "--detect", "-p"];

    /// Reads its standard output.
    pub fn parse(output: &str) -> Self {
        let rows = output
            .lines()
            .skip_while(|line| !line.starts_with("GameID"));
        let games = rows.filter_map(|row| {
            let (id, rest) = row.split_once(' ').filter(|(id, _)| id.contains(':'))?;
            // The folder's path, which is absolute, ends the row.
            let description = rest.split_once(" /").map_or(rest, |(before, _)| before);
            Some((id.to_owned(), description.trim().to_owned()))
        });
        Self {
            games: games.collect(),
            found: output
                .lines()
                .filter(|it| it.contains(FOUND) || it.contains(FOUND_BY_SCUMM))
                .map(str::to_owned)
                .collect(),
            unknown: WholeReport::parse(output).map_or_else(|_| Vec::new(), |it| it.matches),
        }
    }

    /// Each as `engine:id` and its description.
    pub fn games(&self) -> Vec<String> {
        self.games
            .iter()
            .map(|(id, description)| format!("{id} {description}"))
            .collect()
    }

    /// The `engine:id` of each.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.games.iter().map(|(id, _)| id.as_str())
    }

    /// Why the build has not taken the folder for this entry, if it has not.
    pub fn objection(&self, entry: &Entry) -> Option<String> {
        let id = format!("{}:{}", entry.engine, entry.game_id);
        let own: Vec<_> = self
            .games
            .iter()
            .filter(|(listed, _)| *listed == id)
            .collect();
        let proof = match entry.files.first().and_then(|file| file.md5.as_deref()) {
            Some(md5) if entry.engine == SCUMM => format!("{FOUND_BY_SCUMM}{md5}"),
            _ => format!("{FOUND}{} (", entry.game_id),
        };
        let reason = if self.unknown.iter().any(|it| it.is_of(entry)) {
            "it reports an unknown variant, so it lacks the entry"
        } else if own.is_empty() {
            "it does not list that game"
        } else if !self.found.iter().any(|line| line.contains(&proof)) {
            "it only guesses that game, so it lacks the entry"
        } else if !own
            .iter()
            .any(|(_, description)| describes(description, entry))
        {
            "it lists another edition of that game"
        } else {
            return None;
        };
        Some(reason.to_owned())
    }
}

/// A description is such as `Title (v1.2/Windows/German)`, where what is unknown is left out.
fn describes(description: &str, entry: &Entry) -> bool {
    let letters = |text: &str| -> String {
        let letters = text.chars().filter(char::is_ascii_alphanumeric);
        letters.collect::<String>().to_ascii_lowercase()
    };
    let said = letters(description);
    let languages = language::ALL.iter().filter(|it| !it.code.is_empty());
    let family = |name: &str| letters(name.split(' ').next().unwrap_or(name));
    let last = letters(description.rsplit('/').next().unwrap_or_default());
    let named: Vec<_> = languages
        .map(|it| family(it.name))
        .filter(|it| last.contains(it))
        .collect();
    let language = language::find(&entry.language)
        .ok()
        .filter(|it| !it.code.is_empty());
    // Only Director's platforms are described by their codes.
    let platform = platform::ALL.iter().find(|it| it.code == entry.platform);
    let platform = platform.map_or("", |it| it.code.trim_end_matches('2'));
    (entry.is_turned_away() || said.contains(&letters(&entry.extra)))
        && said.contains(platform)
        && language.is_none_or(|it| named.is_empty() || named.contains(&family(it.name)))
}
