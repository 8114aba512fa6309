use std::fs;

use framelab_history::Lab;

use crate::made_up::{mac_projector_4, movie, windows_projector};
use crate::{Fixture, SMALL_TABLE, text};

#[test]
fn one_command_prints_saves_and_inserts_both_lines() {
    let fixture = Fixture::new();
    let table = fixture.table();
    fixture.game("Coral Reef", &[("REEF.EXE", windows_projector(1))]);
    let add = [
        "detect",
        "add",
        "Coral Reef",
        "--table",
        "table.h",
        "--director-version",
        "4.0.4",
    ];

    fixture.run(0, &[&add[..], &["--dry-run"]].concat());
    assert_eq!(fs::read_to_string(&table).unwrap(), SMALL_TABLE);
    assert!(!fixture.path(".framelab").exists());

    let (printed, told) = fixture.run(0, &add);
    let [_, title, _, entry] = printed.split_inclusive('\n').collect::<Vec<_>>()[..] else {
        panic!("{printed}");
    };
    assert!(
        entry.starts_with("\tWINGAME1(\"coralreef\", \"\", \"REEF.EXE\", \"t:"),
        "{entry}"
    );
    assert!(
        told.contains("at table.h:32, and the title") && told.contains("targets add"),
        "{told}"
    );
    let changed = fs::read_to_string(&table).unwrap();
    assert_eq!(
        changed
            .replacen(title, "", 1)
            .replacen(&format!("\n{entry}"), "", 1),
        SMALL_TABLE
    );
    assert!(
        fixture
            .run(0, &["detect", "scan", "Coral Reef"])
            .0
            .starts_with("Coral Reef: known\n  Coral Reef (windows, en)")
    );

    assert!(
        fixture
            .run(2, &add)
            .1
            .contains("line 32 already has an entry")
    );
    assert_eq!(fs::read_to_string(&table).unwrap(), changed);
    assert_eq!(fixture.detect(&["search"])["total"], 1);
}

#[test]
fn a_registered_target_is_held_against_its_edition() {
    let fixture = Fixture::new();
    let folder = fixture.game(
        "reef",
        &[("START.EXE", windows_projector(1)), ("MAIN.DXR", movie(1))],
    );
    let added = fixture.detect(&["add", "reef", "--register"]);
    let edition = text(&added["edition"]);
    assert_eq!(added["target"], "reef");
    assert!(
        fs::read_to_string(fixture.path("framelab.toml"))
            .unwrap()
            .contains(&format!("edition = \"{edition}\""))
    );

    let lab = Lab::open(fixture.path(".framelab")).unwrap();
    let warning = |edition| {
        lab.editions()
            .check_edition(edition, Some(&folder))
            .unwrap()
            .warning
    };
    assert_eq!(warning(edition), None);
    fixture.game("reef", &[("MAIN.DXR", movie(2))]);
    assert!(
        warning(edition)
            .unwrap()
            .contains("no longer matches its edition: MAIN.DXR differs")
    );
    assert!(warning("other").unwrap().contains("no edition \"other\""));
    let scanned = fixture.run(0, &["detect", "scan", "reef"]).0;
    assert!(
        scanned.contains("no exact match") && scanned.contains("MAIN.DXR differs: its hash is f:"),
        "{scanned}"
    );
}

#[test]
fn a_folder_that_gives_no_entry_leaves_no_lab() {
    let fixture = Fixture::new();
    fixture.game("stripped", &[("Reef", mac_projector_4(1).0)]);
    fixture.game("papers", &[("letter.txt", b"hello".to_vec())]);
    let error = |args: &[&str]| fixture.run(2, &[&["detect", "add"], args].concat()).1;
    assert!(error(&["stripped"]).contains("this Mac game has lost its resource forks"));
    assert!(error(&["papers"]).contains("found no Director projector or movie"));
    assert!(error(&["papers", "--file", "REEF.EXE"]).contains("there is no file \"REEF.EXE\""));
    assert!(error(&["nowhere"]).contains("cannot read \"nowhere\""));
    assert!(!fixture.path(".framelab").exists());
}
