//! The engine's threads: which wait on the lab's clock, and whether any is still at work.

use std::cell::Cell;
use std::ffi::c_int;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::clock::{NEVER, Time};
use crate::protocol::Status;
use crate::{affinity, lab, lock};

/// The address of a condition variable or a semaphore.
pub type Key = usize;

/// How often the kernel is asked about a thread that is at work.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

/// How /proc shows the system calls `write` and `writev`.
const WRITES: [&str; 2] = match cfg!(target_arch = "x86_64") {
    true => ["1 ", "20 "],
    false => ["64 ", "66 "],
};

unsafe extern "C" {
    safe fn gettid() -> c_int;
}

struct Thread {
    id: c_int,
    /// Its `stat` in /proc.
    stat: Option<Arc<File>>,
    /// What it waits for, and until when.
    waits: Option<(Option<Key>, Time)>,
    /// Whether it is inside the wait, and not merely about to be.
    is_resting: bool,
    /// Whether the library has woken it, and it has not yet had its turn.
    is_woken: bool,
    is_signalled: bool,
    wake: Arc<Condvar>,
    /// The processor that it is held to.
    held: Option<usize>,
}

/// In the order in which they were found, which decides between two that are due at once.
static THREADS: Mutex<Vec<Thread>> = Mutex::new(Vec::new());
static ONE_RESTS: Condvar = Condvar::new();
/// The thread that moves the clock.
static MAIN: AtomicI32 = AtomicI32::new(0);

thread_local! {
    static ID: Cell<c_int> = const { Cell::new(0) };
}

fn own_id() -> c_int {
    if ID.get() == 0 {
        ID.set(gettid());
    }
    ID.get()
}

fn entry(threads: &mut Vec<Thread>, id: c_int) -> &mut Thread {
    let place = threads.iter().position(|thread| thread.id == id);
    let place = place.unwrap_or_else(|| {
        threads.push(Thread {
            id,
            stat: File::open(format!("/proc/self/task/{id}/stat"))
                .ok()
                .map(Arc::new),
            waits: None,
            is_resting: false,
            is_woken: false,
            is_signalled: false,
            wake: Arc::default(),
            held: None,
        });
        threads.len() - 1
    });
    &mut threads[place]
}

fn with_threads<T>(work: impl FnOnce(&mut Vec<Thread>) -> T) -> T {
    lab::inside(|| work(&mut lock(&THREADS)))
}

pub fn become_main() {
    MAIN.store(own_id(), Relaxed);
    find_new();
}

pub fn is_main() -> bool {
    MAIN.load(Relaxed) == own_id()
}

pub fn find_new() {
    with_threads(|threads| {
        let Ok(tasks) = fs::read_dir("/proc/self/task") else {
            lab::refuse("the engine's threads cannot be followed without /proc");
        };
        let ids = tasks.filter_map(|task| task.ok()?.file_name().to_str()?.parse().ok());
        // A new thread is held where its maker is.
        let held = entry(threads, own_id()).held;
        for id in ids {
            let count = threads.len();
            entry(threads, id);
            if let Some(new) = threads.get_mut(count) {
                new.held = held;
            }
        }
    });
}

pub fn prepare_to_wait(key: Option<Key>, until: Time) {
    with_threads(|threads| {
        let thread = entry(threads, own_id());
        (thread.waits, thread.is_signalled) = (Some((key, until)), false);
    });
}

/// Says whether the wait had been ended by a signal.
pub fn stop_waiting() -> bool {
    with_threads(|threads| {
        let thread = entry(threads, own_id());
        thread.waits = None;
        affinity::hold(thread.id, &mut thread.held, None);
        thread.is_signalled
    })
}

pub fn main_is_signalled() -> bool {
    with_threads(|threads| entry(threads, own_id()).is_signalled)
}

/// The wait of any thread but the main one. It says whether a signal ended it.
pub fn rest() -> bool {
    lab::inside(|| {
        let mut threads = lock(&THREADS);
        let thread = entry(&mut threads, own_id());
        thread.is_resting = thread.waits.is_some();
        let wake = Arc::clone(&thread.wake);
        // Whoever is woken while the lock is held only goes back to sleep on it.
        drop(threads);
        ONE_RESTS.notify_one();
        let is_waiting = |threads: &mut Vec<Thread>| entry(threads, own_id()).waits.is_some();
        let woken = wake.wait_while(lock(&THREADS), is_waiting);
        entry(&mut woken.unwrap_or_else(PoisonError::into_inner), own_id()).is_signalled
    })
}

