//! Every container, member and script of a movie is read or refused.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| drop(framelab_engine::outline::outline(file)));
