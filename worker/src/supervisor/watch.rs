//! The lab's side: starts a supervisor, gathers the log, and says when the case must stop.

use std::io::{self, PipeReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use framelab_model::Ending;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::Pid;
use tokio_util::sync::CancellationToken;

use super::{FLAG, GRACE, LaunchSpec, Report, TIME_IS_UP, processes};

/// How often the lab stops reading the log to check the limits.
const TICK: Duration = Duration::from_millis(100);
/// An engine writes a line at a time, and waking for each would be a good part of the lab's CPU
/// time. After reading less than this the lab waits a tick; the pipe holds sixteen times as much.
const SMALL_READ_BYTES: usize = 4 << 10;
/// A supervisor that has not ended this long after it was told to is killed.
const EXIT_TIMEOUT: Duration = GRACE.saturating_mul(10);

/// After its last frame an engine runs on for at least this long, to show that its log is complete.
const MIN_SILENCE: Duration = Duration::from_millis(300);

/// All that was seen of a case's processes, which are gone.
pub(crate) struct Watched {
    /// None if the supervisor itself was killed.
    pub report: Option<Report>,
    pub ended: Ending,
    pub log: Vec<u8>,
    /// None unless the lab stopped it at its last frame.
    pub stop: Option<Stop>,
}

/// The moment at which the lab saw an engine's last frame, and what followed.
pub(crate) struct Stop {
    pub at: SystemTime,
    /// What the engine printed from then until it was told to end; none if that passed the cap.
    pub printed_after: Option<Vec<u8>>,
}

/// Runs a case to its end. `inspect` is called now and then, and may give a reason to stop it.
pub(crate) fn watch(
    launch: &LaunchSpec,
    timeout: Duration,
    most_log: u64,
    stop: &CancellationToken,
    mut inspect: impl FnMut() -> Option<Ending>,
) -> io::Result<Watched> {
    let (pipe, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&pipe, true)?;
    let mut log = Log {
        pipe,
        bytes: Vec::new(),
        most: most_log,
        is_over: false,
        is_open: true,
    };
    let mut supervisor = Supervisor::start(launch, writer)?;
    let started = Instant::now();
    let mut next_look = started + TICK;
    let mut cut: Option<(Ending, Instant)> = None;
    let mut is_trickle = false;
    let (mut last_look, mut listen_until, mut last_frame) = (started, None, None);
    let mut heard_all = None;
    loop {
        let pipe = (log.is_open && !is_trickle).then_some(&log.pipe);
        let has_ended = wait(&supervisor.socket, pipe)?;
        is_trickle = (1..SMALL_READ_BYTES).contains(&log.read_some()?);
        let now = Instant::now();
        if has_ended || cut.is_some_and(|(_, since)| now > since + EXIT_TIMEOUT) {
            supervisor.has_ended = has_ended;
            break;
        }
        if listen_until
            .take_if(|until| log.is_over || now >= *until || stop.is_cancelled())
            .is_some()
        {
            heard_all = Some(!log.is_over);
            // What the engine says about being stopped is no part of a complete play.
            log.most = log.bytes.len() as u64;
            let _ = supervisor.socket.shutdown(Shutdown::Write);
        }
        let look_before = last_look;
        let reason = if cut.is_some() {
            None
        } else if log.is_over {
            Some(Ending::LogCap)
        } else if stop.is_cancelled() || now - started >= timeout {
            Some(Ending::Time)
        } else if now >= next_look {
            let reason = inspect();
            last_look = now;
            // Looking at a large folder takes long, and must stay a small part of the work.
            next_look = now + TICK.max((now.elapsed() * 50).min(TICK * 10));
            reason
        } else {
            None
        };
        if let Some(reason) = reason {
            cut = Some((reason, now));
            if reason == Ending::FrameLimit {
                while log.read_some()? >= SMALL_READ_BYTES && !log.is_over {}
                last_frame = Some((SystemTime::now(), log.bytes.len()));
                // Another play may be noticed later than this one, by up to a look.
                listen_until = Some(now + (2 * (now - look_before)).clamp(MIN_SILENCE, GRACE * 2));
            } else {
                if reason == Ending::Time && !stop.is_cancelled() {
                    let _ = supervisor.socket.write_all(&[TIME_IS_UP]);
                }
                let _ = supervisor.socket.shutdown(Shutdown::Write);
            }
        }
    }
    let report = supervisor.finish()?;
    while log.read_some()? > 0 && !log.is_over {}
    let by_itself = if log.is_over {
        Ending::LogCap
    } else {
        Ending::Engine
    };
    Ok(Watched {
        report,
        stop: last_frame.map(|(at, length)| Stop {
            at,
            printed_after: Some(log.bytes.split_off(length))
                .filter(|_| heard_all.unwrap_or(!log.is_over)),
        }),
        ended: cut.map_or(by_itself, |(reason, _)| reason),
        log: log.bytes,
    })
}

/// Sleeps for a tick, or until there is more of the log, if one is given, or the supervisor has
/// reported or died. It says whether the supervisor has.
fn wait(supervisor: &UnixStream, log: Option<&PipeReader>) -> io::Result<bool> {
    let mut sources = vec![PollFd::new(supervisor, PollFlags::IN)];
    sources.extend(log.map(|pipe| PollFd::new(pipe, PollFlags::IN)));
    match poll(&mut sources, Timespec::try_from(TICK).ok().as_ref()) {
        Ok(_) | Err(Errno::INTR) => Ok(!sources[0].revents().is_empty()),
        Err(error) => Err(error.into()),
    }
}

/// Standard output and error share a pipe, which keeps their order.
struct Log {
    pipe: PipeReader,
    bytes: Vec<u8>,
    most: u64,
    is_over: bool,
    is_open: bool,
}

impl Log {
    /// Says how many bytes there were to read.
    fn read_some(&mut self) -> io::Result<usize> {
        let mut buffer = [0; 16 << 10];
        let count = match self.pipe.read(&mut buffer) {
            Ok(count) => count,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(0),
            Err(error) => return Err(error),
        };
        let kept = (self.most - self.bytes.len() as u64).min(count as u64) as usize;
        self.bytes.extend(&buffer[..kept]);
        self.is_over |= kept < count;
        self.is_open = count > 0;
        Ok(count)
    }
}

struct Supervisor {
    process: Child,
    socket: UnixStream,
    has_ended: bool,
}

impl Supervisor {
    fn start(launch: &LaunchSpec, log: io::PipeWriter) -> io::Result<Self> {
        let (mut socket, theirs) = UnixStream::pair()?;
        // This name holds even if the program's file is replaced during a run.
        let process = Command::new("/proc/self/exe")
            .arg0("framelab")
            .arg(FLAG)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()?;
        let mut line = serde_json::to_vec(launch)?;
        line.push(b'\n');
        // A supervisor that is gone already is found out by its missing report.
        let _ = socket.write_all(&line);
        Ok(Self {
            process,
            socket,
            has_ended: false,
        })
    }

    fn finish(&mut self) -> io::Result<Option<Report>> {
        let mut answer = Vec::new();
        if self.has_ended {
            let _ = self.socket.read_to_end(&mut answer);
        }
        let report = serde_json::from_slice(&answer).ok();
        if report.is_none() {
            // Until the supervisor is waited for, its id can name no other session.
            let session = Pid::from_child(&self.process).as_raw_pid();
            let deadline = Instant::now() + EXIT_TIMEOUT;
            while processes::kill_all(|process| process.session == session)
                && Instant::now() < deadline
            {
                thread::sleep(processes::KILL_POLL_INTERVAL);
            }
        }
        self.process.wait()?;
        Ok(report)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Write);
        let _ = self.process.wait();
    }
}
