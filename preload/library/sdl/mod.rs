//! What the library replaces in SDL 2 and SDL 3. Where the two share a name, one function serves both.

mod events;
mod gl;
pub mod input;
mod pad;
mod pictures;
mod sound;
mod sound3;
mod state;

use std::ffi::c_int;

use crate::{clock, lab, threads};

/// Calls a function that starts SDL. SDL 3's `bool` is in the low byte of the same register.
fn start(real: impl FnOnce() -> c_int) -> c_int {
    lab::take_hold();
    let result = real();
    if lab::is_playing() {
        pad::attach();
    }
    result
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SDL_Init(parts: u32) -> c_int {
    // SAFETY: the call is passed on as it came.
    start(|| unsafe { real!(SDL_Init(parts => u32) -> c_int) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SDL_InitSubSystem(parts: u32) -> c_int {
    // SAFETY: the call is passed on as it came.
    start(|| unsafe { real!(SDL_InitSubSystem(parts => u32) -> c_int) })
}

replace! {
    /// The real one ends in a busy loop.
    fn SDL_DelayPrecise(nanos: u64), |_| {
        clock::sleep(nanos);
    }

    /// The timer thread has its turn first, so that the two do not race.
    fn SDL_AddTimer(millis: u32, callback: crate::real::Pointer, data: crate::real::Pointer) -> u32, |real| {
        let timer = real(millis, callback, data);
        threads::give_turn();
        timer
    }
}

/// A field of one of SDL's structures, by its offset in bytes.
unsafe fn field<T: Copy>(structure: crate::real::Pointer, offset: usize) -> T {
    // SAFETY: the caller knows the layout, which is part of SDL's stable interface.
    unsafe { structure.byte_add(offset).cast::<T>().read_unaligned() }
}
