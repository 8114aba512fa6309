//! Asking ScummVM which game a folder holds.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use framelab_model::Tree;

use crate::{Engine, Error, Refusal, Result};

/// ScummVM's id for the one game in a folder. None for a folder of Director movies, which needs none.
pub fn detect_game(engine: &Engine, folder: &Path, cache: &Path) -> Result<Option<String>> {
    if !framelab_targets::discover(folder)
        .map_err(Error::input)?
        .movies
        .is_empty()
    {
        return Ok(None);
    }
    let build = engine.resolve(cache)?;
    let program = build
        .root
        .join(Tree::decode_path(&build.build.exe).map_err(Error::input)?);
    // It would otherwise read and write the user's own settings.
    let home = tempfile::tempdir().map_err(Error::system)?;
    let asked = Command::new(program)
        .arg([OsString::from("--path"), folder.into()].join("=".as_ref()))
        .arg("--detect")
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("HOME", home.path())
        .env("SDL_VIDEODRIVER", "dummy")
        .stdin(Stdio::null())
        .output()
        .map_err(|error| Error::input(error).context("cannot start the engine"))?;
    // Under a rule of dashes, each line starts with ENGINE:GAME.
    let table = String::from_utf8_lossy(&asked.stdout);
    let rows = table
        .lines()
        .skip_while(|line| !line.starts_with("-----"))
        .skip(1);
    let ids: BTreeSet<&str> = rows
        .filter_map(|row| Some(row.split(' ').next()?.split_once(':')?.1))
        .collect();
    let found = match Vec::from_iter(ids)[..] {
        [id] => return Ok(Some(id.to_owned())),
        [] => "no game".to_owned(),
        ref several => several.join(" and "),
    };
    Err(Refusal::NotOneGame {
        folder: folder.to_owned(),
        found,
    }
    .into())
}
