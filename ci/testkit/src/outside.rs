//! Things that tests need from outside the repository.

use std::env;
use std::io::Write;
use std::path::PathBuf;

/// A real ScummVM build, as `ci/get-scummvm` unpacks it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scummvm {
    V2_7,
    V2_9,
    /// Moves with Debian unstable, so CI does not depend on it.
    Newest,
}

/// Says that the calling test is skipped for want of `what`. In CI that is a failure.
pub fn skip(what: &str) {
    assert!(env::var_os("CI").is_none(), "CI must provide {what}");
    say_skipped(what);
}

fn say_skipped(what: &str) {
    let thread = std::thread::current();
    // Written past the harness's capture, which would hide it for a test that passes.
    let _ = writeln!(
        std::io::stderr(),
        "SKIPPED {}: needs {what}",
        thread.name().unwrap_or("a test")
    );
}

/// The folder that holds `director-tests`, `detection` and `upstream-targets.json`.
pub fn corpus() -> Option<PathBuf> {
    let found = env::var_os("FRAMELAB_CORPUS")
        .and_then(|dir| PathBuf::from(dir).canonicalize().ok())
        .filter(|dir| dir.join("director-tests").is_dir());
    if found.is_none() {
        skip("the corpus (set FRAMELAB_CORPUS)");
    }
    found
}

/// The `*.lingo` tests of ScummVM 2.9.0's source tree, as `ci/get-lingo-tests` unpacks them.
pub fn lingo_tests() -> Option<PathBuf> {
    let found = env::var_os("FRAMELAB_ENGINES")
        .map(|dir| PathBuf::from(dir).join("lingo-tests"))
        .filter(|dir| dir.join("lingotests").is_file());
    if found.is_none() {
        skip("ScummVM's Lingo tests in $FRAMELAB_ENGINES/lingo-tests");
    }
    found
}

/// The folder of a real build; the program in it is `scummvm`.
pub fn scummvm(version: Scummvm) -> Option<PathBuf> {
    let suite = match version {
        Scummvm::V2_7 => "bookworm",
        Scummvm::V2_9 => "trixie",
        Scummvm::Newest => "sid",
    };
    let found = env::var_os("FRAMELAB_ENGINES")
        .map(|dir| PathBuf::from(dir).join(suite))
        .filter(|dir| dir.join("scummvm").is_file());
    if found.is_none() {
        let what = format!("ScummVM from Debian {suite} in $FRAMELAB_ENGINES/{suite}");
        match version {
            Scummvm::Newest => say_skipped(&what),
            _ => skip(&what),
        }
    }
    found
}
