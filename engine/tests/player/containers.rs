//! One movie in each form that games ship it in. No real projector or Shockwave file was at hand, so
//! these are packed here, of real movies where the corpus is.

use std::fs;
use std::path::PathBuf;

use framelab_engine::{Settings, outline::outline};

use crate::chunks::{Chunks, application, be16, be32, counted, longs, play, words, zlib};
use crate::stage::{Movie, Play};

pub fn real(name: &str) -> Option<PathBuf> {
    Some(
        framelab_testkit::corpus()?
            .join("director-tests")
            .join(name),
    )
}

pub fn few() -> Settings {
    Settings {
        frames: Some(3),
        ..Settings::default()
    }
}

pub fn two_movies() -> [(&'static str, Chunks); 2] {
    let first = Movie::scripted("on exitFrame\nput the movieName\ngo movie \"second\"\nend");
    let second = Movie::scripted("on startMovie\nput the movieName\nend");
    [
        ("C:\\GAME\\FIRST.DIR", Chunks::of(&first)),
        ("C:\\GAME\\SECOND.DXR", Chunks::of(&second)),
    ]
}

pub fn windows_projector(tag: &[u8], movies: &[(&str, Chunks)]) -> Vec<u8> {
    let header = [tag, &200u32.to_le_bytes(), &[0; 92]].concat();
    [
        &b"MZ"[..],
        &[0; 98],
        &header,
        &application(movies, 200),
        &100u32.to_le_bytes(),
    ]
    .concat()
}

/// Without a checksum, as version I is.
fn mac_binary(data: &[u8], fork: &[u8]) -> Vec<u8> {
    let mut file = vec![0; 128];
    file.splice(1..3, counted("a"));
    file.splice(65..73, *b"APPLPJ93");
    file.splice(83..91, longs(&[data.len(), fork.len()]));
    file.extend(data);
    file.resize(file.len().next_multiple_of(128), 0);
    [&file, fork].concat()
}

#[test]
fn a_projector_plays_its_first_movie_and_finds_the_others_inside() {
    let movies = two_movies();
    let power_pc = [
        &b"39JP"[..],
        &longs(&[64]),
        &[0; 56],
        &application(&movies, 64),
    ]
    .concat();
    for (form, file) in [
        ("Windows 4", windows_projector(b"PJ93", &movies)),
        ("Windows 5", windows_projector(b"59JP", &movies)),
        ("68k", application(&movies, 0)),
        ("PowerPC", mac_binary(&power_pc, &[])),
    ] {
        assert_eq!(
            play("game", &file, few()).unwrap().story(),
            "FIRST.DIR, SECOND.DXR",
            "{form}"
        );
        assert!(
            outline(&file).unwrap().members[0].script.contains("second"),
            "{form}"
        );
    }
    let refusal = play("setup.exe", &[&b"MZ"[..], &[0; 99]].concat(), few()).unwrap_err();
    assert!(
        refusal
            .to_string()
            .contains("it is not a movie or projector"),
        "{refusal}"
    );
}

#[test]
fn real_movies_play_alike_compressed_and_in_a_projector() {
    for name in [
        "D4-win/SOFT1.DXR",
        "D4-win/TEXTWRAP.DIR",
        "D5-win/palette_duplication_test_d5.dir",
    ] {
        let Some(path) = real(name) else { return };
        let (plain, chunks) = (
            Play::of(&path, few()).unwrap(),
            Chunks::read(&fs::read(path).unwrap()),
        );
        for file in [
            chunks.shockwave(),
            windows_projector(b"PJ93", &[("a.dir", chunks)]),
        ] {
            let packed = play("a", &file, few()).unwrap();
            assert_eq!(packed.log, plain.log, "{name}");
            assert!(
                packed.picture(packed.played.frames) == plain.picture(plain.played.frames),
                "{name}"
            );
        }
    }
}

#[test]
fn a_compressed_chunk_may_not_unpack_past_the_limit() {
    let mut bomb = zlib(&vec![0; 257 << 20]);
    let length =
        [21, 14, 7, 0].map(|shift| (bomb.len() >> shift) as u8 & 0x7F | u8::from(shift > 0) << 7);
    bomb.splice(..0, [&b"RIFX\0\0\0\0FGDMFver\0Fcdr"[..], &length].concat());
    assert_eq!(
        outline(&bomb).unwrap_err(),
        "it is too large: it unpacks to more than 256 MB"
    );
}

/// The resource fork of a file in MacBinary.
pub fn fork_of(name: &str) -> Option<Vec<u8>> {
    let file = fs::read(real(name)?).unwrap();
    Some(file[128 + be32(&file, 83).next_multiple_of(128)..][..be32(&file, 87)].to_vec())
}

#[test]
fn a_resource_fork_is_found_in_every_container() {
    let Some(fork) = fork_of("D3-mac/eventsd3.bin") else {
        return;
    };
    let double = [
        longs(&[0x0005_1607, 0x2_0000, 0, 0, 0, 0]),
        words(&[1]),
        longs(&[2, 38, fork.len()]),
        fork.clone(),
    ]
    .concat();
    let (binary, caller) = (
        mac_binary(&[], &fork),
        Movie::scripted("on startMovie\ngo movie \"m\"\nend").build_bytes(),
    );
    for (stored, bytes) in [
        ("m", &binary),
        ("m.bin", &binary),
        ("m.rsrc", &fork),
        ("m.rsrc", &double),
        ("._m", &double),
        ("__MACOSX/._m", &double),
    ] {
        let folder = tempfile::tempdir().unwrap();
        if stored.contains("._") {
            framelab_testkit::write(folder.path().join("m"), "");
        }
        framelab_testkit::write(folder.path().join(stored), bytes);
        framelab_testkit::write(folder.path().join("caller.dir"), &caller);
        for first in ["m", "caller.dir"] {
            let story = Play::of(&folder.path().join(first), few()).unwrap().story();
            assert!(
                story.starts_with("START MOVIE, STEP MOVIE"),
                "{stored} by {first}: {story}"
            );
        }
    }
}

/// The resources of a fork as Director 3 for Windows holds them, after a change to each.
pub fn riff(fork: &[u8], change: impl Fn(&[u8], &[u8]) -> (Vec<u8>, Vec<u8>)) -> Vec<u8> {
    let types = be32(fork, 4) + be16(fork, be32(fork, 4) + 24);
    let kinds = (0..=be16(fork, types)).map(|place| &fork[types + 2 + 8 * place..][..8]);
    let places = kinds.flat_map(|kind| {
        (0..=be16(kind, 4)).map(move |place| (&kind[..4], types + be16(kind, 6) + 12 * place))
    });
    let little = |numbers: &[usize]| {
        numbers
            .iter()
            .flat_map(|it| (*it as u32).to_le_bytes())
            .collect::<Vec<_>>()
    };
    let (start, mut table, mut body) = (24 + 16 * places.clone().count(), Vec::new(), Vec::new());
    for (tag, at) in places {
        let data = 256 + (be32(fork, at + 4) & 0xFF_FFFF);
        let (tag, payload) = change(tag, &fork[data + 4..][..be32(fork, data)]);
        let head = [
            tag.to_ascii_lowercase(),
            little(&[payload.len() + 6, be16(fork, at)]),
        ]
        .concat();
        table.extend([head.clone(), little(&[start + body.len()])].concat());
        body.extend([head, vec![0; 2], payload].concat());
        body.resize(body.len().next_multiple_of(2), 0);
    }
    [
        &b"RIFF"[..],
        &little(&[0]),
        b"RMMPCFTC",
        &little(&[table.len() + 4, 0]),
        &table,
        &body,
    ]
    .concat()
}

#[test]
fn director_3_for_windows_plays_alone_and_from_its_projector() {
    let Some(fork) = fork_of("D3-mac/palette2") else {
        return;
    };
    let movie = riff(&fork, |tag, payload| (tag.into(), payload.into()));
    let mac = play("m", &fork, few()).unwrap().picture(1);
    let projector = |size: usize, inside: &[u8]| {
        let list = [
            vec![1, 0, 0, 0, 0, 0, 0],
            (size as u32).to_le_bytes().into(),
            counted("M.MMM"),
            counted("C:\\"),
        ];
        [&b"MZ"[..], &list.concat(), inside, &2u32.to_le_bytes()].concat()
    };
    assert!(play("M.MMM", &movie, few()).unwrap().picture(1) == mac);
    assert!(
        play("M.EXE", &projector(movie.len(), &movie), few())
            .unwrap()
            .picture(1)
            == mac
    );
    let folder = tempfile::tempdir().unwrap();
    framelab_testkit::write(folder.path().join("M.EXE"), projector(0, &[]));
    let refusal = Play::of(&folder.path().join("M.EXE"), few()).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "cannot find M.MMM in the movie's folder"
    );
    framelab_testkit::write(folder.path().join("m.mmm"), &movie);
    assert!(
        Play::of(&folder.path().join("M.EXE"), few())
            .unwrap()
            .picture(1)
            == mac
    );
}

#[test]
fn a_dib_is_stored_from_the_bottom_with_its_indices_reversed() {
    let Some(fork) = fork_of("D3-mac/palette2") else {
        return;
    };
    let header = [40u32, 2, 2, 8 << 16 | 1, 0, 0, 0, 0, 0, 0]
        .map(u32::to_le_bytes)
        .concat();
    let movie = riff(&fork, |tag, payload| match tag {
        b"BITD" => (
            b"DIB ".into(),
            [&header[..], &[255, 255, 9, 9, 0, 255, 9, 9]].concat(),
        ),
        _ => (tag.into(), payload.into()),
    });
    let folder = tempfile::tempdir().unwrap();
    let thumbnail = outline(&movie)
        .unwrap()
        .members
        .into_iter()
        .find(|it| it.kind == "bitmap")
        .unwrap()
        .thumbnail;
    fs::write(folder.path().join("a.png"), thumbnail.unwrap()).unwrap();
    assert_eq!(
        crate::stage::Picture::read(&folder.path().join("a.png")).sketch(),
        "#. .."
    );
}
