//! What Buildbot needs from this machine.

use std::net::TcpListener;
use std::path::PathBuf;

use framelab_testkit::skip;

/// The virtual environment that has Buildbot.
pub fn venv() -> Option<PathBuf> {
    let found = std::env::var_os("FRAMELAB_VENV").map(PathBuf::from);
    let found = found.filter(|venv| venv.join("bin/buildbot").is_file());
    if found.is_none() {
        skip("Buildbot from ci/requirements.txt in the virtual environment $FRAMELAB_VENV");
    }
    found
}

/// A port below those that the system hands out, so that it stays free through a restart.
pub fn free_port() -> u16 {
    let is_free = |port: &u16| TcpListener::bind(("127.0.0.1", *port)).is_ok();
    std::iter::repeat_with(|| fastrand::u16(10_000..30_000))
        .find(is_free)
        .unwrap()
}
