//! Bytecode, held to the source text that Director compiled it from.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use framelab_engine::{Ending, InputScript, Settings, lingo, outline::outline};

use crate::chunks::{Chunks, counted, info, longs, words};
use crate::containers::{few, real};
use crate::stage::{Movie, Play};

fn movies_in(folders: &[&str]) -> Vec<PathBuf> {
    let entries = folders
        .iter()
        .filter_map(|it| real(it))
        .flat_map(|it| fs::read_dir(it).unwrap());
    let is_movie = |path: &PathBuf| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("dir"))
    };
    entries
        .map(|it| it.unwrap().path())
        .filter(is_movie)
        .collect()
}

pub fn monkey(seed: u64) -> InputScript {
    let mut rng = Rng::with_seed(seed);
    let line = |step: u32| match (step / 6 + 1, rng.u8(..8), rng.u32(..640), rng.u32(..480)) {
        (frame, 0, ..) => format!("{frame} key {}\n", rng.lowercase()),
        (frame, 1, x, y) => format!("{frame} drag {x} {y} {y} {x}\n"),
        (frame, _, x, y) => format!("{frame} click {x} {y}\n"),
    };
    InputScript::parse((0..48).map(line).collect::<String>().as_bytes()).unwrap()
}

#[test]
fn bytecode_and_source_give_the_same_log_and_pictures() {
    for path in movies_in(&["D4-unit", "D4-win", "D4-win/multiwindow", "D5-win"]) {
        for input in [InputScript::default(), monkey(1)] {
            let frames = Some(if path.ends_with("RUNTESTS.DIR") {
                1000
            } else {
                8
            });
            let [code, source] = [false, true].map(|source| {
                Play::of(
                    &path,
                    Settings {
                        frames,
                        source,
                        input: input.clone(),
                        ..Settings::default()
                    },
                )
                .unwrap()
            });
            assert_eq!(code.log, source.log, "{path:?}");
            for file in fs::read_dir(code.out.path()).unwrap().map(Result::unwrap) {
                let other = source.out.path().join(file.file_name());
                let [own, other] = [file.path(), other].map(|it| fs::read(it).unwrap());
                // Bytecode keeps one spelling of each name.
                let is_state = file.file_name() == "state.jsonl";
                assert!(
                    own == other || is_state && own.eq_ignore_ascii_case(&other),
                    "{path:?}: {file:?}"
                );
            }
        }
    }
}

#[test]
fn the_unit_suite_passes_without_its_source_and_its_listings_are_lingo() {
    let (movies, folder) = (movies_in(&["D4-unit"]), tempfile::tempdir().unwrap());
    for path in &movies {
        let mut chunks = Chunks::read(&fs::read(path).unwrap());
        chunks.protect();
        let file = chunks.rifx(b"MV93", 0);
        for member in outline(&file).unwrap().members {
            assert!(!member.script.contains("\r--"), "{}", member.script);
            lingo::check(&member.script)
                .unwrap_or_else(|error| panic!("{error}:\n{}", member.script));
        }
        fs::write(folder.path().join(path.file_name().unwrap()), file).unwrap();
    }
    if !movies.is_empty() {
        let log = Play::of(&folder.path().join("RUNTESTS.DIR"), Settings::default())
            .unwrap()
            .log;
        assert_eq!(
            ["[PASS]", "[FAIL]", "WARNING"].map(|it| log.matches(it).count()),
            [194, 0, 0]
        );
    }
}

#[test]
fn a_protected_movie_plays_and_shows_its_scripts() {
    let Some(path) = real("D4-win/SOFT1.DXR") else {
        return;
    };
    for seed in 0..3 {
        let play = Play::of(
            &path,
            Settings {
                frames: Some(10),
                input: monkey(seed),
                ..Settings::default()
            },
        )
        .unwrap();
        // Its buttons lead to movies that the corpus lacks.
        assert!(
            !matches!(&play.played.ending, Ending::Failed(why) if !why.starts_with("cannot find ")),
            "{}",
            play.log
        );
    }
    let scripts: Vec<_> = outline(&fs::read(path).unwrap())
        .unwrap()
        .members
        .into_iter()
        .map(|it| it.script)
        .collect();
    assert!(scripts.iter().all(|it| lingo::check(it).is_ok()));
    assert!(
        scripts
            .iter()
            .any(|it| it.contains("\r  go frame \"detroit\" of movie \"soft3\"\r")),
        "{scripts:?}"
    );
}

