//! A detection table, a dump or an export is refused, or else is linted and written.

#![no_main]

use framelab_detection::formats::{Format, Listing};
use framelab_detection::lint::lint;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(listing) = Listing::parse(file) {
        drop(lint(&listing.entries));
        drop([Format::Cpp, Format::Json, Format::Dat].map(|it| it.write(&listing.entries)));
    }
});
