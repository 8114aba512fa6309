//! Pictures that are stored as differences, in the lab's upkeep and through a server.

use std::fs;
use std::path::PathBuf;

use crate::fixture::{Build, Fixture, first};

fn pictures(lab: &Fixture) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(lab.path(".framelab/pictures")).sort_by_file_name();
    files
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file())
        .map(|it| it.into_path())
        .collect()
}

#[test]
fn a_lost_or_damaged_picture_is_found_and_then_mended_by_the_next_run() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    lab.play("").is(0, "new");
    let files = pictures(&lab);
    let mut bytes = fs::read(&files[3]).unwrap();
    bytes[95] ^= 1;
    fs::write(&files[3], bytes).unwrap();
    fs::remove_file(&files[20]).unwrap();
    assert_ne!(lab.framelab(&["fsck"]).code, 0);
    lab.play("again").is(0, "same");
    let checked = lab.framelab(&["fsck"]);
    assert_eq!((checked.code, pictures(&lab)), (0, files), "{checked:#?}");
}

#[test]
fn a_backup_holds_them() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    lab.play("").is(0, "new");
    for args in [&["backup", "copy"][..], &["fsck", "--lab", "copy"]] {
        let done = lab.framelab(args);
        assert_eq!(done.code, 0, "{done:#?}");
    }
    fs::remove_dir_all(lab.path(".framelab")).unwrap();
    fs::rename(lab.path("copy"), lab.path(".framelab")).unwrap();
    assert_eq!(
        first(&lab.play("diverge").is(1, "changed")),
        ("picture", 2000)
    );
}

#[test]
fn the_limit_on_pictures_ends_a_play() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let case = lab
        .settings("limits = { frames = 10 }")
        .play("")
        .is(1, "new");
    assert_eq!(
        (&case["ended"], &case["frames"]),
        (&"output_cap".into(), &10.into())
    );
    lab.play("again").is(0, "same");
}

#[test]
fn pictures_that_take_too_much_room_are_refused_each_time() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    lab.settings("limits = { output = '2kB' }");
    for words in ["", "again"] {
        let case = lab.play(words).is(3, "not_run");
        assert!(
            case["detail"].as_str().unwrap().contains("`limits.output`"),
            "{case:#}"
        );
    }
}
