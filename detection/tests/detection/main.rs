//! The crate against ScummVM's own answers, and against damaged input.

mod damage;
mod hashes;
mod lint;
mod listings;
mod made_up;
mod names;
mod proposals;
mod scans;
mod tables;

use std::path::PathBuf;

use framelab_detection::Entry;
use framelab_detection::formats::Listing;
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(5000),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The Director table of ScummVM 2.7.0, as `ci/get-detection-sources` fetches it.
fn real_table() -> Option<Vec<u8>> {
    let engines = std::env::var_os("FRAMELAB_ENGINES").map(PathBuf::from);
    let table = engines.and_then(|dir| {
        std::fs::read(dir.join("sources/2.7.0/engines/director/detection_tables.h")).ok()
    });
    if table.is_none() {
        framelab_testkit::skip("$FRAMELAB_ENGINES/sources");
    }
    table
}

/// The dump of ScummVM 2026.4.0.
fn newest_dump() -> Option<Listing> {
    let dump = "detection/entries-2026.4.0.dat.gz";
    let path = framelab_testkit::corpus_with(dump)?.join(dump);
    Some(Listing::parse(&std::fs::read(path).unwrap()).unwrap())
}

fn entries(text: &str) -> Vec<Entry> {
    Listing::parse(text.as_bytes()).unwrap().entries
}
