//! Sleeping.

use std::ffi::{c_int, c_uint, c_ulong};

use super::time::{Timespec, Timeval};
use crate::clock::{self, MILLISECOND, SECOND, Time};
use crate::real::Pointer;

const TIMER_ABSTIME: c_int = 1;

replace! {
    fn nanosleep(time: *const Timespec, left: *mut Timespec) -> c_int, |_| {
        clock::sleep(time.read().length());
        0
    }

    fn clock_nanosleep(id: c_int, flags: c_int, time: *const Timespec, left: *mut Timespec) -> c_int, |_| {
        match flags & TIMER_ABSTIME {
            0 => clock::sleep(time.read().length()),
            _ => clock::sleep_until(time.read().moment()),
        }
        0
    }

    fn thrd_sleep(time: *const Timespec, left: *mut Timespec) -> c_int, |_| {
        clock::sleep(time.read().length());
        0
    }

    fn usleep(micros: c_uint) -> c_int, |_| {
        clock::sleep(Time::from(micros) * 1000);
        0
    }

    fn sleep(seconds: c_uint) -> c_uint, |_| {
        clock::sleep(Time::from(seconds) * SECOND);
        0
    }

    fn sched_yield() -> c_int, |real| {
        clock::idle();
        real()
    }

    /// With no files, it is a way to sleep.
    fn poll(files: Pointer, count: c_ulong, millis: c_int) -> c_int, |real| {
        match Time::try_from(millis) {
            Ok(millis) if count == 0 => {
                clock::sleep(millis * MILLISECOND);
                0
            }
            _ => real(files, count, millis),
        }
    }

    /// As `poll`, and so are the next two.
    fn ppoll(files: Pointer, count: c_ulong, time: *const Timespec, signals: Pointer) -> c_int, |real| {
        if count > 0 || time.is_null() {
            return real(files, count, time, signals);
        }
        clock::sleep(time.read().length());
        0
    }

    fn pselect(count: c_int, read: Pointer, write: Pointer, error: Pointer, time: *const Timespec, signals: Pointer) -> c_int, |real| {
        if count > 0 || time.is_null() {
            return real(count, read, write, error, time, signals);
        }
        clock::sleep(time.read().length());
        0
    }

    fn select(count: c_int, read: Pointer, write: Pointer, error: Pointer, time: *mut Timeval) -> c_int, |real| {
        if count > 0 || time.is_null() {
            return real(count, read, write, error, time);
        }
        let Timeval { seconds, micros } = time.replace(Timeval { seconds: 0, micros: 0 });
        clock::sleep(Timespec { seconds, nanos: micros.saturating_mul(1000) }.length());
        0
    }
}
