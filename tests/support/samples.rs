//! The project's own sample movies, compiled, for tests that need any real Director file.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The bytes of a sample of `targets/samples/d4`. ScummVM detects its folder by an empty file
/// `D4-win`. It leaves the scripts alone, so the movie loops until `fewframesonly` stops it.
pub fn movie(sample: &str) -> Vec<u8> {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("targets/samples/d4");
    let out = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_framelab"))
        .args(["movie", "build", "--out"])
        .args([out.path(), &samples.join(sample)])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    fs::read(out.path().join(format!("{sample}.dir"))).unwrap()
}
