//! The library inside an engine's process. docs/playthroughs.md says how it works and where it fails.
//!
//! Each function that it exports takes the place of the C library's or SDL's of that name, and is
//! as safe to call as that one. It passes the call on unchanged unless the lab is playing.

#![allow(unsafe_code, reason = "it stands between C programs and C libraries")]
#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

#[macro_use]
mod real;

mod affinity;
mod c;
mod clock;
mod lab;
#[allow(dead_code, reason = "the lab uses the other half")]
#[path = "../src/protocol.rs"]
mod protocol;
mod sdl;
mod threads;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = lab::on_load;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
