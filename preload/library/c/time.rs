//! Reading the time and the date.

use std::ffi::{c_int, c_long};

use crate::clock::{self, SECOND, Time};
use crate::real::Pointer;

/// 2000-01-01, 00:00 UTC, as on the built-in engine.
const START_DATE: Time = 946_684_800 * SECOND;
/// How long the machine seems to have been on. Some engines take a time of 0 for none.
const START_UPTIME: Time = 1000 * SECOND;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Timespec {
    pub seconds: c_long,
    pub nanos: c_long,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Timeval {
    pub seconds: c_long,
    pub micros: c_long,
}

impl Timespec {
    fn of(time: Time) -> Self {
        Self {
            seconds: (time / SECOND) as c_long,
            nanos: (time % SECOND) as c_long,
        }
    }

    pub fn length(self) -> Time {
        let whole = Time::try_from(self.seconds)
            .unwrap_or(0)
            .saturating_mul(SECOND);
        whole.saturating_add(Time::try_from(self.nanos).unwrap_or(0))
    }

    /// As a deadline. Its size says which clock it is on.
    pub fn moment(self) -> Time {
        let time = self.length();
        time.checked_sub(START_DATE)
            .unwrap_or(time.saturating_sub(START_UPTIME))
    }
}

replace! {
    fn clock_gettime(id: c_int, time: *mut Timespec) -> c_int, |_| {
        let start = match id {
            // The date: exact, coarse, for alarms, and atomic.
            0 | 5 | 8 | 11 => START_DATE,
            // The processor time of a process or a thread.
            ..0 | 2 | 3 => 0,
            _ => START_UPTIME,
        };
        time.write(Timespec::of(start + clock::read()));
        0
    }

    fn timespec_get(time: *mut Timespec, base: c_int) -> c_int, |_| {
        time.write(Timespec::of(START_DATE + clock::read()));
        base
    }

    fn gettimeofday(time: *mut Timeval, zone: Pointer) -> c_int, |real| {
        let result = real(time, zone);
        if !time.is_null() {
            let Timespec { seconds, nanos } = Timespec::of(START_DATE + clock::read());
            time.write(Timeval { seconds, micros: nanos / 1000 });
        }
        result
    }

    fn time(copy: *mut c_long) -> c_long, |_| {
        let seconds = Timespec::of(START_DATE + clock::read()).seconds;
        if !copy.is_null() {
            copy.write(seconds);
        }
        seconds
    }

    fn clock() -> c_long, |_| {
        (clock::read() / 1000) as c_long
    }
}
