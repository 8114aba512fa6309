//! One thread waiting for another. The other may be asleep, so the clock must go on meanwhile.

use std::ffi::{c_int, c_ulong};

use super::time::Timespec;
use crate::clock::{self, NEVER, Time};
use crate::real::Pointer;
use crate::threads;

const EBUSY: c_int = 16;
const ETIMEDOUT: c_int = 110;

unsafe extern "C" {
    fn pthread_mutex_trylock(mutex: Pointer) -> c_int;
    fn pthread_mutex_unlock(mutex: Pointer) -> c_int;
    fn pthread_tryjoin_np(thread: c_ulong, result: Pointer) -> c_int;
    fn pthread_rwlock_tryrdlock(lock: Pointer) -> c_int;
    fn pthread_rwlock_trywrlock(lock: Pointer) -> c_int;
    fn sem_trywait(semaphore: Pointer) -> c_int;
    fn sem_getvalue(semaphore: Pointer, value: *mut c_int) -> c_int;
    fn __errno_location() -> *mut c_int;
}

/// Takes what another thread may hold. Only the main thread has to keep the clock going meanwhile.
fn take(attempt: impl Fn() -> c_int, wait: impl FnOnce() -> c_int) -> c_int {
    let mut result = attempt();
    if result == EBUSY && crate::lab::is_playing() && threads::is_main() {
        clock::retry(|| {
            result = attempt();
            result != EBUSY
        });
    }
    if result == EBUSY { wait() } else { result }
}

/// Allocators lock mutexes before any symbol can be looked up, so the usual way looks none up.
#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_mutex_lock(mutex: Pointer) -> c_int {
    // SAFETY: the caller gives a mutex.
    unsafe {
        let wait = || real!(pthread_mutex_lock(mutex => Pointer) -> c_int);
        take(|| pthread_mutex_trylock(mutex), wait)
    }
}

unsafe fn wait_for_condition(condition: Pointer, mutex: Pointer, until: Time) -> c_int {
    // SAFETY: the caller holds the mutex.
    unsafe {
        let unlock = || _ = pthread_mutex_unlock(mutex);
        let is_signalled = clock::wait(Some(condition.addr()), until, unlock);
        pthread_mutex_lock(mutex);
        if is_signalled { 0 } else { ETIMEDOUT }
    }
}

unsafe fn wait_for_semaphore(semaphore: Pointer, until: Time) -> c_int {
    // SAFETY: the caller gives a semaphore.
    unsafe {
        let catch_up = || {
            let mut value = 0;
            if sem_getvalue(semaphore, &mut value) == 0 && value > 0 {
                while threads::signal(semaphore.addr()) {}
            }
        };
        while sem_trywait(semaphore) != 0 {
            if !clock::wait(Some(semaphore.addr()), until, catch_up) {
                __errno_location().write(ETIMEDOUT);
                return -1;
            }
        }
        0
    }
}

replace! {
    /// The new thread has the first turn, so that the two do not race.
    fn pthread_create(thread: Pointer, settings: Pointer, start: Pointer, argument: Pointer) -> c_int, |real| {
        let result = real(thread, settings, start, argument);
        threads::find_new();
        threads::give_turn();
        result
    }

    fn pthread_join(thread: c_ulong, value: Pointer) -> c_int, |real| {
        take(|| pthread_tryjoin_np(thread, value), || real(thread, value))
    }

    fn pthread_rwlock_rdlock(lock: Pointer) -> c_int, |real| {
        take(|| pthread_rwlock_tryrdlock(lock), || real(lock))
    }

    fn pthread_rwlock_wrlock(lock: Pointer) -> c_int, |real| {
        take(|| pthread_rwlock_trywrlock(lock), || real(lock))
    }

    fn pthread_cancel(thread: c_ulong) -> c_int, |_| {
        crate::lab::refuse("it cancels a thread, which the lab's waits cannot honour")
    }

    fn pthread_cond_wait(condition: Pointer, mutex: Pointer) -> c_int, |_| {
        wait_for_condition(condition, mutex, NEVER)
    }

    fn pthread_cond_timedwait(condition: Pointer, mutex: Pointer, until: *const Timespec) -> c_int, |_| {
        wait_for_condition(condition, mutex, until.read().moment())
    }

    fn pthread_cond_clockwait(condition: Pointer, mutex: Pointer, id: c_int, until: *const Timespec) -> c_int, |_| {
        wait_for_condition(condition, mutex, until.read().moment())
    }

    /// A thread may have begun a real wait before the library took hold.
    fn pthread_cond_signal(condition: Pointer) -> c_int, |real| {
        if threads::signal(condition.addr()) { 0 } else { real(condition) }
    }

    fn pthread_cond_broadcast(condition: Pointer) -> c_int, |real| {
        while threads::signal(condition.addr()) {}
        real(condition)
    }

    fn sem_wait(semaphore: Pointer) -> c_int, |_| {
        wait_for_semaphore(semaphore, NEVER)
    }

    fn sem_timedwait(semaphore: Pointer, until: *const Timespec) -> c_int, |_| {
        wait_for_semaphore(semaphore, until.read().moment())
    }

    fn sem_clockwait(semaphore: Pointer, id: c_int, until: *const Timespec) -> c_int, |_| {
        wait_for_semaphore(semaphore, until.read().moment())
    }

    fn sem_post(semaphore: Pointer) -> c_int, |real| {
        let result = real(semaphore);
        threads::signal(semaphore.addr());
        result
    }
}
