//! What an engine sends down the library's pipe is read or refused, and its sound is analysed.

#![no_main]

#[allow(dead_code)]
#[path = "../../../worker/src/playthrough/records.rs"]
mod records;

use framelab_sound::Analyser;
use records::{Records, Reported};

/// The lab holds a record's time to the play's.
const PLAY_MILLIS: u32 = 500;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut records, mut sound) = (Records::new(bytes), Analyser::default());
    while let Ok(Some((millis, reported))) = records.read() {
        if let Reported::Sound(device, format, samples) = reported {
            sound.add(device, format, millis.min(PLAY_MILLIS), samples);
        }
    }
    drop((sound.listening().to_wav(), sound.finish(PLAY_MILLIS)));
});
