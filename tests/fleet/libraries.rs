//! What an engine loads from outside its build, on the way to a server.

use framelab_testkit::write;

use crate::rig::{Rig, target, verdicts};

#[test]
fn shards_without_a_key_start_a_new_run_when_a_library_changes() {
    let rig = Rig::start();
    let settings = format!("env = {{ LD_LIBRARY_PATH = {:?} }}", rig.path("libs"));
    rig.set_targets(&target("demo", &["a"], &settings));
    let run_with = |file: &str, content: &str| {
        write(rig.path(file), content);
        let job = rig.as_ci("run --engine build --json --shard 1/1");
        job.code(0).json()["run"].as_u64().unwrap()
    };
    assert_eq!(run_with("libs/libsound.so", "one"), 1);
    assert_eq!(run_with("libs/libsound.so", "one"), 1);
    assert_eq!(run_with("libs/libsound.so", "two"), 2);
    assert_eq!(run_with("share/scummvm/fonts.dat", "new"), 3);
}

#[test]
fn a_build_with_files_outside_its_folder_is_pushed_and_run_without_them() {
    let rig = Rig::start();
    write(rig.path("share/scummvm/fonts.dat"), "fonts");
    let report = rig.report(&rig.run(""));
    assert_eq!(verdicts(&report), ["a new", "b new", "c new", "d new"]);
}
