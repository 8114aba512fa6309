//! Opening a lab, and what is refused.

use std::fs;

use framelab_history::{Error, FORMAT_VERSION, Lab};
use tempfile::TempDir;

use crate::fixture::{Fixture, plan};

#[test]
fn a_lab_from_a_newer_version_is_refused_untouched() {
    let fixture = Fixture::new();
    fixture.draw(0);
    fixture
        .database()
        .pragma_update(None, "user_version", FORMAT_VERSION as u32 + 1)
        .unwrap();
    let Fixture { lab, dir } = fixture;
    drop(lab);
    let files = || {
        let entries = walkdir::WalkDir::new(dir.path())
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap);
        entries
            .map(|entry| (fs::read(entry.path()).ok(), entry.into_path()))
            .collect::<Vec<_>>()
    };
    let before = files();
    assert!(matches!(Lab::create(dir.path()), Err(Error::TooNew { .. })));
    assert!(before == files());
}

#[test]
fn another_programs_file_is_refused_untouched() {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("framelab.db");
    rusqlite::Connection::open(&file)
        .unwrap()
        .execute_batch("CREATE TABLE recipes (name)")
        .unwrap();
    for content in [
        fs::read(&file).unwrap(),
        b"a text file, of some length".to_vec(),
    ] {
        fs::write(&file, &content).unwrap();
        assert!(matches!(Lab::create(dir.path()), Err(Error::NotALab(_))));
        assert_eq!(fs::read(&file).unwrap(), content);
    }
}

#[test]
fn many_can_make_and_fill_one_lab_at_once() {
    let dir = TempDir::new().unwrap();
    let mut runs: Vec<u32> = std::thread::scope(|scope| {
        let planners: Vec<_> = (0..8)
            .map(|_| {
                scope.spawn(|| {
                    Lab::create(dir.path())
                        .unwrap()
                        .plan(&plan(&["a"]))
                        .unwrap()
                        .0
                })
            })
            .collect();
        planners
            .into_iter()
            .map(|planner| planner.join().unwrap())
            .collect()
    });
    runs.sort_unstable();
    assert_eq!(runs, [1, 2, 3, 4, 5, 6, 7, 8]);
}
