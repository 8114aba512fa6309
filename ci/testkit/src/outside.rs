//! Things that tests need from outside the repository.

use std::env;
use std::path::PathBuf;

use crate::skip;

/// A real ScummVM build, as `ci/get-scummvm` unpacks it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scummvm {
    V2_7,
    V2_9,
    /// Moves with Debian unstable, so CI does not depend on it. A test that uses it is marked
    /// `#[ignore = "needs the newest ScummVM"]`, and fails if it is run without it.
    Newest,
}

/// The corpus, if it has the movies of `director-tests`.
pub fn corpus() -> Option<PathBuf> {
    corpus_with("director-tests")
}

/// The corpus, if it has a file or folder. One that was made from public sources lacks some.
pub fn corpus_with(part: &str) -> Option<PathBuf> {
    let found = env::var_os("FRAMELAB_CORPUS")
        .and_then(|dir| PathBuf::from(dir).canonicalize().ok())
        .filter(|dir| dir.join(part).exists());
    if found.is_none() {
        skip(&format!("{part} in the corpus, $FRAMELAB_CORPUS"));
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
        assert!(version != Scummvm::Newest, "this test needs {what}");
        skip(&what);
    }
    found
}
