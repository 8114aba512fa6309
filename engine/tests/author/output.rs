//! What a folder compiles to.

use std::fs;

use framelab_engine::author;

use crate::Source;

const TOML: &str = "script = 'hello.lingo'\n\n[[sprite]]\nmember = 'dot.png' # café\n";

#[test]
fn a_movie_comes_with_its_links_its_input_and_a_marker() {
    let source = Source::new("version = 6\nplatform = 'mac'\nlinks = ['map', 'map/']")
        .with("map/movie.toml", "")
        .with("input.txt", "2 key a\r\n");
    let compiled = source.compile().unwrap();
    let names: Vec<_> = compiled.files.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["D6-mac", "film.dir", "film.dir.input", "map.dir"]);
    assert_eq!(
        (&*compiled.movie, &*compiled.marker),
        ("film.dir", "D6-mac")
    );
    assert_eq!(compiled.files[2].1, b"2 key a\n");
}

#[test]
fn a_punycode_name_gets_no_extension() {
    let source = Source::new(TOML);
    let folder = source.folder().with_file_name("xn--File IO-oa82b");
    fs::rename(source.folder(), &folder).unwrap();
    assert_eq!(author::compile(&folder).unwrap().movie, "xn--File IO-oa82b");
}

#[test]
fn the_bytes_do_not_depend_on_the_place_or_the_editor() {
    let script = "on startMovie\n  put \"café\"\nend\n";
    let utf16 = |text: &str| {
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        units.flat_map(u16::to_le_bytes).collect()
    };
    let editors: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        utf16,
    ];
    let [plain, others @ ..] = editors.map(|save| {
        Source::new(save(TOML))
            .with("hello.lingo", save(script))
            .compile()
            .unwrap()
    });
    for other in others {
        assert_eq!(other, plain);
    }
    let stored = b"on startMovie\r  put \"caf\xe9\"\rend\r";
    assert!(
        plain.files[1]
            .1
            .windows(stored.len())
            .any(|bytes| bytes == stored)
    );
}
