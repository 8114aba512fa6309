//! The caps on a strict case's memory and processes. A limit on address space would stop
//! AddressSanitizer, and control groups need privileges, so what the case holds is measured.

use std::fs;
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::Caps;

const INTERVAL: Duration = Duration::from_millis(50);
/// The kernel counts threads against its own limit, which holds between two looks.
const THREADS_A_PROCESS: u64 = 32;

/// Which cap the case has passed, in words.
pub(super) static PASSED: OnceLock<String> = OnceLock::new();

/// To be called only in the first process of a namespace, which has all the others ended.
pub(super) fn hold(caps: Caps) -> std::io::Result<()> {
    if !rustix::process::getpid().is_init() {
        return Err(std::io::Error::other("caps need a namespace of processes"));
    }
    // If the machine runs out of memory all the same, the kernel picks this case.
    fs::write("/proc/self/oom_score_adj", "1000")?;
    super::inside::lower_limit(
        rustix::process::Resource::Nproc,
        u64::from(caps.processes) * THREADS_A_PROCESS,
    )?;
    let watch = move || {
        loop {
            thread::sleep(INTERVAL);
            if let Some(words) = passed(caps) {
                PASSED.get_or_init(|| words);
                // Group 1 stands for every process of the namespace but this one.
                let _ = kill_process_group(Pid::INIT, Signal::KILL);
            }
        }
    };
    thread::Builder::new().spawn(watch).map(drop)
}

fn passed(caps: Caps) -> Option<String> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let is_the_cases = |name: &str| name.parse::<u32>().is_ok_and(|id| id > 1);
    let processes: Vec<_> = entries
        .filter(|it| it.file_name().to_str().is_some_and(is_the_cases))
        .collect();
    if processes.len() > caps.processes as usize {
        return Some(format!(
            "it was ended for having over {} processes, the sandbox's cap",
            caps.processes
        ));
    }
    let bytes: u64 = processes.iter().filter_map(held_bytes).sum();
    (bytes > caps.memory_bytes).then(|| {
        format!(
            "it was ended for holding over {} MiB of memory, the sandbox's cap",
            caps.memory_bytes >> 20
        )
    })
}

/// By any of its threads, since the first may have ended.
fn held_bytes(process: &fs::DirEntry) -> Option<u64> {
    let kib = |line: &[u8]| {
        let (name, value) = str::from_utf8(line).ok()?.split_once(':')?;
        let counts = ["RssAnon", "RssShmem", "VmSwap", "VmPTE"].contains(&name);
        value
            .split_whitespace()
            .next()
            .filter(|_| counts)?
            .parse::<u64>()
            .ok()
    };
    fs::read_dir(process.path().join("task"))
        .ok()?
        .flatten()
        .find_map(|thread| {
            let status = fs::read(thread.path().join("status")).ok()?;
            status
                .split(|&byte| byte == b'\n')
                .filter_map(kib)
                .reduce(u64::saturating_add)
                .map(|kib| kib << 10)
        })
}
