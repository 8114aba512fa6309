//! What the system knows of a case's processes.

use std::fs;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

/// How long to wait before looking whether killed processes are gone.
pub(super) const KILL_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A live process's place among the others.
pub(super) struct ProcessInfo {
    pub parent: i32,
    pub session: i32,
}

/// Sends SIGKILL to the processes that `is_ours` picks, and says whether any was alive.
pub(super) fn kill_all(is_ours: impl Fn(&ProcessInfo) -> bool) -> bool {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let killed = entries.filter_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The fields follow the program's name, which may hold anything.
        let fields = stat.rsplit(|&byte| byte == b')').next()?;
        let mut fields = str::from_utf8(fields).ok()?.split_ascii_whitespace();
        let (state, parent, session) = (fields.next()?, fields.next()?, fields.nth(1)?);
        let process = ProcessInfo {
            parent: parent.parse().ok()?,
            session: session.parse().ok()?,
        };
        // A process whose first thread has ended looks dead while the others run on.
        (is_ours(&process) && kill_process(pid, Signal::KILL).is_ok() && state != "Z").then_some(())
    });
    killed.count() > 0
}

/// The CPU time of all children that have been waited for.
#[allow(unsafe_code, reason = "rustix has no getrusage")]
pub(super) fn children_cpu() -> Duration {
    // SAFETY: `rusage` is plain integers, and the call writes only to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let span = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    span(usage.ru_utime) + span(usage.ru_stime)
}
