//! What a playthrough adds to an attempt.

use std::{fs, thread};

use framelab_model::{Blob, BuildKind, Playthrough};

use super::{PlaySetup, Recorder, Stream, own_script};
use crate::Layout;
use crate::attempt::Task;
use crate::driver::Engine;
use crate::error::{Context, WorkError};
use crate::store::Store;
use crate::supervisor::Watched;

/// None unless the case is a playthrough; or why its input cannot be honoured.
pub(crate) fn setup_of(
    task: &Task<'_>,
    kind: BuildKind,
    store: &Store,
) -> Result<Result<Option<PlaySetup>, String>, WorkError> {
    let player = task.player;
    if player.target.browser.is_some() && kind != BuildKind::Folder {
        return Ok(Err(
            "a page needs a folder or an archive of static files as its engine".into(),
        ));
    }
    let own = own_script(player.target, player.case, &task.game.folder);
    let Some(play) = &player.case.play else {
        return Ok(
            match own.filter(|_| matches!(player.engine, Engine::Scummvm(_))) {
                Some((name, _)) => Err(format!(
                    "ScummVM takes the input script {name} only in a playthrough: give the case `play`"
                )),
                None => Ok(None),
            },
        );
    };
    if play.version != Playthrough::VERSION {
        return Ok(Err(format!(
            "the run wants version {} of playthroughs, and this worker has version {}: use one framelab throughout",
            play.version,
            Playthrough::VERSION
        )));
    }
    let script = match (&play.input, own) {
        _ if let Some(trial) = task.trial => {
            Some(("of the trial".into(), trial.script.to_string().into()))
        }
        (Some(input), _) => Some((input.name.clone(), store.read(Blob::file(input.digest))?)),
        (None, Some((name, path))) => match fs::read(path) {
            Ok(bytes) => Some((name, bytes)),
            Err(error) => return Ok(Err(format!("cannot read {name}: {error}"))),
        },
        (None, None) => None,
    };
    let script = script.as_ref().map(|(name, bytes)| (&**name, &**bytes));
    let setup = PlaySetup::new(play, script, player.target, kind);
    Ok(setup.map(Some).map_err(|error| error.to_string()))
}

/// Has a recorder take in what the library reports, for as long as `supervise` runs the engine.
pub(crate) fn follow(
    setup: &PlaySetup,
    recorder: &mut Recorder<'_>,
    layout: &Layout,
    supervise: impl FnOnce() -> Result<Watched, WorkError>,
) -> Result<Watched, WorkError> {
    let (stream, open_end) = Stream::open(setup, layout).writing(&layout.scratch)?;
    thread::scope(|scope| {
        let reader = thread::Builder::new().spawn_scoped(scope, || recorder.follow(stream));
        let reader = reader.map_err(WorkError::Supervision)?;
        let watched = supervise();
        drop(open_end);
        reader
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        watched
    })
}

/// The loader and the engine's own complaints say more than the lab can.
pub(crate) fn with_last_line(reason: &str, log: &[u8]) -> String {
    let log = String::from_utf8_lossy(&log[log.len().saturating_sub(300)..]);
    match log
        .lines()
        .rfind(|line| !line.trim().is_empty() && !line.starts_with("framelab: "))
    {
        Some(line) => format!("{reason}; its log ends: {line}"),
        None => reason.to_owned(),
    }
}
