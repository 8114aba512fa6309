//! The mounts that make a case's view of the files.

use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, Mode, OFlags, access};
use rustix::mount::{self, MountFlags, UnmountFlags};

use super::namespace::step;
use super::{Overlay, Shown};

/// What a strict case may write to each of `/tmp` and `/dev/shm`, which are in memory.
const OWN_TMP: &CStr = c"size=256m,nr_inodes=16k,mode=1777";
/// Enough for the empty folders and files that other mounts stand on.
const FRAME: &CStr = c"size=64k,nr_inodes=16k,mode=755";

pub(super) fn make(overlay: &Overlay) -> io::Result<()> {
    let slot_path = Path::new(&overlay.slot);
    let slot = step("opening the case's folder", open(slot_path))?;
    step("mounting the overlay", mount_overlay(overlay, &slot))?;
    let game = slot_path.join(Overlay::GAME);
    for (path, _) in overlay.view.iter().filter(|it| it.1 == Shown::Hidden) {
        // A lab may lie in the game's folder.
        let inside = overlay
            .layers
            .last()
            .and_then(|real| Path::new(path).strip_prefix(real).ok());
        if let Some(inside) = inside.filter(|it| !it.as_os_str().is_empty()) {
            step(&format!("hiding {path:?}"), hide(&game.join(inside)))?;
        }
    }
    // One that is about to be covered is opened first.
    let hidden: Vec<_> = overlay
        .view
        .iter()
        .filter(|it| it.1 == Shown::Hidden)
        .collect();
    let is_covered = |path: &Path| hidden.iter().any(|it| path.starts_with(&it.0));
    let paths = overlay.view.iter().map(|it| Path::new(&it.0));
    let sources: Vec<_> = paths
        .map(|path| is_covered(path).then(|| open(path)))
        .collect();
    let root = match overlay.strict {
        Some(_) => step("making a root", empty_root(slot_path))?,
        None => PathBuf::from("/"),
    };
    let place = |path: &Path| root.join(path.strip_prefix("/").unwrap_or(path));
    for ((path, shown), source) in overlay.view.iter().zip(sources) {
        let place = place(path.as_ref());
        let made = match (shown, source.unwrap_or_else(|| open(path.as_ref()))) {
            (Shown::Hidden, _) => hide(&place),
            (_, Err(error)) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            (_, source) => source.and_then(|it| show(&it, &place, *shown)),
        };
        step(&format!("protecting {path:?}"), made)?;
    }
    let scratch = place(slot_path.parent().ok_or(io::ErrorKind::InvalidInput)?);
    step("hiding other cases", hide(&scratch))?;
    step(
        "showing the case's folder",
        show(&slot, &place(slot_path), Shown::Writable),
    )?;
    // Sanitizers look themselves up in /proc, and the lab's environment must not be there.
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    step(
        "mounting /proc",
        mount::mount("proc", root.join("proc"), "proc", flags, None),
    )?;
    if overlay.strict.is_some() {
        step("entering the root", enter(&root))?;
    }
    step(
        "reaching the engine",
        access(&overlay.engine, Access::EXEC_OK),
    )
}

fn open(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(
        path,
        OFlags::PATH | OFlags::CLOEXEC,
        Mode::empty(),
    )?)
}

/// Files are named by descriptor, since a mount's options cannot hold every name.
fn name_of(file: impl AsFd) -> String {
    format!("/proc/self/fd/{}", file.as_fd().as_raw_fd())
}

fn tmpfs(place: &Path, options: &CStr) -> io::Result<()> {
    fs::create_dir_all(place)?;
    Ok(mount::mount(
        "tmpfs",
        place,
        "tmpfs",
        MountFlags::NOSUID | MountFlags::NODEV,
        options,
    )?)
}

fn mount_overlay(overlay: &Overlay, slot: &OwnedFd) -> io::Result<()> {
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

/// Puts an empty folder or file in the place of what is there, if anything is.
fn hide(place: &Path) -> io::Result<()> {
    match fs::metadata(place) {
        Ok(found) if found.is_dir() => tmpfs(place, FRAME),
        Ok(_) => Ok(mount::mount_bind("/dev/null", place)?),
        Err(_) => Ok(()),
    }
}

fn show(source: &OwnedFd, place: &Path, how: Shown) -> io::Result<()> {
    let source = name_of(source);
    // A link in what is shown already leads to something that has a place of its own in the view.
    if place.ancestors().any(Path::is_symlink) {
        return Ok(());
    }
    if fs::metadata(&source)?.is_dir() {
        fs::create_dir_all(place)?;
    } else if !place.exists() {
        fs::create_dir_all(place.parent().unwrap_or(place))?;
        File::create_new(place)?;
    }
    mount::mount_bind_recursive(source, place)?;
    match how {
        Shown::ReadOnly => make_read_only(place),
        _ => Ok(()),
    }
}

/// With all that is mounted under it.
#[allow(unsafe_code, reason = "rustix has no mount_setattr")]
fn make_read_only(place: &Path) -> io::Result<()> {
    let path = CString::new(place.as_os_str().as_encoded_bytes())?;
    let change = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the call only reads the path and the struct, whose size it is told.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &raw const change,
            size_of_val(&change),
        )
    };
    if result == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

/// It stands on the kernel's folder of the overlay, which the case has no use for.
fn empty_root(slot: &Path) -> io::Result<PathBuf> {
    let root = slot.join(Overlay::WORK);
    tmpfs(&root, FRAME)?;
    // No mount that is shown in it may bring a second copy of it along.
    mount::mount_change(&root, mount::MountPropagationFlags::UNBINDABLE)?;
    tmpfs(&root.join("tmp"), OWN_TMP)?;
    tmpfs(&root.join("dev/shm"), OWN_TMP)?;
    fs::create_dir(root.join("proc"))?;
    for (name, target) in [
        ("fd", ""),
        ("stdin", "/0"),
        ("stdout", "/1"),
        ("stderr", "/2"),
    ] {
        symlink(
            format!("/proc/self/fd{target}"),
            root.join("dev").join(name),
        )?;
    }
    Ok(root)
}

fn enter(root: &Path) -> io::Result<()> {
    std::env::set_current_dir(root)?;
    rustix::process::pivot_root(".", ".")?;
    mount::unmount(".", UnmountFlags::DETACH)?;
    std::env::set_current_dir("/")?;
    // The machine's root user may write these with no privilege.
    for path in ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"].map(Path::new) {
        if let Ok(source) = open(path) {
            show(&source, path, Shown::ReadOnly)?;
        }
    }
    let flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV;
    Ok(mount::mount_remount("/", flags, "")?)
}
