//! Keeping threads that take turns on one processor. Waking a thread on another, idle one costs
//! several times as much, and a play does that a hundred times for each of its seconds.

use std::ffi::c_int;
use std::sync::OnceLock;

/// A bit for each processor.
type Set = [u64; 16];

unsafe extern "C" {
    safe fn sched_getcpu() -> c_int;
    safe fn sched_getaffinity(thread: c_int, size: usize, set: &mut Set) -> c_int;
    safe fn sched_setaffinity(thread: c_int, size: usize, set: &Set) -> c_int;
}

/// The processors that the engine was given; none if there are too many to say.
fn allowed() -> Option<&'static Set> {
    static ALLOWED: OnceLock<Option<Set>> = OnceLock::new();
    let ask = || {
        let mut set = Set::default();
        (sched_getaffinity(0, size_of::<Set>(), &mut set) == 0).then_some(set)
    };
    ALLOWED.get_or_init(ask).as_ref()
}

/// The processor that the calling thread is on.
pub fn current() -> Option<usize> {
    allowed().and(usize::try_from(sched_getcpu()).ok())
}

/// Holds a thread to a processor, or with none sets it free. `held` is where it is held now.
pub fn hold(thread: c_int, held: &mut Option<usize>, processor: Option<usize>) {
    if let Some(allowed) = allowed().filter(|_| std::mem::replace(held, processor) != processor) {
        let only = |it: usize| std::array::from_fn(|word| u64::from(word == it / 64) << (it % 64));
        sched_setaffinity(thread, size_of::<Set>(), &processor.map_or(*allowed, only));
    }
}
