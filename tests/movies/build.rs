//! `framelab movie build`, and what real engines make of its files.

use std::fs;
use std::path::Path;

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_testkit::{Scummvm, scummvm, write};

use crate::{Fixture, cases, printed, repository};

#[test]
fn the_manuals_first_movie_builds_and_plays() {
    let fixture = Fixture::new();
    let manual = fs::read_to_string(repository("docs/movies.md")).unwrap();
    let mut blocks = manual.split("```").skip(1).step_by(2);
    for file in ["hello/movie.toml", "hello/noon.lingo"] {
        write(
            fixture.path(file),
            blocks.next().unwrap().split_once('\n').unwrap().1,
        );
    }
    let build = || printed(&mut fixture.framelab(&["movie", "build", "hello"]));
    assert_eq!(build(), "hello/build/hello.dir\n");
    let first = fs::read(fixture.path("hello/build/hello.dir")).unwrap();
    build();
    assert_eq!(
        fs::read(fixture.path("hello/build/hello.dir")).unwrap(),
        first
    );

    let log = printed(&mut fixture.framelab(&["play", "hello/build/hello.dir", "--out", "frames"]));
    assert!(log.contains("-- \"noon at 140\"\n"), "{log}");
}

#[test]
fn a_mistake_is_shown_at_its_line_and_nothing_is_written() {
    let fixture = Fixture::new();
    write(fixture.path("film/movie.toml"), "script = 'main.lingo'");
    write(
        fixture.path("film/main.lingo"),
        "on startMovie\n  put 2 * * 3\nend\n",
    );
    let output = fixture
        .framelab(&["movie", "build", "film"])
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(message.contains("film/main.lingo:2: "), "{message}");
    assert!(message.contains("put 2 * * 3"), "{message}");
    assert!(!fixture.path("film/build").exists());
}

#[test]
fn an_earlier_build_cannot_change_how_the_movie_plays() {
    let fixture = Fixture::new();
    let build = || fixture.framelab(&["movie", "build", "film", "--out", "out"]);
    write(fixture.path("film/movie.toml"), "");
    let input = write(fixture.path("film/input.txt"), "1 key a");
    printed(&mut build());
    assert!(fixture.path("out/film.dir.input").exists());
    fs::remove_file(input).unwrap();
    printed(&mut build());
    assert!(!fixture.path("out/film.dir.input").exists());

    write(fixture.path("film/movie.toml"), "version = 6");
    assert_eq!(build().output().unwrap().status.code(), Some(2));
    assert!(!fixture.path("out/D6-win").exists());
}

#[test]
fn a_system_palette_gives_the_nearest_color() {
    let fixture = Fixture::new();
    for (palette, nearest) in [
        ("mac", [0xee, 0xee, 0xee, 255]),
        ("win", [0xff, 0xfb, 0xf0, 255]),
    ] {
        write(
            fixture.path("film/movie.toml"),
            format!("palette = '{palette}'\nbackground = '#fdf6e3'"),
        );
        printed(&mut fixture.framelab(&["movie", "build", "film"]));
        printed(&mut fixture.framelab(&["play", "film/build/film.dir", "--out", "frames"]));
        let frame = Picture::decode(&fs::read(fixture.path("frames/1.png")).unwrap()).unwrap();
        assert_eq!(frame.get(0, 0), Some(nearest), "{palette}");
    }
}

/// Plays `every-kind` for both platforms, and looks at one pixel of each thing on its stage.
fn draws_every_kind(engine: &Path, version: u8) {
    let fixture = Fixture::new();
    let mut targets = String::new();
    for platform in ["win", "mac"] {
        let source = fixture.path(&format!("{platform}/every-kind"));
        for file in fs::read_dir(repository("tests/movies/every-kind")).unwrap() {
            let file = file.unwrap();
            write(
                source.join(file.file_name()),
                fs::read(file.path()).unwrap(),
            );
        }
        let toml = fs::read_to_string(source.join("movie.toml")).unwrap();
        write(
            source.join("movie.toml"),
            format!("version = {version}\nplatform = '{platform}'\n{toml}"),
        );
        targets +=
            &format!("[[target]]\nname = '{platform}'\npath = '{platform}'\ncases = ['*']\n");
        targets += "config = { gamma_correction = false }\n";
    }
    write(fixture.path("framelab.toml"), targets);
    let cases = cases(
        &fixture
            .framelab(&["run", "--json", "--engine"])
            .arg(engine)
            .output()
            .unwrap(),
    );
    assert_eq!(cases.len(), 2);
    let lab = Lab::open(fixture.path("lab")).unwrap();
    for case in cases {
        assert_eq!(case["outcome"], "ok", "{case:#}");
        let last = case["picture"].as_str().unwrap().parse().unwrap();
        let last: Picture = lab.blobs().picture(last).unwrap();
        for (what, x, y, [r, g, b]) in [
            ("the stage", 230, 110, [0x20, 0x30, 0x60]),
            ("the box", 20, 20, [0xe0, 0x30, 0x30]),
            ("the ring", 55, 10, [0xf0, 0xe0, 0x40]),
            ("inside the ring", 55, 25, [0x20, 0x30, 0x60]),
            ("a set bit", 89, 10, [0, 0, 0]),
            ("a clear bit", 90, 10, [255, 255, 255]),
            ("left of the anchor", 129, 10, [0x20, 0xa0, 0x40]),
            ("right of the anchor", 130, 19, [0xf0, 0x80, 0x20]),
            ("the stretched bitmap", 200, 28, [0xf0, 0x80, 0x20]),
            ("the field's border", 50, 60, [0, 0, 0]),
            ("the button's face", 155, 68, [255, 255, 255]),
        ] {
            assert_eq!(
                last.get(x, y),
                Some([r, g, b, 255]),
                "{what} on {}",
                case["target"]
            );
        }
    }
}

#[test]
fn the_builtin_engine_draws_every_kind_of_member() {
    for version in [4, 6] {
        draws_every_kind(Path::new("builtin"), version);
    }
}

#[test]
fn scummvm_draws_every_kind_of_member() {
    if let Some(engine) = scummvm(Scummvm::V2_9) {
        draws_every_kind(&engine, 4);
    }
}

#[test]
#[ignore = "needs the newest ScummVM"]
fn the_newest_scummvm_draws_every_kind_of_member_in_version_6() {
    draws_every_kind(&scummvm(Scummvm::Newest).unwrap(), 6);
}
