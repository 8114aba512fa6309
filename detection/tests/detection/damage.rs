//! Each parser on good input with a few bytes changed, repeated or cut out.

use framelab_detection::folder::{Excerpt, Excerpts, FileError, Folder, StoredFile, WholeFileSum};
use framelab_detection::formats::table::Table;
use framelab_detection::formats::{Format, Listing};
use framelab_detection::propose::{Details, ProposeError, from_folder, from_report};
use framelab_detection::{Prefix, lint};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::listings::{DAT, REPORT};
use crate::made_up::{mac_binary, resource_fork};
use crate::tables::SMALL;

fn damaged(good: impl Into<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let good = good.into();
    let byte = prop_oneof![any::<u8>(), select(&b"\0\xff\"\\(){},/*#\n:-"[..])];
    prop::collection::vec((0..8u8, any::<Index>(), byte), 0..5).prop_map(move |edits| {
        let mut bytes = good.clone();
        for (kind, at, byte) in edits {
            bytes.push(byte);
            let at = at.index(bytes.len());
            let end = bytes.len().min(at + usize::from(byte % 24));
            match kind {
                0 => bytes.truncate(at),
                1 => drop(bytes.drain(at..end)),
                2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
                3 => bytes[at..end].fill(byte),
                _ => drop(bytes.swap_remove(at)),
            }
        }
        bytes
    })
}

/// A folder of one file, all of which is sent: a read past its end shows as a need.
fn folder_of(path: &str, bytes: &[u8]) -> Folder {
    let hex = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let excerpts = Excerpts {
        name: "game".into(),
        files: vec![StoredFile {
            path: path.into(),
            size: bytes.len() as u64,
        }],
        excerpts: vec![Excerpt {
            file: 0,
            offset: 0,
            hex,
        }],
        sums: vec![WholeFileSum {
            file: 0,
            sha256: None,
        }],
    };
    excerpts.try_into().unwrap()
}

fn containers() -> impl Strategy<Value = (&'static str, Vec<u8>)> {
    let mut fork = resource_fork(&[
        (b"CODE", vec![1; 8]),
        (b"vers", vec![4, 4]),
        (b"VWCF", vec![]),
    ]);
    // Without the gap after the header, most of the damage falls on offsets and counts.
    fork.drain(16..256);
    fork[2..4].copy_from_slice(&[0, 16]);
    fork[6..8].copy_from_slice(&[0, 16 + 22]);
    let words = [0x0005_1607, 0x0002_0000, 0, 0, 0, 0]
        .map(u32::to_be_bytes)
        .concat();
    let parts = [9, 50, 8, 2, 58, fork.len() as u32]
        .map(u32::to_be_bytes)
        .concat();
    let apple_double = [&words[..], &[0, 2], &parts, b"APPLPJ93", &fork].concat();
    let mac_binary = mac_binary(b"APPLPJ93", b"PJ93", &fork);
    prop_oneof![
        (select(&["X", "X.bin"][..]), damaged(mac_binary)),
        (
            select(&["._X", "X.rsrc", "__MACOSX/._X"][..]),
            damaged(apple_double)
        ),
        (Just("X.rsrc"), damaged(fork)),
        (Just("X.EXE"), damaged(*b"MZ..39JP....\x04\0\0\0")),
    ]
}

fn listings() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        damaged(SMALL),
        damaged(DAT),
        damaged(Format::Json.write(&crate::entries(DAT)))
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

    #[test]
    fn no_container_leads_outside_its_file((path, bytes) in containers()) {
        let folder = folder_of(path, &bytes);
        for prefix in [Prefix::Data, Prefix::Resource, Prefix::ResourceTail, Prefix::Mac] {
            match folder.hash("X", prefix, 0) {
                Ok(hash) => prop_assert!(hash.size <= bytes.len() as u64),
                Err(error) => prop_assert!(!matches!(error, FileError::NotSent(_)), "{error:?}"),
            }
        }
        let proposal = from_folder(&folder, &Details::default(), &[]);
        prop_assert!(!matches!(proposal, Err(ProposeError::File(FileError::NotSent(_)))));
    }

    #[test]
    fn what_is_read_can_be_linted_and_exported(bytes in listings()) {
        if let Ok(Listing { entries, .. }) = Listing::parse(&bytes) {
            prop_assert!(lint::added(&entries, &entries).is_empty());
            prop_assert_eq!(&crate::entries(&Format::Json.write(&entries)), &entries);
            prop_assert_eq!(crate::entries(&Format::Dat.write(&entries)).len(), entries.len());
        }
    }

    #[test]
    fn an_insertion_only_adds(bytes in damaged(SMALL)) {
        let mut entry = crate::entries(SMALL).remove(1);
        (entry.game_id, entry.files[0].size) = ("nixe".into(), Some(77_777));
        if let Ok(table) = Table::parse(&bytes) && let Ok(insertion) = table.insert(&entry) {
            let mut new = insertion.source.iter();
            prop_assert!(bytes.iter().all(|byte| new.any(|it| it == byte)));
            let count = Table::parse(&insertion.source).unwrap().entries().len();
            prop_assert_eq!(count, table.entries().len() + 1);
        }
    }

    #[test]
    fn a_report_gives_a_sound_entry_or_an_error(bytes in damaged(REPORT)) {
        if let Ok(proposal) = from_report(&String::from_utf8_lossy(&bytes), &Details::default(), &[]) {
            let again = crate::entries(&proposal.cpp).remove(0);
            prop_assert_eq!(again.files.len(), proposal.entry.files.len());
            prop_assert!(lint::check(&again).is_ok());
        }
    }

    #[test]
    fn any_text_stays_text_in_cpp_and_dat(title in r#"[\PC"\\?\n\r\x01]{1,12}"#, name in r#"[é"\\\n*/a]{1,6}"#) {
        let mut entry = crate::entries(DAT).remove(0);
        entry.files.truncate(1);
        (entry.extra, entry.title) = (title.clone(), title);
        entry.files[0].name = framelab_detection::name::encode(&name);
        for format in [Format::Cpp, Format::Dat] {
            prop_assert_eq!(&crate::entries(&format.write(std::slice::from_ref(&entry)))[0], &entry);
        }
    }
}
