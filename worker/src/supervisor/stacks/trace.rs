//! Stopping the right thread at the right time.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::ptrace::{self, Options};
use nix::sys::signal::Signal;
use nix::unistd::Pid;

use super::Stack;
use super::unwind::Unwinder;
use crate::supervisor::processes;

const FAULTS: [Signal; 7] = [
    Signal::SIGILL,
    Signal::SIGTRAP,
    Signal::SIGABRT,
    Signal::SIGBUS,
    Signal::SIGFPE,
    Signal::SIGSEGV,
    Signal::SIGSYS,
];
/// A crash handler that sends a signal of its own does so within this time of the fault.
const HANDLER_TIME: Duration = Duration::from_secs(1);
/// A loop is told from what it calls by what these have in common.
const SAMPLES: usize = 100;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(2);
const SAMPLING_TIMEOUT: Duration = Duration::from_secs(2);
/// A thread that is deep in the kernel may never stop.
const STOP_TIMEOUT: Duration = Duration::from_millis(200);

/// Follows a command and all that it starts, and keeps the stack of the last fault.
#[derive(Default)]
pub(in crate::supervisor) struct CrashTracer {
    has_started: bool,
    fault: Option<(Stack, Instant)>,
}

impl CrashTracer {
    /// The thread that spawns the command must be the one that calls [`Self::resume`].
    #[allow(
        unsafe_code,
        reason = "a child asks to be traced between fork and exec"
    )]
    pub fn of(command: &mut Command) -> Self {
        // SAFETY: it is one system call, which allocates nothing. Where that is refused, the play
        // goes on untraced.
        unsafe { command.pre_exec(|| ptrace::traceme().or(Ok(()))) };
        Self::default()
    }

    /// Lets a thread go on that has stopped with this status.
    #[allow(unsafe_code, reason = "nix cannot pass on a real-time signal")]
    pub fn resume(&mut self, thread: i32, status: i32) {
        let (pid, number, is_event) =
            (Pid::from_raw(thread), status >> 8 & 0xff, status >> 16 != 0);
        let is_first = !std::mem::replace(&mut self.has_started, true);
        if is_first {
            let children = Options::PTRACE_O_TRACEFORK
                | Options::PTRACE_O_TRACEVFORK
                | Options::PTRACE_O_TRACECLONE;
            let _ = ptrace::setoptions(pid, children | Options::PTRACE_O_TRACEEXEC);
        }
        // Each new thread starts with SIGSTOP.
        let is_for_engine = !is_first && !is_event && number != Signal::SIGSTOP as i32;
        if is_for_engine && FAULTS.iter().any(|&fault| fault as i32 == number) {
            let is_sent = ptrace::getsiginfo(pid).is_ok_and(|info| info.si_code <= 0);
            let is_handling = |(_, at): &(Stack, Instant)| is_sent && at.elapsed() < HANDLER_TIME;
            if !self.fault.as_ref().is_some_and(is_handling) {
                let stack = Unwinder::of(pid).and_then(|mut it| it.unwind(pid));
                self.fault = stack.map(|stack| (stack, Instant::now()));
            }
        }
        let passed = libc::c_long::from(if is_for_engine { number } else { 0 });
        // SAFETY: this request takes no pointer.
        unsafe { libc::ptrace(libc::PTRACE_CONT, thread, 0 as libc::c_long, passed) };
    }

    pub fn into_stack(self) -> Option<Stack> {
        self.fault.map(|(stack, _)| stack)
    }
}

/// The calls that do not return, in the case's busy thread; or else in its engine's main one.
pub(in crate::supervisor) fn sample_hang() -> Option<Stack> {
    let (thread, is_running) = processes::busiest_thread()?;
    let thread = Pid::from_raw(thread);
    let mut unwinder = Unwinder::of(thread)?;
    let (mut shared, began) = (None::<Stack>, Instant::now());
    for _ in 0..if is_running { SAMPLES } else { 1 } {
        let sample = (began.elapsed() < SAMPLING_TIMEOUT).then(|| sample(thread, &mut unwinder));
        let Some(stack) = sample.flatten() else {
            break;
        };
        shared = Some(match shared {
            Some(shared) => shared.shared_with(stack),
            None => stack,
        });
        thread::sleep(SAMPLE_INTERVAL);
    }
    shared
}

fn sample(thread: Pid, unwinder: &mut Unwinder) -> Option<Stack> {
    ptrace::seize(thread, Options::empty()).ok()?;
    ptrace::interrupt(thread).ok()?;
    // The supervisor's other thread takes every notice of a stop, so this one asks until it may.
    let deadline = Instant::now() + STOP_TIMEOUT;
    while ptrace::getsiginfo(thread).is_err() && Instant::now() < deadline {
        thread::sleep(Duration::from_micros(100));
    }
    let stack = unwinder.unwind(thread);
    let _ = ptrace::detach(thread, None);
    stack
}
