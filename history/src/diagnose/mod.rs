//! Flaky cases and the answers of bisections.
