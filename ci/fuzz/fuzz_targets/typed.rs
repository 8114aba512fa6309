//! What people type: an input script, a name and a target file.

#![no_main]

use framelab_detection::name;
use framelab_input::Script;
use framelab_targets::{Options, TargetFile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(script) = Script::parse(bytes) {
        let written = script.to_string();
        let again = Script::parse(written.as_bytes()).expect("what it wrote");
        assert_eq!(again.to_string(), written);
    }
    let text = String::from_utf8_lossy(bytes);
    drop([name::encode_path, name::display, name::as_matched].map(|it| it(&text)));
    let folder = tempfile::tempdir().expect("a temporary folder");
    let file = folder.path().join("targets");
    std::fs::write(&file, bytes).expect("room for the file");
    drop(TargetFile::read(&file, &Options::default()));
});
