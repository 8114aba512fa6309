//! From a change to its cause: flaky cases and bug reports.
