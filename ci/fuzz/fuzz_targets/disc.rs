//! A disc image, a zip, and the headers of Mac containers are read or refused.

#![no_main]

use framelab_detection::folder::Folder;
use framelab_forks::{apple_double, mac_binary};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let length = file.len() as u64;
    let _ = (mac_binary(file, length, false), apple_double(file, length));
    let disc = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&disc, file).expect("room for the disc");
    for platform in ["win", "mac"] {
        drop(Folder::open_for(disc.path(), Some(platform)));
    }
});
