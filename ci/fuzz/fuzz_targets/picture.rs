//! A picture's file is read or refused, and every way of reading it agrees.

#![no_main]

use framelab_frames::{Packed, Picture, count_files, identify};
use framelab_model::Threshold;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let (Ok(picture), Ok(digest)) = (Picture::decode(file), identify(file)) {
        assert_eq!(picture.digest(), digest);
    }
    drop(count_files(file, file, &Threshold::default()));
    // No mutation would find the checksum.
    let sealed = [file, &crc32fast::hash(file).to_be_bytes()].concat();
    drop(Packed::open(&sealed).map(|packed| packed.unpack(None)));
});
