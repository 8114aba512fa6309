//! One playthrough's engine, outside any run.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use framelab_worker::playthrough::{PlaySetup, Reported, Stream};
use framelab_worker::{LocalBuild, Screen};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use tokio_util::sync::CancellationToken;

use crate::probe::Subject;
use crate::staging::stage;
use crate::{Error, Result, Shortfall};

/// An engine that reports nothing for so long has hung.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// What to do after a report.
pub(super) enum Next {
    GoOn,
    /// Go on after a pause, with these lines of input.
    Answer(framelab_input::Script),
    Stop,
}

/// Plays a case, and has `take` deal with each report and its time. It says whether the engine
/// ended by itself before its time was up.
pub(super) fn play(
    (subject, build): (&Subject, &LocalBuild),
    setup: &PlaySetup,
    stop: &CancellationToken,
    mut take: impl FnMut(u32, Reported<'_>) -> Result<Next>,
) -> Result<bool> {
    let folder = tempfile::Builder::new()
        .prefix("framelab-live-")
        .tempdir()
        .map_err(Error::system)?;
    let (run, layout) = stage(subject, build, folder.path(), Screen::Headless, Some(setup))?;
    let (mut stream, open_end) = Stream::open(setup, &layout).map_err(Error::system)?;
    let log = folder.path().join("log");
    let start = |words: &[std::ffi::OsString]| {
        let file = File::options().create(true).append(true).open(&log)?;
        Command::new(&words[0])
            .args(&words[1..])
            .current_dir(&run.cwd)
            .env_clear()
            .envs(&run.env)
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file)
            .process_group(0)
            .spawn()
    };
    let failed = |error| Error::input(error).context("cannot start the engine");
    let not_played = |why: &str| {
        let log = String::from_utf8_lossy(&fs::read(&log).unwrap_or_default()).into_owned();
        let last_line = log
            .lines()
            .next_back()
            .unwrap_or_default()
            .chars()
            .take(300)
            .collect();
        Error::from(Shortfall::NotPlayed {
            why: why.to_owned(),
            last_line,
        })
    };
    if !run.setup.is_empty()
        && !start(&run.setup)
            .and_then(|mut it| it.wait())
            .map_err(failed)?
            .success()
    {
        return Err(not_played("its set-up command failed"));
    }
    let mut child = start(&run.command).map_err(failed)?;
    let (group, done) = (Pid::from_child(&child), stop.child_token());
    // Since when the lab has waited for the engine; none while it is the engine that waits.
    let waiting = Mutex::new(Some(Instant::now()));
    let set_waiting = |since| *waiting.lock().unwrap_or_else(|it| it.into_inner()) = since;
    let is_silent = || {
        waiting
            .lock()
            .is_ok_and(|since| since.is_some_and(|it| it.elapsed() > SILENCE_TIMEOUT))
    };
    let played = thread::scope(|scope| {
        let _done = done.clone().drop_guard();
        scope.spawn(|| {
            // Until the engine is waited for, its id can name no other group.
            let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
            while !done.is_cancelled()
                && !is_silent()
                && matches!(waitid(WaitId::Pid(group), peek), Ok(None))
            {
                thread::sleep(POLL_INTERVAL);
            }
            let _ = kill_process_group(group, Signal::KILL);
            drop(open_end);
        });
        let mut has_hold = false;
        while let Some((millis, reported)) = stream
            .read()
            .map_err(|error| not_played(&error.to_string()))?
        {
            set_waiting(None);
            has_hold = true;
            let is_end = matches!(reported, Reported::End);
            match take(millis, reported)? {
                _ if is_end => return Ok(false),
                Next::Stop => return Ok(false),
                Next::Answer(script) => stream.answer(&script).map_err(Error::system)?,
                Next::GoOn => {}
            }
            set_waiting(Some(Instant::now()));
        }
        match has_hold || stop.is_cancelled() {
            true => Ok(!stop.is_cancelled()),
            false => Err(not_played(
                "the lab's library did not take hold; `framelab run` says why",
            )),
        }
    });
    child.wait().map_err(Error::system)?;
    played
}
