//! Gives a case its own view of the files, process ids of its own, and in the strict sandbox a network too.

use std::fs;
use std::io;
use std::net::{Ipv4Addr, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;

use rustix::io::Errno;
use rustix::mount::{self, MountPropagationFlags};
use rustix::process::{self, Signal, WaitOptions};
use rustix::thread::{self, CapabilitySet, UnshareFlags};

use super::{Overlay, mounts};

/// Returns in a new process, the first of its namespace: when that ends, so does every other.
/// The calling process, which must have one thread, waits for it and exits.
pub(super) fn enter(overlay: &Overlay) -> io::Result<()> {
    step("making namespaces", unshare(overlay))?;
    let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
    step("making mounts private", mount::mount_change("/", private))?;
    step("starting the first process", become_first())?;
    mounts::make(overlay)?;
    if overlay.strict.is_some_and(|it| !it.has_network) {
        step("starting the loopback", start_loopback())?;
    }
    step(
        "dropping privileges",
        drop_privileges(overlay.strict.is_some()),
    )
}

/// An engine that runs as root could otherwise undo the mounts.
fn drop_privileges(is_strict: bool) -> rustix::io::Result<()> {
    if !is_strict {
        return thread::remove_capability_from_bounding_set(CapabilitySet::SYS_ADMIN);
    }
    for bit in 0..u64::BITS {
        match thread::remove_capability_from_bounding_set(CapabilitySet::from_bits_retain(1 << bit))
        {
            // One that this kernel does not have.
            Ok(()) | Err(Errno::INVAL) => {}
            Err(error) => return Err(error),
        }
    }
    thread::set_no_new_privs(true)
}

#[allow(unsafe_code, reason = "rustix cannot set an interface's flags")]
fn start_loopback() -> io::Result<()> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
    // SAFETY: `ifreq` is plain data, and the call only reads it.
    let result = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|it| it as libc::c_char));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        libc::ioctl(
            socket.as_raw_fd(),
            libc::SIOCSIFFLAGS as _,
            &raw const request,
        )
    };
    if result == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

pub(super) fn step<T>(what: &str, result: Result<T, impl Into<io::Error>>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("{what}: {}", error.into())))
}

#[allow(unsafe_code, reason = "unshare has no safe form")]
fn unshare(overlay: &Overlay) -> io::Result<()> {
    let (user, group) = (process::geteuid(), process::getegid());
    // In a user namespace, root has no power over the files of other users.
    let is_foreign = |layer| fs::metadata(layer).is_ok_and(|folder| folder.uid() != 0);
    let stays_root = user.is_root() && overlay.layers.iter().any(is_foreign);
    let mut flags = UnshareFlags::NEWNS | UnshareFlags::NEWPID;
    flags.set(UnshareFlags::NEWUSER, !stays_root);
    flags.set(UnshareFlags::NEWIPC, overlay.strict.is_some());
    flags.set(
        UnshareFlags::NEWNET,
        overlay.strict.is_some_and(|it| !it.has_network),
    );
    // SAFETY: only unsharing the table of descriptors can break Rust's rules.
    unsafe { thread::unshare_unsafe(flags) }?;
    if !stays_root {
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    }
    Ok(())
}

#[allow(
    unsafe_code,
    reason = "a new namespace of process ids starts with a fork"
)]
fn become_first() -> io::Result<()> {
    // SAFETY: the process has one thread, so the child inherits no lock that is held.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(process::set_parent_process_death_signal(Some(
            Signal::KILL,
        ))?),
        _ => {
            while matches!(process::wait(WaitOptions::empty()), Err(Errno::INTR)) {}
            std::process::exit(0)
        }
    }
}
