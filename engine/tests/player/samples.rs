//! The sample movies, judged as the lab judges them. `ci/sample-faults` shows that each can fail.

use std::collections::BTreeSet;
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

fn samples() -> Vec<PathBuf> {
    let inside = |folder: PathBuf| {
        let entries = fs::read_dir(folder).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path())
    };
    let all =
        inside(Path::new(env!("CARGO_MANIFEST_DIR")).join("../targets/samples")).flat_map(inside);
    all.filter(|path| author::is_source(path)).collect()
}

#[test]
fn all_the_samples_pass() {
    let failing: Vec<_> = samples().into_iter().filter(|it| !passes(it)).collect();
    let names: Vec<_> = failing.iter().map(|it| it.file_name().unwrap()).collect();
    assert!(names.is_empty(), "failing samples: {names:?}");
}

#[test]
fn each_has_a_fault_that_still_fits_the_source() {
    let engine = Path::new(env!("CARGO_MANIFEST_DIR"));
    let faults: toml::Table = fs::read_to_string(engine.join("../ci/sample-faults.toml"))
        .unwrap()
        .parse()
        .unwrap();
    for (name, fault) in &faults {
        let source =
            fs::read_to_string(engine.join("src").join(fault["file"].as_str().unwrap())).unwrap();
        assert_eq!(
            source.matches(fault["old"].as_str().unwrap()).count(),
            1,
            "{name}"
        );
    }
    let named = faults
        .values()
        .flat_map(|it| it["samples"].as_array().unwrap());
    let named: BTreeSet<_> = named.map(|it| it.as_str().unwrap().into()).collect();
    assert_eq!(
        named,
        samples()
            .iter()
            .map(|it| it.file_name().unwrap().to_owned())
            .collect()
    );
}
