//! The crate against ScummVM's own answers, and against damaged input.

mod names;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(5000),
        failure_persistence: None,
        ..Config::default()
    }
}
