//! How ScummVM recognised a game. Without its detection entry a game often plays on, under a
//! generic one that lacks its id, its version and its workarounds.
//!
//! Many test movies never had an entry, so only the step from one log to another is news. It is
//! read from stored logs, and so holds for a baseline of any age.

use std::sync::LazyLock;

use regex::Regex;

/// What ScummVM found a game by.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detection {
    /// An entry of its tables, for the game of this id.
    Entry(String),
    /// A guess from the files, or a marker file.
    Fallback,
}

static PICKED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^User picked target '.*' \(engine ID '(.*)', game ID '(.*)'\)\.\.\.$")
        .expect("the pattern is valid")
});

/// After `Running GAME`, there is such a line for each file that was matched.
static MATCHED_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^.+: (\w+:)?[0-9a-f]{32}, \d+ bytes\.$").expect("the pattern is valid")
});

impl Detection {
    /// None for a log that does not say: another engine's, or one that ends too early.
    pub fn of(log: &str) -> Option<Self> {
        let picked = PICKED.captures(log)?;
        let (engine, game) = (&picked[1], &picked[2]);
        let (before, after) = log[picked.get_match().end()..].split_once("\nRunning ")?;
        // A target's mask may have made the line unreadable.
        let next = after.lines().nth(1).filter(|it| !it.contains("<masked>"))?;
        let is_entry = MATCHED_FILE.is_match(next);
        // A fallback may list the files that it guessed from, too.
        let start = &log[..picked.get_match().end() + before.len()];
        let is_guess = (engine == "director" && game == "director")
            || start.contains(&format!("Matched game IDs for the {engine} engine:"));
        Some(match is_entry && !is_guess {
            true => Self::Entry(game.to_owned()),
            false => Self::Fallback,
        })
    }

    /// An error line, if a game that had an entry has none now.
    pub fn loss(&self, now: &Self) -> Option<String> {
        match (self, now) {
            (Self::Entry(game), Self::Fallback) => Some(format!(
                "framelab: ScummVM no longer detects the game as {game}, and used its fallback detection"
            )),
            _ => None,
        }
    }
}
