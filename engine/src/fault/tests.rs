//! Every sample passes on the sound engine, and fails with each fault that it is there to catch.

use std::collections::BTreeSet;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use super::Fault::{self, *};
use super::INJECTED;
use crate::{Ending, InputScript, Output, Settings, author, play};

const SAMPLES: &[(&str, &[Fault])] = &[
    ("d6/01-start-order", &[StartMovieComesEarly]),
    ("d6/02-frame-order", &[NoStepFrameOnAdvance]),
    (
        "d6/03-stop-order",
        &[NoEndSpriteOnStop, BranchClearsGlobals],
    ),
    (
        "d6/04-behavior-order",
        &[BehavioursRunBackwards, StopEventIsIgnored],
    ),
    ("d4/05-pass-chain", &[PassIsIgnored]),
    ("d4/06-primary-handler", &[PrimaryHandlerKeepsTheEvent]),
    (
        "d4/07-typing-needs-pass",
        &[TypingNeedsNoPass, PassIsIgnored],
    ),
    (
        "d6/08-send-sprite",
        &[SendSpriteEndsAtTheSprite, UnhandledGivesTrue],
    ),
    (
        "d4/09-actor-list",
        &[
            NoStepFrameOnAdvance,
            UpdateStageSkipsActors,
            BranchClearsActors,
        ],
    ),
    (
        "d6/10-begin-sprite-limits",
        &[BeginSpriteMayGo, BeginSpriteHasRects],
    ),
    ("d6/11-draw-order", &[LocZIsIgnored, TiesBreakBackwards]),
    (
        "d4/12-matte-hit-area",
        &[MatteHitsTheRectangle, EveryInkShapesHits],
    ),
    ("d4/13-property-lists", &[AddPropReplaces]),
    ("d6/13-get-prop-error", &[GetPropForgives]),
    ("d4/14-sorted-lists", &[AddForgetsTheOrder]),
    ("d4/15-integer-strictness", &[IntegerIsStrict]),
    ("d4/16-item-delimiter", &[ItemDelimiterIsLocal]),
    ("d4/17-blend", &[BlendIsOutOfAHundred, ArithmeticInksBlend]),
    ("d4/18-palette-at-draw-time", &[PaletteIsFixedAtTheStart]),
    ("d4/text-exact-fit", &[ExactFitWraps]),
    (
        "d4/mouse-up-under-pointer",
        &[MouseUpGoesToThePressed, ClickOnKeepsThePressed],
    ),
    ("d4/loop-swap-keeps-place", &[SwapKeepsTheAnchor]),
    ("d4/loop-freezes-on-pause", &[LoopsRunInAPause]),
    (
        "d4/loop-freezes-on-go-the-frame",
        &[LoopsFollowTheOtherVersion],
    ),
    (
        "d6/loop-runs-on-go-the-frame",
        &[LoopsFollowTheOtherVersion],
    ),
    ("d4/movie-steps-with-host", &[MembersStepTwice]),
    ("d4/movie-shares-globals", &[MembersHaveOwnGlobals]),
    ("d4/movie-own-call-stack", &[MembersShareThePlayhead]),
    ("d4/movie-takes-clicks", &[MembersTakeNoClicks]),
    ("d4/movie-scripts-flag", &[ScriptsFlagIsIgnored]),
    ("d4/xn--UpDown-ja28a", &[PunycodeIsNotDecoded]),
];

fn samples_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../targets/samples")
}

fn colours(png: &Path) -> Vec<[u8; 3]> {
    let mut decoder = png::Decoder::new(Cursor::new(fs::read(png).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let channels = reader.next_frame(&mut bytes).unwrap().color_type.samples();
    bytes
        .chunks(channels)
        .map(|pixel| [pixel[0], pixel[1], pixel[2]])
        .collect()
}

/// Judges as the lab does: 19 frames, no error, the expected lines and the expected last frame.
fn judge(source: &Path, movie: &Path, fault: Option<Fault>) -> Result<(), String> {
    let input = fs::read(source.join(author::INPUT_FILE)).unwrap_or_default();
    let settings = Settings {
        frames: Some(19),
        input: InputScript::parse(&input).unwrap(),
        ..Settings::default()
    };
    let (output, mut log) = (
        Output {
            folder: movie.with_file_name("out"),
            state: false,
            log_frames: false,
        },
        Vec::new(),
    );
    INJECTED.set(fault);
    let played = play(movie, settings, &output, &mut log).unwrap();
    let log = String::from_utf8(log).unwrap();
    let expected = fs::read_to_string(source.join("expected.log")).unwrap();
    if matches!(played.ending, Ending::Failed(_))
        || log
            .lines()
            .filter(|line| line.starts_with("-- "))
            .ne(expected.lines())
    {
        return Err(log);
    }
    let (picture, last) = (
        source.join("expected.png"),
        output.folder.join(format!("{}.png", played.frames)),
    );
    if picture.exists() && colours(&picture) != colours(&last) {
        return Err("the last frame is not expected.png".into());
    }
    Ok(())
}

#[test]
fn each_sample_passes_and_then_fails_with_its_faults() {
    let mut problems = Vec::new();
    for (name, faults) in SAMPLES {
        let (source, built) = (samples_folder().join(name), tempfile::tempdir().unwrap());
        let compiled = author::compile(&source).unwrap();
        for (file, bytes) in &compiled.files {
            fs::write(built.path().join(file), bytes).unwrap();
        }
        let movie = built.path().join(&compiled.movie);
        if let Err(why) = judge(&source, &movie, None) {
            problems.push(format!("{name} fails on the sound engine:\n{why}"));
        }
        let unnoticed = faults
            .iter()
            .filter(|fault| judge(&source, &movie, Some(**fault)).is_ok());
        problems.extend(unnoticed.map(|fault| format!("{name} does not notice {fault:?}")));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_sample_has_a_fault() {
    let inside = |folder: PathBuf| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
    };
    let found: BTreeSet<_> = inside(samples_folder())
        .flat_map(inside)
        .filter(|path| author::is_source(path))
        .collect();
    let listed = SAMPLES.iter().filter(|(_, faults)| !faults.is_empty());
    assert_eq!(
        found,
        listed
            .map(|(name, _)| samples_folder().join(name))
            .collect()
    );
}
