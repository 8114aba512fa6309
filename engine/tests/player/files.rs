//! Parts of the format that the compiler does not write, grafted onto its files.

use std::fs;
use std::path::Path;

use framelab_engine::Settings;

use crate::stage::{Movie, Play};

/// Appends a payload, and points the first entry of the map with this tag at it.
fn replace_chunk(path: &Path, tag: &[u8; 4], payload: &[u8]) {
    let mut file = fs::read(path).unwrap();
    let backwards = file.starts_with(b"XFIR");
    let ordered = |bytes: [u8; 4]| {
        if backwards {
            u32::from_le_bytes(bytes).to_be_bytes()
        } else {
            bytes
        }
    };
    let number = |value: usize| ordered((value as u32).to_be_bytes());
    let map = u32::from_be_bytes(ordered(*file[24..].first_chunk().unwrap())) as usize;
    let entry = (map + 32..)
        .step_by(20)
        .find(|&at| file[at..at + 4] == ordered(*tag))
        .unwrap();
    let place = [number(payload.len()), number(file.len())].concat();
    file[entry + 4..entry + 12].copy_from_slice(&place);
    file.extend([&ordered(*tag), &number(payload.len()), payload].concat());
    fs::write(path, file).unwrap();
}

/// A count, its offsets and its items.
fn list(items: &[&[u8]]) -> Vec<u8> {
    let offsets =
        (0..=items.len()).flat_map(|count| (items[..count].concat().len() as u32).to_be_bytes());
    [
        vec![0, items.len() as u8],
        offsets.collect(),
        items.concat(),
    ]
    .concat()
}

fn refusal(path: &Path) -> String {
    Play::of(path, Settings::default()).unwrap_err().to_string()
}

#[test]
fn an_external_cast_gives_its_members_and_scripts() {
    let movie = Movie::new("version = 6\nscript = 'main.lingo'\nlinks = 'extras'")
        .file(
            "main.lingo",
            "on startMovie\nput member \"note\", field 1 of castLib \"More\", greeting()\nend",
        )
        .file(
            "extras/movie.toml",
            "script = 'own.lingo'\n[[member]]\nname = 'note'\ntext = 'hi'\nsize = [9, 9]",
        )
        .file("extras/own.lingo", "on greeting\nreturn #hello\nend");
    let path = movie.build();
    let numbers: &[u8] = &[0, 1, 0, 9, 0, 0, 4, 0];
    let casts = list(&[
        b"",
        b"\x08Internal",
        b"",
        b"\0\0",
        numbers,
        b"\x04More",
        b"\x12C:\\WORK\\EXTRAS.CST",
        b"\0\0",
        numbers,
    ]);
    replace_chunk(
        &path,
        b"MCsL",
        &[&[0, 0, 0, 12, 0, 0, 0, 2, 0, 4, 0, 0], &casts[..]].concat(),
    );
    assert_eq!(
        refusal(&path),
        "cannot find C:\\WORK\\EXTRAS.CST in the movie's folder"
    );
    fs::rename(
        path.with_file_name("extras.dir"),
        path.with_file_name("extras.cst"),
    )
    .unwrap();
    assert_eq!(
        Play::of(&path, Settings::default()).unwrap().puts(),
        ["(member 1 of castLib 2) \"hi\" #hello"]
    );
}

#[test]
fn a_score_past_the_limit_is_refused() {
    let movie = Movie::scripted("");
    let (path, frames) = (movie.build(), [0, 2].repeat(32_001));
    let length = (20 + frames.len() as u32).to_be_bytes();
    replace_chunk(
        &path,
        b"VWSC",
        &[
            &length[..],
            &[0, 0, 0, 20, 0, 0, 0, 0, 0, 4, 0, 20, 0, 50, 0, 0],
            &frames,
        ]
        .concat(),
    );
    assert!(
        refusal(&path).ends_with("a score has over 32000 frames"),
        "{}",
        refusal(&path)
    );
}

#[test]
fn a_small_file_cannot_unpack_past_the_limit() {
    // Every slot of the cast names the same bitmap.
    let movie = Movie::new("[[member]]\nname = 'big'\nbitmap = 'a.png'")
        .file("a.png", framelab_testkit::flat_png(512, 512, [0; 3]));
    let path = movie.build();
    let file = fs::read(&path).unwrap();
    let slots = file
        .windows(4)
        .rposition(|tag| tag == b"CAS*" || tag == b"*SAC")
        .unwrap()
        + 8;
    replace_chunk(&path, b"CAS*", &file[slots..slots + 4].repeat(2000));
    assert!(
        refusal(&path).ends_with("it unpacks to more than 256 MB"),
        "{}",
        refusal(&path)
    );
}
