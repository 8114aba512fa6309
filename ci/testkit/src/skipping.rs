//! Saying that a test did not do its work, which the harness counts as a pass.

use std::fs::File;
use std::io::Write;
use std::{env, io, thread};

/// Says that the calling test is skipped for want of `what`. In CI that is a failure.
pub fn skip(what: &str) {
    assert!(env::var_os("CI").is_none(), "CI must provide {what}");
    skip_even_in_ci(what);
}

/// As [`skip`], for what CI cannot promise.
pub fn skip_even_in_ci(what: &str) {
    let thread = thread::current();
    let test = thread.name().unwrap_or("a test");
    // Written past the harness's capture, which would hide it for a test that passes.
    let _ = io::stderr().write_all(format!("SKIPPED {test}: needs {what}\n").as_bytes());
    // `ci/test` ends with this list. Each line is one write, since tests append side by side.
    if let Some(list) = env::var_os("FRAMELAB_SKIPPED") {
        let mut list = File::options()
            .create(true)
            .append(true)
            .open(list)
            .unwrap();
        list.write_all(format!("needs {what}\t{test}\n").as_bytes())
            .unwrap();
    }
}