/// A movie of version 6 whose `startMovie` has the locals `a` and `b`, and this code. A word is an
/// opcode in hex; or one with `:` and a number, a name or a string; or one with `>` and a label, `L:`.
pub fn assembled(code: &str) -> Chunks {
    let (mut names, mut strings, mut bytes) =
        (vec!["startMovie", "a", "b"], Vec::new(), Vec::new());
    let (mut labels, mut jumps) = (std::collections::HashMap::new(), Vec::new());
    for word in code.split_whitespace() {
        let (op, operand) = word.split_once([':', '>']).unwrap_or((word, ""));
        let Ok(op) = u8::from_str_radix(op, 16) else {
            labels.insert(op, bytes.len());
            continue;
        };
        if word.contains('>') {
            jumps.push((bytes.len(), operand));
            bytes.extend([op + 0x40, 0, 0]);
            continue;
        }
        bytes.push(op);
        bytes.extend(match operand.parse::<i8>() {
            _ if operand.is_empty() => None,
            Ok(number) => Some(number as u8),
            Err(_) if op == 0x44 => Some(8 * (strings.push(operand), strings.len() as u8 - 1).1),
            Err(_) => Some((names.push(operand), names.len() as u8 - 1).1),
        });
    }
    for (at, label) in jumps {
        bytes.splice(at + 1..at + 3, words(&[labels[label].abs_diff(at)]));
    }
    let constants: Vec<_> = (0..strings.len())
        .flat_map(|place| longs(&[1, 16 * place]))
        .collect();
    let data: Vec<_> = strings
        .iter()
        .flat_map(|it| [longs(&[it.len() + 1]), format!("{it:\0<12}").into()].concat())
        .collect();
    let table = |count, offset| [words(&[count]), longs(&[offset])].concat();
    let (constants_at, data_at) = (138 + bytes.len(), 138 + bytes.len() + constants.len());
    let header = [
        vec![0; 22],
        words(&[0xFFFF]),
        vec![0; 24],
        words(&[0xFFFF]),
        vec![0; 22],
        table(1, 92),
        table(strings.len(), constants_at),
        longs(&[data.len(), data_at]),
    ];
    let handler = [
        words(&[0, 0]),
        longs(&[bytes.len(), 138]),
        table(0, 0),
        table(2, 134),
        vec![0; 18],
        words(&[1, 2]),
    ];
    let mut chunks = Chunks::of(&Movie::new(
        "version = 6\nstage = [8, 8]\n[[member]]\nname = 'f'\ntext = 'one two'\nsize = [8, 8]",
    ));
    let script = chunks.add(
        0,
        b"Lscr",
        [header.concat(), handler.concat(), bytes, constants, data].concat(),
    );
    let table = chunks.add(
        0,
        b"Lnam",
        [
            vec![0; 16],
            words(&[20, names.len()]),
            names.into_iter().flat_map(counted).collect(),
        ]
        .concat(),
    );
    chunks.add(
        1024,
        b"Lctx",
        [
            longs(&[0, 0, 1, 1]),
            words(&[36, 12]),
            longs(&[0, 0, 0, table, 0, script, 0]),
        ]
        .concat(),
    );
    chunks.add(1024, b"VWFI", info(0, 1, &[]));
    chunks
}

/// What the corpus lacks, in the patterns that ProjectorRays describes.
pub const CONSTRUCTS: &str = "41:1 41:2 41:3 41:4 41:5 43:5 1e 64:0 43:1 57:count 41:1 \
    Loop: 64:0 64:2 0d 55>Out 64:2 64:1 43:2 57:getAt 52:0 \
      4c:0 64:0 41:1 0e 55>Low 64:0 41:2 0f 55>Three Low: 44:low 42:1 57:put 53>Over \
      Three: 64:0 41:3 0f 55>Other 65:1 53>Next 53>Over \
      Other: 65:1 53>Out Over: 65:1 4c:0 42:1 57:put \
    Next: 41:1 05 54>Loop Out: 65:3 \
    41:3 52:8 Down: 4c:8 41:2 11 55>Up 4c:8 41:3 0f 55>Else 44:x 52:0 53>Step Else: 4c:8 41:2 0f 55>Step 44:y 03 59:37 \
    Step: 41:-1 4c:8 05 52:8 54>Down Up: \
    4c:0 03 03 41:2 03 03 03 03 03 44:f 03 5a:22 41:1 03 03 03 03 03 03 03 44:f 03 5b:6 \
    5f:stage 1c 44:f 03 1b 41:1 41:2 05 41:3 04 42:2 63:put 1d 01";

#[test]
fn case_repeat_in_tell_and_chunks_are_decompiled() {
    let movie = assembled(CONSTRUCTS);
    assert_eq!(
        movie.play(few()).puts(),
        ["\"low\"", "1", "\"low\"", "2", "\"ne xy\" 9"]
    );
    let listing = "on startMovie
  repeat with a in [1, 2, 3, 4, 5]
    case a of
      1, 2:
        put \"low\"
      3:
        next repeat
      otherwise
        exit repeat
    end case
    put a
  end repeat
  repeat with b = 3 down to 2
    if b = 3 then
      set a to \"x\"
    else if b = 2 then
      put \"y\" after a
    end if
  end repeat
  put a into word 2 of field \"f\"
  delete char 1 of field \"f\"
  tell the stage
    put field \"f\", (1 + 2) * 3
  end tell
end
";
    assert_eq!(
        outline(&movie.rifx(b"MV93", 0))
            .unwrap()
            .script
            .replace('\r', "\n"),
        listing
    );
}

#[test]
fn bytecode_that_fits_no_statement_fails_when_it_is_called() {
    for (code, why) in [
        (
            "41:1 53>Far 41:2 Far: 01",
            "its jumps fit no statement of Lingo",
        ),
        ("05 01", "an instruction lacks a value"),
        ("3f 01", "instruction 0x3F is unknown, or out of place"),
        (
            &format!("41:1 {} 52:0 01", "09 ".repeat(300)),
            "an expression is nested too deep",
        ),
        (
            &format!("{} 01 Far: 01", "41:1 55>Far ".repeat(300)),
            "it is nested more than 100 deep",
        ),
    ] {
        let play = assembled(code).play(few());
        assert!(
            play.error().starts_with(&format!(
                "the bytecode cannot be decompiled: {why}, in startMovie"
            )),
            "{}",
            play.log
        );
    }
}

#[test]
fn a_long_run_of_else_if_is_not_nested() {
    let branches: String = (0..120)
        .map(|it| format!("4c:0 41:{it} 0f 55>N{it} 41:{it} 42:1 57:put 53>Over N{it}: "))
        .collect();
    assert_eq!(
        assembled(&format!("41:119 52:0 {branches} 01 Over: 01"))
            .play(few())
            .puts(),
        ["119"]
    );
}
