//! A lab that has lost a part of itself loses no more.

use std::fs;
use std::time::{Duration, SystemTime};

use framelab_history::Lab;
use framelab_model::{Blob, Build, BuildKind, PushedBuild};
use serde_json::json;

use crate::rig::{Rig, assert_finished, assert_sound, errors};

#[test]
fn no_command_takes_a_lab_without_its_database_for_a_new_one() {
    let rig = Rig::new();
    assert_finished(&rig.run(1).output().unwrap());
    let file = rig.lab.join("framelab.db");
    let whole = fs::read(&file).unwrap();
    let blank = rig.path("blank.db");
    rusqlite::Connection::open(&blank)
        .unwrap()
        .execute_batch("VACUUM")
        .unwrap();
    for left in [Some(Vec::new()), Some(fs::read(blank).unwrap()), None] {
        match &left {
            Some(bytes) => fs::write(&file, bytes).unwrap(),
            None => fs::remove_file(&file).unwrap(),
        }
        for mut command in [
            rig.command(&["fsck"]),
            rig.command(&["gc", "--keep=1"]),
            rig.run(2),
        ] {
            let output = command.output().unwrap();
            assert!(
                output.status.code() == Some(2) && errors(&output).contains("restore that file"),
                "{output:?}"
            );
            assert_eq!(fs::read(&file).ok(), left);
        }
    }
    let mut damaged = whole.clone();
    damaged[whole.len() / 2..][..8192].fill(0);
    fs::write(&file, damaged).unwrap();
    assert!(
        !rig.command(&["gc", "--keep=1"])
            .output()
            .unwrap()
            .status
            .success()
    );
    fs::write(&file, whole).unwrap();
    assert_sound(&rig.lab);
    rig.assert_whole(1);
}

#[test]
fn a_lost_list_of_files_is_named_and_gc_goes_on_without_touching_them() {
    let rig = Rig::new();
    for _ in 0..4 {
        assert_finished(&rig.run(1).output().unwrap());
    }
    let lab = Lab::open(&rig.lab).unwrap();
    let program = lab.blobs().add(b"program").unwrap();
    let tree =
        json!({"files": [{"path": "play", "size": 7, "digest": program, "executable": true}]});
    let digest = lab.blobs().add(tree.to_string().as_bytes()).unwrap();
    let build = Build {
        digest,
        exe: "play".into(),
        kind: BuildKind::Folder,
    };
    lab.fleet()
        .push_build(&PushedBuild {
            build,
            label: Some("nightly".into()),
            commit: None,
        })
        .unwrap();
    let program = lab.blobs().path(Blob::file(program));
    fs::File::open(&program)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(99_999))
        .unwrap();
    fs::remove_file(lab.blobs().path(Blob::file(digest))).unwrap();

    let named = format!("the build {} (nightly)", digest.short());
    let fsck = rig.command(&["fsck"]).output().unwrap();
    assert!(
        fsck.status.code() == Some(3) && String::from_utf8_lossy(&fsck.stdout).contains(&named),
        "{fsck:?}"
    );
    let gc = rig.command(&["gc", "--keep=1"]).output().unwrap();
    assert!(
        gc.status.success() && errors(&gc).contains(&named),
        "{gc:?}"
    );
    assert!(gc.stdout.starts_with(b"Removed 1 run"), "{gc:?}");
    assert!(program.exists());
}
