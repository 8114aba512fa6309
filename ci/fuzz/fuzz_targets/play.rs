//! A movie that is read also plays, or fails with a reason.

#![no_main]

use framelab_engine::{InputScript, Output, Settings, play};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let movie = folder.path().join("movie");
    std::fs::write(&movie, file).expect("room for the movie");
    let settings = Settings {
        frames: Some(3),
        steps: 20_000,
        input: InputScript::parse(b"1 click 50% 50%\n2 key a").expect("a valid script"),
        sound: true,
        ..Settings::default()
    };
    let output = Output {
        folder: folder.path().join("out"),
        state: true,
        log_frames: false,
    };
    drop(play(&movie, settings, &output, &mut std::io::sink()));
});
