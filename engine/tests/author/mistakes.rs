//! Each mistake is named, at its line.

use framelab_testkit::{flat_png, png};

use crate::Source;

const DOT: &str = "[[sprite]]\nmember = 'dot.png'\n";

#[track_caller]
fn refused(source: &Source, start: &str) {
    let message = source.mistake();
    assert!(message.starts_with(start), "{message}");
}

#[track_caller]
fn refused_at(toml: &str, line: usize, start: &str) {
    refused(&Source::new(toml), &format!("movie.toml:{line}: {start}"));
}

#[test]
fn values_that_director_cannot_store() {
    refused_at("\nversion = 5", 2, "the version is 4 or 6");
    refused_at("tempo = 15\nstge = [1, 1]", 2, "unknown field `stge`");
    refused_at("\nstage = [0, 10]", 2, "a size is [width, height]");
    refused_at("\ntempo = 500", 2, "500 is not between 1 and 120");
    refused_at("\nbackground = '#+12345'", 2, "a color is");
    refused_at(&format!("{DOT}at = [1, 2, 3]"), 3, "a point is [x, y]");
    refused_at(&format!("{DOT}frames = '5-2'"), 3, "frames are a number");
    refused_at(&format!("{DOT}ink = 'mat'"), 3, "unknown variant `mat`");
}

#[test]
fn names_that_lead_nowhere() {
    refused_at("[[sprite]]\nmember = 'sun'", 2, "no member is named `sun`");
    refused_at("[[sprite]]\nmember = 'sun.png'", 2, "cannot read sun.png");
    refused_at("\nscript = '/main.lingo'", 2, "paths are relative");
    refused_at("\nscript = '.'", 2, "cannot read .: it is not a file");
    refused_at("\npalette = 'dusk'", 2, "no palette is named `dusk`");
    refused_at("\nlinks = 'map'", 2, "cannot read map/movie.toml");
    refused_at(
        "\nlinks = '../film'",
        2,
        "a linked movie is a folder inside",
    );
}

#[test]
fn members_that_make_no_sense() {
    let member = |keys: &str| format!("[[member]]\nname = 'a'\n{keys}\n");
    refused_at(&member(""), 2, "this member does not say what it is");
    refused_at(&member("shape = 'oval'"), 2, "this member needs `size");
    refused_at(
        &member("loop = 3"),
        3,
        "a film loop needs a [[member.sprite]]",
    );
    let dot = |keys: &str| member(&format!("bitmap = 'dot.png'\n{keys}"));
    refused_at(
        &dot("text = 'x'"),
        4,
        "a member with `bitmap` takes no `text`",
    );
    refused_at(&dot("depth = 4"), 4, "the depth is 1 or 8");
    refused_at(
        &dot("depth = 1"),
        3,
        "dot.png: a bitmap of depth 1 holds only",
    );
    refused_at(&(dot("") + &dot("number = 1")), 8, "member 1 is taken");
    refused_at(&(dot("number = 32000") + &dot("")), 6, "the cast ends at");
    refused_at(
        &member("text = '雪'\nsize = [9, 9]"),
        3,
        "'雪' is not in windows-1252",
    );
    let itself = member("loop = 2\n[[member.sprite]]\nmember = 'a'");
    refused_at(
        &itself,
        5,
        "a film loop can show only the film loops above it",
    );
    let palette = member("palette = 'dot.png'\n[[sprite]]\nmember = 'a'");
    refused_at(&palette, 5, "a palette or a script cannot be a sprite");
}

#[test]
fn scores_that_make_no_sense() {
    let overlap = format!("{DOT}frames = '1-3'\n{DOT}frames = '3-4'\nchannel = 1");
    refused_at(&overlap, 7, "channel 1 already has a sprite in frame 3");
    refused_at(
        &format!("{DOT}channel = 49"),
        3,
        "version 4 has 48 channels",
    );
    refused_at(
        &format!("frames = 2\n{DOT}frames = 3"),
        4,
        "the last frame is 2",
    );
    let behaviors = format!("{DOT}script = ['hello.lingo', 'hello.lingo']");
    refused_at(&behaviors, 3, "a sprite of version 4 takes one script");
    for (key, what) in [
        ("script = 'hello.lingo'", "script"),
        ("label = 'a'", "label"),
    ] {
        let twice = format!("[[frame]]\nframes = 2\n{key}\n").repeat(2);
        refused_at(&twice, 6, &format!("frame 2 already has a {what}"));
    }
}

#[test]
fn pictures_that_do_not_fit() {
    let with = |picture| Source::new(DOT).with("dot.png", picture);
    let many = png(255, 1, |x, _| [x as u8, 1, 2, 255]);
    refused(
        &with(many),
        "movie.toml:2: dot.png: the movie needs more than 256 colors",
    );
    refused(
        &with(flat_png(4001, 1, [0; 3])),
        "movie.toml:2: dot.png: it is 4001x1",
    );
    refused(
        &with(b"GIF89a".to_vec()),
        "movie.toml:2: dot.png: it is not a readable PNG",
    );
    assert!(
        with(png(254, 1, |x, _| [x as u8, 1, 2, 255]))
            .compile()
            .is_ok()
    );
}

#[test]
fn a_script_is_blamed_at_its_own_line() {
    let with = |script: &[u8]| Source::new("script = 'hello.lingo'").with("hello.lingo", script);
    refused(
        &with("on a\r\n  put \"→\"\r\nend".as_bytes()),
        "hello.lingo:2: '→' is not in",
    );
    refused(
        &with(b"on a\r\r  put \"caf\xe9\"\rend"),
        "hello.lingo:3: this is not UTF-8",
    );
}

#[test]
fn lingo_and_input_are_parsed() {
    let bad = "on startMovie\n  put 1\n  put 2 * * 3\nend\n";
    let with = |toml: &str| Source::new(toml).with("hello.lingo", bad);
    refused(&with("script = 'hello.lingo'"), "hello.lingo:3: ");
    with("script = 'hello.lingo'\ncheck_lingo = false")
        .compile()
        .unwrap();
    let input = Source::new("").with("input.txt", "# first\n2 click 5\n");
    refused(&input, "input.txt:2: click takes two numbers");
}

#[test]
fn linked_movies_share_the_hosts_settings_and_folder() {
    let host = |links: &str| Source::new(format!("links = {links}"));
    let other_version = host("'map'").with("map/movie.toml", "\nversion = 6");
    refused(
        &other_version,
        "map/movie.toml:2: a linked movie has the version",
    );
    let same_name = host("['a/map', 'b/MAP']")
        .with("a/map/movie.toml", "")
        .with("b/MAP/movie.toml", "");
    assert!(
        same_name
            .mistake()
            .ends_with("makes two files named map.dir")
    );
}

#[cfg(unix)]
#[test]
fn a_folder_that_links_itself_ends() {
    let source = Source::new("links = 'again'");
    std::os::unix::fs::symlink(".", source.folder().join("again")).unwrap();
    assert!(source.mistake().ends_with("linked 4 deep"));
}

#[test]
fn escape_codes_do_not_reach_the_terminal() {
    refused_at(
        "[[sprite]]\nmember = \"\\u001b[2J\"",
        2,
        "no member is named `?[2J`",
    );
}
