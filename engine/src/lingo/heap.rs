//! A meter of the memory that a play holds, so that a script cannot take the machine's.
//!
//! It is per thread because values are dropped where no interpreter is at hand, and every play has
//! a thread of its own.

use std::cell::Cell;

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
    static FRESH: Cell<usize> = const { Cell::new(0) };
}

/// Bytes that count as held until this is dropped.
#[derive(Debug)]
pub struct Charge(usize);

impl Charge {
    pub fn new(bytes: usize) -> Self {
        let mut charge = Self(0);
        charge.set(bytes);
        charge
    }

    pub fn set(&mut self, bytes: usize) {
        LIVE.set(LIVE.get() - self.0 + bytes);
        FRESH.set(FRESH.get().saturating_add(bytes.saturating_sub(self.0)));
        self.0 = bytes;
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set(0);
    }
}

pub fn live() -> usize {
    LIVE.get()
}

/// The bytes taken since the last call. Filling them was work, which the step budget counts.
pub fn take_fresh() -> usize {
    FRESH.replace(0)
}
