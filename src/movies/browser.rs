//! Showing a page to someone who sits at this machine.

use std::env;
use std::ffi::OsString;
use std::process::{Command, Stdio};

/// Opens `url` in `$BROWSER` or the desktop's browser. Having neither is no failure.
pub fn open(url: &str) {
    let Some(program) = program() else { return };
    let mut command = Command::new(&program);
    command
        .arg(url)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // The Ctrl-C that stops the dashboard must not close a browser that this started.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    match command.spawn() {
        Ok(mut child) => drop(std::thread::spawn(move || child.wait())),
        Err(error) => tracing::warn!("cannot start {program:?}: {error}; open the link yourself"),
    }
}

fn program() -> Option<OsString> {
    let var = |name| env::var_os(name).filter(|value| !value.is_empty());
    // Without a desktop, xdg-open would start a text browser that nobody can see.
    let desktop = || var("DISPLAY").or_else(|| var("WAYLAND_DISPLAY"));
    var("BROWSER").or_else(|| desktop().map(|_| "xdg-open".into()))
}
