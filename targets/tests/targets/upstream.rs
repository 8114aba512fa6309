use framelab_model::{Driver, ScummvmDriver};
use framelab_targets::{MistakeKind, Options, TargetFile, load};
use framelab_testkit::{corpus_with, write};

use crate::{Project, names, told};

/// A list of one target.
pub fn entry(name: &str, more: &str) -> String {
    format!(
        r#"[{{"name": "{name}", "directory": "game", "game_id": "id", "platform": "mac", "version": "D3",
             {more} "movienames": ["R*1", "gone "]}}]"#
    )
}

fn driver(driver: &Driver) -> &ScummvmDriver {
    let Driver::Scummvm(driver) = driver else {
        panic!()
    };
    driver
}

#[test]
fn the_real_list_is_read_as_it_is() {
    let Some(corpus) = corpus_with("upstream-targets.json") else {
        return;
    };
    let targets = load(&corpus.join("upstream-targets.json"), &Options::default()).unwrap();
    assert_eq!(targets.len(), 70);
    assert_eq!(
        targets
            .iter()
            .map(|it| it.target.cases.len())
            .sum::<usize>(),
        10_588
    );
    assert_eq!(
        targets
            .iter()
            .filter(|it| driver(&it.target.driver).game_id.is_none())
            .count(),
        45
    );
    assert_eq!(targets[0].target.id, "Spaceship Warlock p1/3:win (D3)");
}

#[test]
fn a_name_selects_every_edition_and_an_id_selects_one() {
    let Some(corpus) = corpus_with("upstream-targets.json") else {
        return;
    };
    let selected = |filter: &str| {
        let mut file =
            TargetFile::read(&corpus.join("upstream-targets.json"), &Options::default()).unwrap();
        file.select(&[filter.to_owned()])
            .map(|()| file.targets.len())
            .ok()
    };
    assert_eq!(selected("apartment"), Some(3));
    assert_eq!(selected("apartment:mac (D3)"), Some(1));
    assert_eq!(selected("Spaceship*/*"), Some(9));
    assert_eq!(selected("apartmen"), None);
}

#[test]
fn the_corpus_has_every_movie_that_it_lists() {
    let Some(corpus) = corpus_with("director-tests/targets.json") else {
        return;
    };
    let file = TargetFile::read(
        &corpus.join("director-tests/targets.json"),
        &Options::default(),
    );
    let resolved = file.unwrap().resolve();
    assert_eq!(
        resolved.mistakes.iter().map(told).collect::<Vec<_>>(),
        [""; 0]
    );
    assert_eq!(
        resolved
            .targets
            .iter()
            .map(|it| it.target.cases.len())
            .sum::<usize>(),
        49
    );
}

#[test]
fn names_are_never_patterns_and_folders_are_under_the_base() {
    let stored = format!("base/game/{}", framelab_detection::name::encode("r*1"));
    let project = Project::with(&[&stored]);
    write(
        project.path("base/game/scummvm.conf"),
        "[scummvm]\r\n[idd]\r\n",
    );
    let file = write(
        project.path("list.json"),
        format!("\u{feff}{}", entry("a", "")),
    );
    let options = Options {
        basedir: Some(project.path("base")),
        screenshots: true,
    };
    let resolved = TargetFile::read(&file, &options)
        .unwrap()
        .resolve()
        .runnable()
        .unwrap();

    let registered = &resolved.targets[0];
    assert_eq!(registered.folder, Some(project.path("base/game")));
    assert_eq!(names(&registered.target), ["R*1", "gone "]);
    let driver = driver(&registered.target.driver);
    assert_eq!(driver.game_id.as_deref(), Some("id"));
    assert_eq!(driver.debugflags, ["fewframesonly", "fast", "screenshot"]);
    let kinds: Vec<_> = resolved.mistakes.iter().map(|it| it.kind()).collect();
    assert_eq!(kinds, [MistakeKind::MissingMovie, MistakeKind::MissingGame]);
}

#[test]
fn wrong_values_and_twins_are_refused() {
    let project = Project::with(&[]);
    let twins = entry("a", "").repeat(2).replace("][", ",");
    for (text, says) in [
        (entry("a", r#""autodetect": "yes","#), "expected a boolean"),
        (twins, "entries 1 and 2"),
    ] {
        let told = told(
            &load(
                &write(project.path("targets.json"), text),
                &Options::default(),
            )
            .unwrap_err(),
        );
        assert!(told.contains(says), "{told}");
    }
}
