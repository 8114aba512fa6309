use std::path::Path;

use framelab_detection::Entry;
use framelab_detection::folder::{
    Excerpt, Excerpts, FileError, Folder, Need, StoredFile, WholeFileSum,
};
use framelab_detection::propose::{Details, Proposal, ProposeError, from_folder, from_report};
use tempfile::TempDir;

use crate::made_up::{
    game, mac_binary, mac_projector_3, mac_projector_4, movie, noise, windows_projector,
};

type Files<'a> = [(&'a str, Vec<u8>)];

pub fn propose(folder: &Path, listed: &[Entry]) -> Proposal {
    from_folder(&Folder::open(folder).unwrap(), &Details::default(), listed).unwrap()
}

fn try_files(
    files: &Files<'_>,
    details: &Details,
    listed: &[Entry],
) -> Result<Proposal, ProposeError> {
    let dir = TempDir::new().unwrap();
    let folder = game(dir.path().join("Tidé Pools"), files);
    from_folder(&Folder::open(&folder).unwrap(), details, listed)
}

fn of_files(files: &Files<'_>, listed: &[Entry]) -> Proposal {
    try_files(files, &Details::default(), listed).unwrap()
}

/// The platform, version, files and warnings.
fn gist(proposal: &Proposal) -> String {
    let Entry {
        platform,
        version,
        files,
        ..
    } = &proposal.entry;
    let files = files
        .iter()
        .map(|file| format!(" {}:{}", file.prefix, file.name));
    let warnings = proposal.warnings.iter().map(|it| format!(" !{}", it.code));
    format!(
        "{platform} {}{}",
        version.unwrap_or(0),
        files.chain(warnings).collect::<String>()
    )
}

fn mac_4(seed: u32) -> Vec<u8> {
    let (data, resources) = mac_projector_4(seed);
    mac_binary(b"APPLPJ93", &data, &resources)
}

fn as_other_game(mut proposal: Proposal) -> Entry {
    (proposal.entry.game_id, proposal.entry.title) = ("other".into(), "Other".into());
    proposal.entry
}

