//! Gives a case its own view of the files, and process ids of its own.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Access, StatVfsMountFlags, access, statvfs};
use rustix::io::Errno;
use rustix::mount::{self, MountFlags, MountPropagationFlags};
use rustix::process::{self, Signal, WaitOptions};
use rustix::thread::{self, CapabilitySet, UnshareFlags};

use super::Overlay;

/// Returns in a new process, the first of its namespace: when that ends, so does every other.
/// The calling process, which must have one thread, waits for it and exits.
pub(super) fn enter(overlay: &Overlay) -> io::Result<()> {
    step("making namespaces", unshare(overlay))?;
    let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
    step("making mounts private", mount::mount_change("/", private))?;
    // Folders are named by descriptor, since a mount's options cannot hold every name.
    let slot = step("opening the case's folder", File::open(&overlay.slot))?;
    step("mounting the overlay", mount_overlay(overlay, &slot))?;
    for folder in &overlay.read_only {
        step(&format!("protecting {folder:?}"), protect(folder.as_ref()))?;
    }
    step(
        "hiding other cases",
        hide_neighbours(overlay.slot.as_ref(), &slot),
    )?;
    step(
        "reaching the engine",
        access(&overlay.engine, Access::EXEC_OK),
    )?;
    step("starting the first process", become_first())?;
    // Sanitizers look themselves up in /proc, and the lab's environment must not be there.
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    step(
        "mounting /proc",
        mount::mount("proc", "/proc", "proc", flags, None),
    )?;
    // An engine that runs as root could otherwise undo the mounts.
    step(
        "dropping privileges",
        thread::remove_capability_from_bounding_set(CapabilitySet::SYS_ADMIN),
    )
}

fn step<T>(what: &str, result: Result<T, impl Into<io::Error>>) -> io::Result<T> {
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
    // SAFETY: only unsharing the table of descriptors can break Rust's rules.
    unsafe { thread::unshare_unsafe(flags) }?;
    if !stays_root {
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    }
    Ok(())
}

fn name_of(folder: &File) -> String {
    format!("/proc/self/fd/{}", folder.as_raw_fd())
}

fn mount_overlay(overlay: &Overlay, slot: &File) -> io::Result<()> {
    let layers: Vec<File> = overlay
        .layers
        .iter()
        .map(File::open)
        .collect::<Result<_, _>>()?;
    let lower = layers.iter().map(name_of).collect::<Vec<_>>().join(":");
    let slot = name_of(slot);
    let [game, upper, work] =
        [Overlay::GAME, Overlay::UPPER, Overlay::WORK].map(|name| format!("{slot}/{name}"));
    // Without `volatile`, the end of each case would flush the whole file system to disk.
    let options = CString::new(format!(
        "lowerdir={lower},upperdir={upper},workdir={work},userxattr,volatile"
    ))?;
    mount::mount("overlay", &game, "overlay", MountFlags::empty(), &*options)?;
    // The kernel mounts read-only, and reports success, where it cannot use the upper folder.
    Ok(access(&game, Access::WRITE_OK)?)
}

fn protect(folder: &Path) -> io::Result<()> {
    let inherited = statvfs(folder)?.f_flag;
    // A namespace may not drop these.
    let mut flags = MountFlags::BIND | MountFlags::RDONLY;
    flags.set(
        MountFlags::NOSUID,
        inherited.contains(StatVfsMountFlags::NOSUID),
    );
    flags.set(
        MountFlags::NODEV,
        inherited.contains(StatVfsMountFlags::NODEV),
    );
    flags.set(
        MountFlags::NOEXEC,
        inherited.contains(StatVfsMountFlags::NOEXEC),
    );
    mount::mount_bind_recursive(folder, folder)?;
    Ok(mount::mount_remount(folder, flags, "")?)
}

fn hide_neighbours(path: &Path, slot: &File) -> io::Result<()> {
    let parent = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    mount::mount(
        "tmpfs",
        parent,
        "tmpfs",
        MountFlags::empty(),
        c"size=4k,nr_inodes=8",
    )?;
    fs::create_dir(path)?;
    Ok(mount::mount_bind_recursive(name_of(slot), path)?)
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
