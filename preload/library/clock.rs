//! The lab's clock. It moves only when the main thread waits and every other thread is at rest,
//! so work takes no time, and waiting takes none that is real.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::protocol::{MOMENT_MILLIS, PAUSE_MILLIS, Status};
use crate::threads::{self, Key};
use crate::{lab, sdl};

/// Nanoseconds since the engine started.
pub type Time = u64;

pub const MILLISECOND: Time = 1_000_000;
pub const SECOND: Time = 1000 * MILLISECOND;
pub const NEVER: Time = Time::MAX;

/// A thread that reads the clock so often without waiting is waiting for it to move.
const READINGS_IN_A_MILLISECOND: u32 = 2000;
/// A main thread that waits so long for a signal, with no picture meanwhile, will never get it.
const DEADLOCK: Time = 30 * SECOND;

static NOW: AtomicU64 = AtomicU64::new(0);
static LAST_PICTURE: AtomicU64 = AtomicU64::new(0);
/// Since when the main thread has waited for another, with no time set.
static BLOCKED_SINCE: AtomicU64 = AtomicU64::new(NEVER);
static LAST_MARK: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static READINGS: Cell<u32> = const { Cell::new(0) };
    /// Where this thread's next sleep ends, whatever it asks for.
    static WAKE_AT: Cell<Option<Time>> = const { Cell::new(None) };
    static HAS_SLEPT: Cell<bool> = const { Cell::new(false) };
}

pub fn now() -> Time {
    NOW.load(Relaxed)
}

pub fn millis() -> u32 {
    (now() / MILLISECOND) as u32
}

/// The time, as the engine reads it.
pub fn read() -> Time {
    spin(1);
    now()
}

/// Counts something that a busy loop does, as so many readings of the clock.
pub fn spin(readings: u32) {
    READINGS.set(READINGS.get() + readings);
    if READINGS.get() >= READINGS_IN_A_MILLISECOND {
        pass(MILLISECOND);
    }
}

/// Counts a call that asks for something to do, and finds nothing.
pub fn idle() {
    spin(READINGS_IN_A_MILLISECOND / 100);
}

/// A wait that the engine did not ask for.
pub fn pass(time: Time) {
    wait(None, now() + time, || {});
}

pub fn sleep_until(time: Time) {
    match WAKE_AT.take().unwrap_or(time) {
        time if time <= now() => idle(),
        time => {
            HAS_SLEPT.set(true);
            wait(None, time, || {});
        }
    }
}

pub fn sleep(time: Time) {
    sleep_until(now().saturating_add(time));
}

/// SDL's sound thread sleeps for whole milliseconds, and would drift from the rate of its samples.
pub fn end_next_sleep_at(time: Time) {
    WAKE_AT.set(Some(time));
}

/// Notes a picture, and says whether this thread has slept since its last one.
pub fn note_picture() -> bool {
    LAST_PICTURE.store(now(), Relaxed);
    publish();
    HAS_SLEPT.take()
}

/// Waits for a signal on `key`, and says whether one came before `until`. `then` runs as soon as
/// no signal can be missed.
pub fn wait(key: Option<Key>, until: Time, then: impl FnOnce()) -> bool {
    let started = now();
    threads::prepare_to_wait(key, until);
    then();
    let is_signalled = match threads::is_main() {
        true if until == NEVER => blocked(|| lab::inside(|| drive(until))),
        true => lab::inside(|| drive(until)),
        false => threads::rest(),
    };
    if now() > started {
        READINGS.set(0);
    }
    is_signalled
}

/// Tries something until it works, and lets time pass between the tries. It is for the main
/// thread, where what it waits for is up to another.
pub fn retry(mut attempt: impl FnMut() -> bool) {
    blocked(|| {
        while {
            threads::settle();
            !attempt()
        } {
            match is_deadlocked() {
                true => threads::yield_for_real(),
                false => pass(MILLISECOND),
            }
        }
    });
}

/// For a wait of the main thread that only another can end. Its time counts only once that
/// happens, so that a deadlock is a hang at its own moment, however near the end of the play.
fn blocked<T>(wait: impl FnOnce() -> T) -> T {
    BLOCKED_SINCE.store(now(), Relaxed);
    let result = wait();
    BLOCKED_SINCE.store(NEVER, Relaxed);
    publish();
    result
}

/// Since when the engine has shown no sign of life, if its main thread is blocked.
fn stuck_since() -> Time {
    BLOCKED_SINCE.load(Relaxed).max(LAST_PICTURE.load(Relaxed))
}

fn is_deadlocked() -> bool {
    let is_deadlocked = now() >= stuck_since().saturating_add(DEADLOCK);
    lab::set_status(Status::IsDeadlocked, is_deadlocked.into());
    is_deadlocked
}

/// Tells the lab how far the play has got, and ends one that has got far enough.
fn publish() {
    let end = Time::from(lab::plan().millis) * MILLISECOND;
    let reached = now().min(stuck_since()).min(end);
    lab::set_status(Status::Millis, (reached / MILLISECOND) as u32);
    if reached == end {
        lab::finish();
    }
}

/// The main thread's wait: it wakes the others in turn, each at its moment.
fn drive(until: Time) -> bool {
    loop {
        threads::settle();
        if threads::main_is_signalled() {
            return threads::stop_waiting();
        }
        if threads::wake_one_due(now()) {
            continue;
        }
        if now() >= until {
            return threads::stop_waiting();
        }
        if until == NEVER && is_deadlocked() {
            threads::yield_for_real();
            continue;
        }
        let step = match lab::plan().is_live {
            true => Time::from(PAUSE_MILLIS) * MILLISECOND,
            false => SECOND,
        };
        let boundary = (now() / step + 1) * step;
        move_to(until.min(threads::next_wake()).min(boundary));
        if lab::plan().is_live && now() == boundary {
            sdl::input::add(lab::pause());
        }
    }
}

fn move_to(time: Time) {
    let end = Time::from(lab::plan().millis) * MILLISECOND;
    NOW.store(if now() < end { time.min(end) } else { time }, Relaxed);
    publish();
    let millis = millis().min(lab::plan().millis);
    if millis >= LAST_MARK.load(Relaxed) + MOMENT_MILLIS {
        LAST_MARK.store(millis, Relaxed);
        lab::mark_log(millis);
    }
}
