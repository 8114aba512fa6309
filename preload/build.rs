//! Compiles `library/` into a shared object, for `src/lib.rs` to carry. Cargo cannot yet make one
//! package depend on another's shared object, so this calls rustc, and the library uses only `std`.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=library");
    println!("cargo::rerun-if-changed=src/protocol.rs");
    let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"));
    let file = PathBuf::from(variable("OUT_DIR")).join("library.so");
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        // Only workers load it, and they need Linux.
        std::fs::write(file, []).expect("the build folder can be written");
        return;
    }
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .args(["library/lib.rs", "--crate-name=framelab_preload"])
        .args(["--crate-type=cdylib", "--edition=2024"])
        .args(["-Copt-level=2", "-Cpanic=abort", "-Clto", "-Cstrip=symbols"])
        .arg("--target")
        .arg(variable("TARGET"))
        .arg("-o")
        .arg(file);
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        rustc.arg([OsString::from("-Clinker="), linker].join("".as_ref()));
    }
    let status = rustc.status().expect("rustc starts");
    assert!(status.success(), "the preload library did not compile");
}