/// Ends the wait of the first thread that is `wanted`, and says whether there was one.
fn wake_first(is_signal: bool, wanted: impl Fn(c_int, Option<Key>, Time) -> bool) -> bool {
    let wake = with_threads(|threads| {
        let is_wanted = |it: &&mut Thread| it.waits.is_some_and(|(key, at)| wanted(it.id, key, at));
        let thread = threads.iter_mut().find(is_wanted)?;
        (thread.waits, thread.is_resting, thread.is_signalled) = (None, false, is_signal);
        thread.is_woken = true;
        let wake = Arc::clone(&thread.wake);
        // After a signal, both threads go on. Otherwise the main one waits for the other's turn.
        let processor = affinity::current().filter(|_| !is_signal);
        affinity::hold(thread.id, &mut thread.held, processor);
        if !is_signal {
            let main = entry(threads, own_id());
            affinity::hold(main.id, &mut main.held, processor);
        }
        Some(wake)
    });
    wake.map(|wake| wake.notify_one()).is_some()
}

/// Wakes one thread that waits for `key`, and says whether there was one.
pub fn signal(key: Key) -> bool {
    wake_first(true, |_, waited_for, _| waited_for == Some(key))
}

pub fn wake_one_due(now: Time) -> bool {
    wake_first(false, |id, _, until| until <= now && id != own_id())
}

/// When the next sleep of any thread ends.
pub fn next_wake() -> Time {
    with_threads(|threads| threads.iter().filter_map(|it| Some(it.waits?.1)).min()).unwrap_or(NEVER)
}

/// Whether the kernel has a thread running, reading a disk, or held up in writing, as it is when
/// the lab is behind with the pictures or the log. None if the thread has ended.
fn is_at_work(id: c_int, stat: &File) -> Option<bool> {
    let mut text = [0; 40];
    let length = stat.read_at(&mut text, 0).ok()?;
    let name_end = text[..length].iter().rposition(|&byte| byte == b')')?;
    let is_writing = || {
        let call = fs::read_to_string(format!("/proc/self/task/{id}/syscall")).unwrap_or_default();
        call.starts_with("running") || WRITES.iter().any(|number| call.starts_with(number))
    };
    Some(matches!(text.get(name_end + 2), Some(b'R' | b'D')) || lab::is_sending() || is_writing())
}

/// Returns when no other thread is at work. One that waits in some way which the library does not
/// replace, such as for a pipe, is at rest too.
pub fn settle() {
    let is_busy = |thread: &Thread| !thread.is_resting && thread.id != own_id();
    lab::inside(|| {
        // A thread may wake another that has just been asked about, so one quiet round is not enough.
        let (mut quiet_rounds, mut threads) = (0, lock(&THREADS));
        while quiet_rounds < 2 && threads.iter().any(is_busy) {
            // One that has just been woken is nearly always back at once, and asking takes longer.
            let take_woken = |found, it: &mut Thread| std::mem::take(&mut it.is_woken) | found;
            let mut must_wait = threads.iter_mut().fold(false, take_woken);
            if !must_wait {
                // A turn that takes long is better taken where there is room.
                for thread in threads.iter_mut().filter(|it| is_busy(it)) {
                    affinity::hold(thread.id, &mut thread.held, None);
                }
                let busy = threads.iter().filter(|it| is_busy(it));
                let busy: Vec<_> = busy.map(|it| (it.id, it.stat.clone())).collect();
                // While the lock is held, a thread that needs it would seem to be at rest.
                drop(threads);
                for (id, stat) in busy {
                    match stat.and_then(|stat| is_at_work(id, &stat)) {
                        Some(is_at_work) => must_wait |= is_at_work,
                        None => lock(&THREADS).retain(|thread| thread.id != id),
                    }
                }
                threads = lock(&THREADS);
            }
            quiet_rounds = if must_wait { 0 } else { quiet_rounds + 1 };
            if must_wait && threads.iter().any(is_busy) {
                lab::set_status(Status::WaitsForThread, 1);
                let waited = ONE_RESTS.wait_timeout(threads, POLL_INTERVAL);
                threads = waited.unwrap_or_else(PoisonError::into_inner).0;
            }
        }
        lab::set_status(Status::WaitsForThread, 0);
    });
}

/// Lets the other threads get as far as they can. Only the main thread waits for that.
pub fn give_turn() {
    if is_main() {
        settle();
    }
}

/// A real pause, for a main thread that has given up moving the clock.
pub fn yield_for_real() {
    lab::inside(|| std::thread::sleep(POLL_INTERVAL * 20));
}
