//! No source makes the compiler panic.

use miette::{GraphicalReportHandler, GraphicalTheme};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::Source;

/// Uses every key, so that a change to any value reaches the code behind it.
const WHOLE: &str = r##"version = 6
stage = [64, 48]
background = "#102030"
tempo = 15
script = "hello.lingo"
links = "map"
[[member]]
name = "dot"
number = 3
bitmap = "dot.png"
anchor = [1, 1]
depth = 8
script = "hello.lingo"
[[member]]
name = "box"
shape = "oval"
size = [4, 4]
filled = false
border = 1
[[member]]
name = "note"
text = "hi"
size = [9, 9]
font_size = 12
[[member]]
name = "dusk"
palette = "dot.png"
[[member]]
name = "map"
movie = "map"
[[member]]
name = "walk"
loop = 3
[[member.sprite]]
member = ["dot", "box"]
at = [1, 1]
to = [5, 5]
size = [8, 8]
[[sprite]]
channel = 2
frames = "1-3"
member = "walk"
at = [1, 1]
to = [9, 9]
size = [2, 2]
blend = 50
color = 7
script = "hello.lingo"
[[frame]]
frames = 2
label = "two"
palette = "dusk"
tempo = 3
script = "hello.lingo"
"##;

const VALUES: [&str; 24] = [
    "0",
    "1",
    "4",
    "100",
    "120",
    "255",
    "-1",
    "65536",
    "true",
    "''",
    "'é'",
    "'dot'",
    "'walk'",
    "'map'",
    "'dusk'",
    "'dot.png'",
    "'hello.lingo'",
    "'2-9'",
    "[]",
    "[1, 1]",
    "[4000, 4000]",
    "[-10000, 10000]",
    "[10000, -10000]",
    "['dot', 'map']",
];

fn whole(toml: impl AsRef<[u8]>) -> Source {
    Source::new(toml).with("map/movie.toml", "")
}

/// It compiles to a Director file, or has a mistake that can be shown.
fn survives(source: &Source) {
    match source.compile() {
        Ok(compiled) => assert!(compiled.files[1].1.starts_with(b"RIFX")),
        Err(mistake) => {
            let handler = GraphicalReportHandler::new_themed(GraphicalTheme::none());
            handler.render_report(&mut String::new(), &mistake).unwrap();
        }
    }
}

#[test]
fn the_source_that_is_varied_compiles() {
    whole(WHOLE).compile().unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn other_values(edits in prop::collection::vec((any::<Index>(), select(&VALUES)), 1..3)) {
        let mut lines: Vec<_> = WHOLE.lines().map(str::to_owned).collect();
        for (line, value) in edits {
            let line = line.get_mut(&mut lines);
            *line = line.split_once('=').map_or(String::new(), |(key, _)| format!("{key}= {value}"));
        }
        survives(&whole(lines.join("\n")));
    }

    #[test]
    fn any_text_anywhere(at in any::<Index>(), cut in 0..20usize, text in "(?s).{0,12}") {
        let (before, after) = WHOLE.split_at(at.index(WHOLE.len()));
        survives(&whole([before, &text, &after[cut.min(after.len())..]].concat()));
    }

    #[test]
    fn any_script_and_input(text in "(on a\n|end|if |put |[0-9] click |[\n\"(¬ ]|.){0,30}", input in any::<bool>()) {
        survives(&whole(WHOLE).with(if input { "input.txt" } else { "hello.lingo" }, text));
    }

    #[test]
    fn any_bytes_in_any_file(
        file in select(&["movie.toml", "hello.lingo", "dot.png"]),
        at in any::<Index>(),
        bytes in prop::collection::vec(any::<u8>(), 0..8),
    ) {
        let source = whole(WHOLE);
        let mut content = std::fs::read(source.folder().join(file)).unwrap();
        let at = at.index(content.len());
        content.splice(at..content.len().min(at + bytes.len()), bytes);
        survives(&source.with(file, content));
    }
}
