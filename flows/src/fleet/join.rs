//! A fleet's worker machine from one command.

use std::os::unix::process::CommandExt;
use std::path::{self, Path};
use std::process::Command;

use framelab_buildbot::{Invitation, Setup};

use super::buildbot::make_private_folder;
use super::python::{self, Tool};
use crate::{Context, Error, Refusal, Result};

/// Sets a worker up in `dir`, unless it has joined before, and turns this process into Buildbot's
/// worker. `games` is the folder of the games that stay on this machine.
pub fn join(
    dir: &Path,
    invitation: Option<&Invitation>,
    games: Option<&Path>,
    context: &Context,
) -> Result<std::convert::Infallible> {
    let dir = path::absolute(dir).map_err(Error::input)?;
    let games = games.map(|it| {
        it.canonicalize()
            .map_err(|error| Error::input(error).context(format!("cannot read {it:?}")))
    });
    let games = games.transpose()?;
    match invitation {
        Some(invitation) => {
            make_private_folder(&dir)?;
            Setup::write_worker(&dir, invitation).map_err(Error::input)?;
        }
        None if !dir.join("worker.json").exists() => return Err(Refusal::NotJoined { dir }.into()),
        None => {}
    }
    let mut worker = Command::new(python::install(Tool::Worker, &dir, context)?);
    super::withhold_bucket_keys(&mut worker);
    // The master reads these from the environment that a worker reports.
    worker.env(
        "FRAMELAB_PROGRAM",
        std::env::current_exe().map_err(Error::system)?,
    );
    worker.envs(games.map(|it| ("FRAMELAB_GAMES", it)));
    context.note(format!(
        "The worker runs in {}, until Ctrl-C.",
        dir.display()
    ));
    // No process is left whose arguments hold the password.
    let error = worker.args(["start", "--nodaemon"]).arg(&dir).exec();
    Err(Error::system(error).context("cannot start Buildbot's worker"))
}
