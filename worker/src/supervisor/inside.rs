//! The supervisor's own process.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::panic::catch_unwind;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;

use framelab_judge::log::SET_UP_DONE;
use framelab_judge::outcome::Exit;
use rustix::io::Errno;
use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitOptions};

use super::memory::MemorySamples;
use super::stacks::{CrashTracer, Stack, sample_hang};
use super::{GRACE, LaunchSpec, Report, TIME_IS_UP, addresses, caps, processes};
use crate::lock;

/// What the thread that waits and the thread that listens to the lab share.
struct State {
    running: Option<Pid>,
    is_stopped: bool,
    /// Where the engine crashed or hung.
    stack: Option<Stack>,
    memory_mib: Vec<u16>,
}

static STATE: Mutex<State> = Mutex::new(State {
    running: None,
    is_stopped: false,
    stack: None,
    memory_mib: Vec::new(),
});

pub(super) fn serve() -> io::Result<()> {
    // Ctrl-C and a signal to the lab's group must reach neither the supervisor nor the engine.
    process::setsid()?;
    let mut lab = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut line = String::new();
    BufReader::new(&lab).read_line(&mut line)?;
    let launch: LaunchSpec = serde_json::from_str(&line)?;
    let report = match isolate(&launch) {
        Ok(()) => supervise(&launch, lab.try_clone()?)?,
        Err(error) => Report::NotIsolated(error.to_string()),
    };
    lab.write_all(&serde_json::to_vec(&report)?)
}

#[cfg(target_os = "linux")]
fn isolate(launch: &LaunchSpec) -> io::Result<()> {
    launch
        .overlay
        .as_ref()
        .map_or(Ok(()), super::namespace::enter)?;
    // Children that leave their group or session, or lose their parent, still end up here.
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

#[cfg(not(target_os = "linux"))]
fn isolate(_: &LaunchSpec) -> io::Result<()> {
    Err(io::Error::other("workers need Linux"))
}

fn supervise(launch: &LaunchSpec, mut lab: UnixStream) -> io::Result<Report> {
    // Polling is too slow for an engine that writes one file as fast as it can.
    lower_limit(Resource::Fsize, launch.largest_file)?;
    lower_limit(Resource::Core, 0)?;
    if let Some(strict) = launch.overlay.as_ref().and_then(|it| it.strict) {
        caps::hold(strict.caps)?;
    }
    // Cases still run where the system refuses, which `framelab doctor` reports.
    let _ = addresses::turn_off_randomisation();
    thread::Builder::new().spawn(move || {
        if listen(&mut lab) == Some(TIME_IS_UP) {
            // The engine's files and memory may hold anything, and it must be ended all the same.
            let stack = catch_unwind(sample_hang).ok().flatten();
            lock(&STATE).stack = stack;
        }
        signal(Signal::TERM);
        thread::sleep(GRACE);
        signal(Signal::KILL);
    })?;
    let ended = play(launch);
    end_children();
    if let Some(words) = caps::PASSED.get() {
        return Ok(Report::OverCap(words.clone()));
    }
    let (mut cost, stack) = (processes::children_cost(), lock(&STATE).stack.take());
    cost.memory_mib = std::mem::take(&mut lock(&STATE).memory_mib);
    Ok(match ended {
        Ok((exit, set_up_failed)) => Report::Ended {
            exit,
            set_up_failed,
            cost,
            backtrace: stack.and_then(|stack| catch_unwind(|| stack.named()).ok()),
        },
        Err(error) => Report::NotStarted(error.to_string()),
    })
}

/// Samples memory until the lab says a word or closes its side.
fn listen(lab: &mut UnixStream) -> Option<u8> {
    let (mut samples, mut word) = (MemorySamples::start(), [0]);
    loop {
        let _ = lab.set_read_timeout(Some(samples.until_next()));
        match lab.read(&mut word).map_err(|error| error.kind()) {
            Err(io::ErrorKind::WouldBlock) => {
                samples.take();
                lock(&STATE).memory_mib.clone_from(&samples.mib);
            }
            Err(io::ErrorKind::Interrupted) => {}
            read => return (read == Ok(1)).then_some(word[0]),
        }
    }
}

pub(super) fn lower_limit(resource: Resource, most: u64) -> io::Result<()> {
    let most = Some(most.min(process::getrlimit(resource).current.unwrap_or(u64::MAX)));
    Ok(process::setrlimit(
        resource,
        Rlimit {
            current: most,
            maximum: most,
        },
    )?)
}

/// Gives the last exit, and whether it was the set-up command's.
fn play(launch: &LaunchSpec) -> io::Result<(Exit, bool)> {
    std::env::set_current_dir(&launch.cwd)?;
    if !launch.setup.is_empty() {
        let exit = run(&launch.setup, launch)?;
        if exit != Exit::Code(0) {
            return Ok((exit, true));
        }
        writeln!(io::stdout(), "\n{SET_UP_DONE}")?;
    }
    Ok((run(&launch.command, launch)?, false))
}

fn run(words: &[OsString], launch: &LaunchSpec) -> io::Result<Exit> {
    let (program, args) = words
        .split_first()
        .ok_or_else(|| io::Error::other("the command is empty"))?;
    let mut command = Command::new(program);
    command
        .args(args)
        .env_clear()
        .envs(launch.env.iter().cloned());
    command.stdin(Stdio::null()).process_group(0);
    let mut tracer = launch.traces_crash.then(|| CrashTracer::of(&mut command));
    let mut state = lock(&STATE);
    if state.is_stopped {
        return Ok(Exit::Signal(Signal::TERM.as_raw()));
    }
    let cannot_start = |error| io::Error::other(format!("cannot start {program:?}: {error}"));
    let child = Pid::from_child(&command.spawn().map_err(cannot_start)?);
    state.running = Some(child);
    drop(state);
    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if status.stopped() => {
                if let Some(tracer) = &mut tracer {
                    tracer.resume(pid.as_raw_pid(), status.as_raw());
                }
            }
            Ok(Some((pid, status))) if pid == child => {
                let mut state = lock(&STATE);
                state.running = None;
                if let Some(tracer) = tracer {
                    state.stack = tracer.into_stack();
                }
                let code = || Exit::Code(status.exit_status().unwrap_or(-1));
                return Ok(status.terminating_signal().map_or_else(code, Exit::Signal));
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

/// Signals the running command's group, and lets no other command start.
fn signal(signal: Signal) {
    let mut state = lock(&STATE);
    state.is_stopped = true;
    if let Some(pid) = state.running {
        let reached_group = process::kill_process_group(pid, signal).is_ok();
        if !reached_group || signal == Signal::KILL {
            let _ = process::kill_process(pid, signal);
        }
    }
}

/// Kills what the engine left. Each child that dies hands its own children to the supervisor.
fn end_children() {
    let me = process::getpid();
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => {}
            Ok(None) => {
                processes::kill_all(|process| process.parent == me.as_raw_pid());
                thread::sleep(processes::KILL_POLL_INTERVAL);
            }
            Err(_) => return,
        }
    }
}
