use std::path::Path;

use framelab_detection::Entry;
use framelab_detection::folder::Folder;
use framelab_detection::scan::{FileState, compare, scan};
use tempfile::TempDir;

use crate::made_up::{game, mac_projector_3, movie, windows_projector};
use crate::proposals::propose;

fn seen(root: &Path, entries: &[Entry]) -> Vec<String> {
    let sightings = scan(&Folder::open(root).unwrap(), entries, |_, _| ()).unwrap();
    let line = |it: &framelab_detection::scan::Sighting| {
        let matches = it.matches.iter().map(|found| {
            let states: Vec<_> = found.files.iter().map(|file| file.state).collect();
            format!(" {}{states:?}", entries[found.entry].game_id)
        });
        format!(
            "{} {:?}{}",
            it.folder,
            it.status,
            matches.collect::<String>()
        )
    };
    sightings.iter().map(line).collect()
}

#[test]
fn a_collection_is_sorted_into_known_nearest_and_unknown() {
    let dir = TempDir::new().unwrap();
    let edition = |folder: &str, seed| {
        game(
            dir.path().join(folder),
            &[
                ("START.EXE", windows_projector(1)),
                ("DATA/MAIN.DXR", movie(seed)),
            ],
        )
    };
    let mac = game(
        dir.path().join("mac/Menu"),
        &[("•Main Menu", mac_projector_3(1))],
    );
    let entries = [
        propose(&edition("win/Tide", 1), &[]).entry,
        propose(&mac, &[]).entry,
    ];
    edition("win/Tide 2", 2);
    game(
        &dir,
        &[
            ("README", b"my games".to_vec()),
            ("mac/encoded/xn--MAIN MENU-zd0e", mac_projector_3(1)),
            ("mac/stripped/•Main Menu", Vec::new()),
            ("win/half/start.exe", windows_projector(1)),
            ("win/other/START.EXE", windows_projector(2)),
            ("win/other/SOUND/A.WAV", vec![1]),
        ],
    );
    let expected = [
        "mac/Menu Known menu[Same]",
        "mac/encoded Known menu[Same]",
        "mac/stripped Nearest menu[NoResourceFork]",
        "win/Tide 2 Nearest tide[Same, Differs]",
        "win/Tide Known tide[Same, Same]",
        "win/half Nearest tide[Same, Missing]",
        "win/other Unknown",
    ];
    assert_eq!(seen(dir.path(), &entries), expected);
}

#[test]
fn a_bare_name_is_found_below_and_most_files_win() {
    let dir = TempDir::new().unwrap();
    game(&dir, &[("A.EXE", vec![1]), ("deep/er/B.DXR", vec![2])]);
    let entries = crate::entries(
        r#"WINGAME1("one", "", "A.EXE", 0, 1, 404), WINGAME2("two", "", "a.exe", 0, -1, "B.DXR", 0, 1, 404),
           WINGAME2("path", "", "A.EXE", 0, 1, "er/B.DXR", 0, 1, 404)"#,
    );
    assert_eq!(seen(dir.path(), &entries), [" Known two[Same, Same]"]);
}

#[test]
fn a_change_outside_the_hashed_bytes_is_noticed() {
    let dir = TempDir::new().unwrap();
    let mut projector = windows_projector(1);
    let entry = propose(&game(&dir, &[("TIDE.EXE", projector.clone())]), &[]).entry;
    projector[30_000] ^= 1;
    let folder = Folder::open(&game(&dir, &[("TIDE.EXE", projector)])).unwrap();
    assert_eq!(
        compare(&entry, &folder).unwrap()[0].state,
        FileState::Altered
    );
}

#[cfg(unix)]
#[test]
fn loops_and_dead_links_are_reported_and_passed_over() {
    let dir = TempDir::new().unwrap();
    game(&dir, &[("TIDE.EXE", windows_projector(1))]);
    for (link, to) in [("back", "."), ("dead", "nowhere"), ("self", "self")] {
        std::os::unix::fs::symlink(to, dir.path().join(link)).unwrap();
    }
    let proposal = propose(dir.path(), &[]);
    assert_eq!(proposal.entry.files[0].name, "TIDE.EXE");
    assert_eq!(proposal.warnings.len(), 3);
    assert!(proposal.warnings[0].message.contains("loops back"));
}
