//! Asking ScummVM which games a folder holds.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use framelab_detection::formats::detected::Detected;

use crate::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// `engine` is the program, or the folder that holds it.
pub(crate) fn games_in(folder: &Path, engine: &Path) -> Result<Detected> {
    ask(engine, folder)
        .map_err(|error| Error::input(error).context(format!("cannot ask {engine:?}")))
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
