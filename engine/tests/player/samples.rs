//! The sample movies, judged as the lab judges them. `ci/sample-faults` shows that each can fail.

use std::fs;
use std::path::{Path, PathBuf};

use framelab_engine::{Ending, InputScript, Settings, author};

use crate::stage::{Picture, Play, build};

/// 19 frames, no error, the expected lines and the expected last frame.
fn passes(source: &Path) -> bool {
    let input = fs::read(source.join(author::INPUT_FILE)).unwrap_or_default();
    let settings = Settings {
        frames: Some(19),
        input: InputScript::parse(&input).unwrap(),
        ..Settings::default()
    };
    let built = tempfile::tempdir().unwrap();
    let play = Play::of(&build(source, built.path()), settings).unwrap();
    let expected = fs::read_to_string(source.join("expected.log")).unwrap();
    let puts = play.log.lines().filter(|line| line.starts_with("-- "));
    let picture = source.join("expected.png");
    !matches!(play.played.ending, Ending::Failed(_))
        && puts.eq(expected.lines())
        && (!picture.exists() || Picture::read(&picture) == play.picture(play.played.frames))
}

#[test]
fn every_sample_passes() {
    let inside = |folder: PathBuf| {
        let entries = fs::read_dir(folder).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path())
    };
    let samples: Vec<_> = inside(Path::new(env!("CARGO_MANIFEST_DIR")).join("../targets/samples"))
        .flat_map(inside)
        .filter(|path| author::is_source(path))
        .collect();
    assert_eq!(samples.len(), 31);
    let failing = samples.iter().filter(|it| !passes(it));
    let names: Vec<_> = failing.map(|it| it.file_name().unwrap()).collect();
    assert!(names.is_empty(), "failing samples: {names:?}");
}
