//! Asking a real build what it takes a folder for.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use framelab_detection::folder::Folder;
use framelab_detection::formats::detected::Detected;
use framelab_detection::scan::{self, FileState, Status};
use framelab_history::Lab;
use framelab_history::catalogue::EditionSearch;
use framelab_report::printable;
use serde::Serialize;

use crate::{Error, Refusal, Result};

const TIME_LIMIT: Duration = Duration::from_secs(60);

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
    let detected = ask(engine, game)
        .map_err(|error| Error::input(error).context(format!("cannot ask {engine:?}")))?;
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

/// In a home of its own, so that the user's settings are neither read nor changed.
fn ask(engine: &Path, game: &Path) -> io::Result<Detected> {
    let engine = std::path::absolute(engine)?;
    let program = if engine.is_dir() {
        engine.join("scummvm")
    } else {
        engine
    };
    let home = tempfile::tempdir()?;
    let answer = home.path().join("answer");
    let mut child = Command::new(program)
        .args(Detected::FLAGS)
        .arg(std::path::absolute(game)?)
        .env_clear()
        .envs(
            ["PATH", "LD_LIBRARY_PATH"]
                .map(|name| (name, std::env::var_os(name).unwrap_or_default())),
        )
        .env("HOME", home.path())
        .env("SDL_VIDEODRIVER", "dummy")
        .current_dir(home.path())
        .stdin(Stdio::null())
        .stdout(File::create(&answer)?)
        .stderr(Stdio::null())
        .spawn()?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > TIME_LIMIT {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other("it gave no answer within a minute"));
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    if !status.success() {
        return Err(io::Error::other(format!("it ended with {status}")));
    }
    Ok(Detected::parse(&String::from_utf8_lossy(&fs::read(
        answer,
    )?)))
}
