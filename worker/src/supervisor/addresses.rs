//! Turns address randomisation off. An engine that compares or hashes pointers otherwise does
//! something else at each start.

use std::{fs, io, thread};

/// Holds for every program that the calling thread starts from now on, and for their children.
#[cfg(target_os = "linux")]
pub(super) fn turn_off_randomisation() -> io::Result<()> {
    use nix::sys::personality::{self, Persona};

    personality::set(personality::get()? | Persona::ADDR_NO_RANDOMIZE)?;
    // Some sandboxes accept the call and do nothing.
    match personality::get()?.contains(Persona::ADDR_NO_RANDOMIZE) {
        true => Ok(()),
        false => Err(io::ErrorKind::Unsupported.into()),
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn turn_off_randomisation() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Whether engines get the same addresses at each start on this machine, or why they do not.
pub fn check_fixed_addresses() -> io::Result<()> {
    let system = fs::read_to_string("/proc/sys/kernel/randomize_va_space");
    if system.is_ok_and(|level| level.trim() == "0") {
        return Ok(());
    }
    // The setting belongs to a thread, so the caller's is left as it was.
    let trial = thread::Builder::new().spawn(turn_off_randomisation)?;
    trial
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
