//! What the system knows of a case's processes.

use std::fs;
use std::time::Duration;

use framelab_model::Cost;
use rustix::process::{Pid, Signal, getpid, kill_process};

/// How long to wait before looking whether killed processes are gone.
pub(super) const KILL_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A process or a thread, and its place among the others.
pub(super) struct ProcessInfo {
    id: i32,
    pub parent: i32,
    pub session: i32,
    state: char,
    cpu_ticks: u64,
    resident_pages: u64,
}

/// Those in `/proc`, or in a process's `task` folder.
fn list(folder: &str) -> impl Iterator<Item = ProcessInfo> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The fields follow the program's name, which may hold anything.
        let fields = stat.rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<_> = str::from_utf8(fields)
            .ok()?
            .split_ascii_whitespace()
            .collect();
        let number = |place: usize| fields.get(place)?.parse::<u64>().ok();
        Some(ProcessInfo {
            id,
            parent: number(1)? as i32,
            session: number(3)? as i32,
            state: fields.first()?.chars().next()?,
            cpu_ticks: number(11)? + number(12)?,
            resident_pages: number(21)?,
        })
    })
}

/// Sends SIGKILL to the processes that `is_ours` picks, and says whether any was alive.
pub(super) fn kill_all(is_ours: impl Fn(&ProcessInfo) -> bool) -> bool {
    let kill = |id| Pid::from_raw(id).is_some_and(|pid| kill_process(pid, Signal::KILL).is_ok());
    // A process whose first thread has ended looks dead while the others run on.
    let killed = list("/proc").filter(|it| is_ours(it) && kill(it.id) && it.state != 'Z');
    killed.count() > 0
}

/// All that this process has started, each after its parent.
fn descendants() -> Vec<ProcessInfo> {
    let (mut others, mut found): (Vec<_>, Vec<_>) = (list("/proc").collect(), Vec::new());
    let (mut parent, mut visited) = (Some(getpid().as_raw_pid()), 0);
    while let Some(id) = parent {
        found.extend(others.extract_if(.., |it| it.parent == id));
        parent = found.get(visited).map(|it: &ProcessInfo| it.id);
        visited += 1;
    }
    found
}

/// In the descendant that has used most CPU: a thread that is running, or else the main one; and
/// whether it is running.
pub(super) fn busiest_thread() -> Option<(i32, bool)> {
    let engine = descendants().into_iter().max_by_key(|it| it.cpu_ticks)?.id;
    let running = list(&format!("/proc/{engine}/task")).filter(|it| it.state == 'R');
    let busiest = running.max_by_key(|it| it.cpu_ticks);
    Some(busiest.map_or((engine, false), |it| (it.id, true)))
}

pub(super) fn largest_resident_bytes() -> Option<u64> {
    let pages = descendants().iter().map(|it| it.resident_pages).max()?;
    Some(pages * rustix::param::page_size() as u64)
}

/// Of all children that have been waited for.
#[allow(unsafe_code, reason = "rustix has no getrusage")]
pub(super) fn children_cost() -> Cost {
    // SAFETY: `rusage` is plain integers, and the call writes only to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let span = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    let mut cost = Cost::default();
    let cpu = span(usage.ru_utime) + span(usage.ru_stime);
    cost.cpu_millis = ((cpu.as_micros() + 500) / 1000)
        .try_into()
        .unwrap_or(u32::MAX);
    cost.peak_bytes = (usage.ru_maxrss as u64) << 10;
    cost
}