#[test]
fn each_kind_of_game_gets_its_hash() {
    let (data, resources) = mac_projector_4(1);
    let exe = || windows_projector(1);
    let cases: [(&Files<'_>, &str); 12] = [
        (
            &[("Tide.Demo", mac_projector_3(1))],
            "macintosh 313 r:Tide.Demo",
        ),
        (
            &[
                ("SHARED.DIR", [movie(1), movie(2)].concat()),
                ("Z.DIR", movie(3)),
            ],
            "windows 400 f:Z.DIR !no-projector",
        ),
        (
            &[("A.DIR", movie(1)), ("Tide", Vec::new())],
            "windows 400 f:A.DIR !no-projector !lost-forks",
        ),
        (
            &[("SETUP.EXE", noise(1, 90_000)), ("WIN/TIDE.EXE", exe())],
            "windows 500 t:WIN/TIDE.EXE",
        ),
        (
            &[
                ("START.EXE", exe()),
                ("SHARED.DIR", movie(1)),
                ("A.INI", noise(1, 9999)),
                ("D/É.DXR", movie(2)),
            ],
            "windows 500 t:START.EXE f:D/xn--.DXR-pka",
        ),
        (
            &[("START.EXE", exe())],
            "windows 500 t:START.EXE !no-second-file !common-names",
        ),
        (
            &[("Tide™", mac_projector_3(1))],
            "macintosh 313 r:xn--Tide-td8a",
        ),
        (
            &[("Tide 1.0.bin", mac_4(1))],
            "macintosh 404 r:Tide 1.0 d:Tide 1.0",
        ),
        (
            &[
                ("Demo", data),
                ("Demo.rsrc", resources),
                ("Pools", movie(1)),
            ],
            "macintosh 404 d:Demo d:Pools",
        ),
        (
            &[("A.DIR", movie(1)), ("D4-win", Vec::new())],
            "windows 400 f:A.DIR !no-projector",
        ),
        (
            &[("TIDE.EXE", noise(1, 9000))],
            "windows 0 t:TIDE.EXE !no-projector !no-version",
        ),
        (
            &[("TIDE.EXE", exe()), ("Tide", mac_4(1))],
            "windows 500 t:TIDE.EXE !other-projectors",
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(gist(&of_files(files, &[])), expected);
    }
}

#[test]
fn the_lines_are_ready_to_paste() {
    let details = Details {
        language: Some("de".into()),
        demo: true,
        ..Details::default()
    };
    let proposal = try_files(&[("•Main Menu", mac_projector_3(1))], &details, &[]).unwrap();
    let md5 = proposal.entry.files[0].md5.as_deref().unwrap();
    let expected = format!(
        "\t// Original filename is \"•Main Menu\"\n\tMACDEMO1_l(\"tidepools\", \"Demo\", \"xn--Main Menu-zd0e\", \"r:{md5}\", 15014, Common::DE_DEU, 313),\n"
    );
    assert_eq!(proposal.cpp, expected);
    assert_eq!(
        proposal.title_cpp,
        "\t{ \"tidepools\",\t\t\t\"Tidé Pools\" },\n"
    );
}

#[test]
fn a_hash_that_another_game_has_is_not_relied_on() {
    let other = as_other_game(of_files(&[("Other", mac_projector_3(1))], &[]));
    assert_eq!(
        gist(&of_files(&[("Tide", mac_projector_3(2))], &[other])),
        "macintosh 313 rt:Tide"
    );

    let other = as_other_game(of_files(&[("OTHER.EXE", windows_projector(1))], &[]));
    let files = [("TIDE.EXE", windows_projector(1)), ("POOLS.DXR", movie(1))];
    assert_eq!(
        gist(&of_files(&files, &[other])),
        "windows 500 t:TIDE.EXE f:POOLS.DXR"
    );
}

#[test]
fn a_listed_game_and_a_clash_are_warned_of() {
    let files = [("TIDE.EXE", windows_projector(1))];
    let listed = [as_other_game(of_files(&files, &[]))];
    let again = of_files(&files, &listed);
    assert_eq!(
        gist(&again),
        "windows 500 t:TIDE.EXE !already-listed !game-listed !duplicate"
    );
    assert!(again.title_listed && again.entry.game_id == "other");
}

#[test]
fn listed_games_with_the_same_player_tell_the_minor_version() {
    let by_head = Details {
        files: vec!["f:other.exe".into()],
        version: Some(501),
        ..Details::default()
    };
    let listed = [as_other_game(
        try_files(&[("OTHER.EXE", windows_projector(1))], &by_head, &[]).unwrap(),
    )];
    assert_eq!(
        gist(&of_files(&[("TIDE.EXE", windows_projector(2))], &listed)),
        "windows 501 t:TIDE.EXE"
    );
}

#[test]
fn lost_forks_are_said_plainly() {
    let (data, resources) = mac_projector_4(1);
    let stripped: [&Files<'_>; 4] = [
        &[("Tide", data.clone()), ("POOLS.DXR", movie(1))],
        &[("Tide", Vec::new())],
        &[("Tide", mac_projector_3(1)[..9000].to_vec())],
        &[("Tidé", data.clone()), ("Tidé.rsrc", resources)],
    ];
    for files in stripped {
        let error = try_files(files, &Details::default(), &[])
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("this Mac game has lost its resource forks"),
            "{error}"
        );
    }
    let hybrid = of_files(&[("Tide", data), ("TIDE.EXE", windows_projector(1))], &[]);
    assert_eq!(gist(&hybrid), "windows 500 t:TIDE.EXE !lost-forks");
}

#[test]
fn a_damaged_projector_is_named() {
    let (data, mut resources) = mac_projector_4(1);
    resources[2] = 2;
    let files = [("Tide", data), ("Tide.rsrc", resources)];
    let error = try_files(&files, &Details::default(), &[]).unwrap_err();
    assert!(
        error.to_string().starts_with("\"Tide.rsrc\" is damaged"),
        "{error}"
    );
}

#[test]
fn real_director_3_movies_are_recognised() {
    let Some(corpus) = framelab_testkit::corpus_with("director-tests/D3-replay") else {
        return;
    };
    let proposal = propose(&corpus.join("director-tests/D3-replay"), &[]);
    assert!(
        gist(&proposal).starts_with("macintosh 300 r:"),
        "{}",
        gist(&proposal)
    );
}

#[test]
fn a_report_becomes_an_entry_with_the_projector_first() {
    let report = crate::listings::REPORT;
    let proposal = from_report(report, &Details::default(), &[]).unwrap();
    assert_eq!(proposal.entry.game_id, "tide");
    assert_eq!(
        gist(&proposal),
        "macintosh 0 r:Tide/xn--Main Menu-zd0e d:POOLS.DXR !no-version"
    );
    let forkless = from_report(r#"{"Tide", 0, "", 0},"#, &Details::default(), &[]);
    assert!(matches!(forkless, Err(ProposeError::LostForks(_))));
}

#[test]
fn excerpts_give_the_same_entry_from_a_few_kilobytes() {
    let mut files = vec![
        ("Tide", mac_4(1)),
        ("POOLS.DXR", movie(1)),
        ("VIDEO.MOV", noise(1, 1 << 20)),
    ];
    files.push(("Read Me", noise(2, 50_000)));
    let stored = |(path, bytes): &(&str, Vec<u8>)| StoredFile {
        path: (*path).into(),
        size: bytes.len() as u64,
    };
    let mut sent = Excerpts {
        name: "Tidé Pools".into(),
        files: files.iter().map(stored).collect(),
        ..Excerpts::default()
    };
    let mut expected = of_files(&files, &[]).entry;
    expected
        .files
        .iter_mut()
        .for_each(|file| file.sha256 = None);
    for _round in 0..20 {
        match from_folder(&sent.clone().try_into().unwrap(), &Details::default(), &[]) {
            Err(ProposeError::File(FileError::NotSent(needs))) => {
                for need in needs {
                    match need {
                        Need::Sha256 { file } => {
                            sent.sums.push(WholeFileSum { file, sha256: None })
                        }
                        Need::Bytes {
                            file,
                            offset,
                            length,
                        } => {
                            let bytes = &files[file].1[offset as usize..][..length as usize];
                            let hex = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                            sent.excerpts.push(Excerpt { file, offset, hex });
                        }
                    }
                }
            }
            proposal => {
                assert_eq!(proposal.unwrap().entry, expected);
                let bytes: usize = sent.excerpts.iter().map(|it| it.hex.len() / 2).sum();
                assert!(bytes < 11_000, "{bytes}");
                return;
            }
        }
    }
    panic!("the needs never end");
}
