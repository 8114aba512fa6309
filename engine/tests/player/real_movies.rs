//! Movies saved by real Director, held to its screenshots and to their own assertions.

use std::fs;
use std::path::PathBuf;

use framelab_engine::{Ending, InputScript, Settings};

use crate::stage::{Picture, Play};

fn tests() -> Option<PathBuf> {
    framelab_testkit::corpus().map(|corpus| corpus.join("director-tests"))
}

#[test]
fn the_d4_unit_suite_passes_and_plays_alike_twice() {
    let Some(folder) = tests().map(|tests| tests.join("D4-unit")) else {
        return;
    };
    let [play, again] =
        [(); 2].map(|()| Play::of(&folder.join("RUNTESTS.DIR"), Settings::default()).unwrap());
    assert_eq!(play.played.ending, Ending::Finished);
    let count = |text| play.log.matches(text).count();
    assert_eq!(
        [
            count("UTBeginTest()"),
            count("[PASS]"),
            count("[FAIL]"),
            count("All tests finished")
        ],
        [25, 194, 0, 1]
    );
    // T_EVNT18 counts two assertions of a script that is in no frame of its score.
    let complaints: Vec<_> = play
        .log
        .lines()
        .filter_map(|line| Some(line.split_once("BUILDBOT: ")?.1))
        .collect();
    assert_eq!(complaints, ["UTEndTest(): expected 11 asserts, not 9\""]);

    for name in ["T_SPRT01.001", "T_SPRT01.002"] {
        assert!(
            play.picture(name) == Picture::read(&folder.join(format!("SCRBASE/{name}.png"))),
            "{name}"
        );
    }
    assert_eq!(play.log, again.log);
    for file in fs::read_dir(play.out.path()).unwrap().map(Result::unwrap) {
        assert!(
            fs::read(file.path()).unwrap()
                == fs::read(again.out.path().join(file.file_name())).unwrap(),
            "{file:?}"
        );
    }
}

#[test]
fn the_ink_pictures_equal_real_directors() {
    let Some(folder) = tests().map(|tests| tests.join("D4-win")) else {
        return;
    };
    let play = Play::of(&folder.join("RUNINKS.DIR"), Settings::default()).unwrap();
    let reference = |name: &str| Picture::read(&folder.join(format!("scrbase/{name}.BMP")));
    for name in (1..=9).flat_map(|number| [format!("INK1B-{number}"), format!("INK8B-{number}")]) {
        assert!(play.picture(&name) == reference(&name), "{name}");
    }
    // Real Director drew the linked picture in this square without its red.
    let linked =
        |index: usize| (325..456).contains(&(index % 640)) && (324..455).contains(&(index / 640));
    let (ours, real) = (play.picture("INK8COL"), reference("INK8COL"));
    assert_eq!(
        (0..real.pixels.len())
            .filter(|&index| !linked(index) && ours.pixels[index] != real.pixels[index])
            .count(),
        0
    );
    assert!((0..real.pixels.len()).any(|index| linked(index) && ours.pixels[index] == [255, 0, 0]));
}

#[test]
fn every_movie_of_the_corpus_plays() {
    let Some(tests) = tests() else { return };
    let runs = fs::read_to_string(tests.join("expected-runs.tsv")).unwrap();
    let rows = runs
        .lines()
        .filter_map(|row| row.strip_prefix("2.9.0\t")?.split_once('\t'));
    let movies: Vec<_> = rows
        .map(|(folder, rest)| tests.join(folder).join(rest.split('\t').next().unwrap()))
        .collect();
    assert!(movies.len() > 45);
    for movie in movies {
        let play = Play::of(
            &movie,
            Settings {
                frames: Some(10),
                ..Settings::default()
            },
        )
        .unwrap();
        assert!(
            !matches!(play.played.ending, Ending::Failed(_))
                && !play.log.contains("if it is called"),
            "{movie:?}: {}",
            play.log
        );
    }
}

/// Both stories are also ScummVM 2.9.0's.
#[test]
fn director_3_has_its_own_events_macros_and_a_shared_cast() {
    let Some(play) = clicked("D3-mac/eventsd3.bin", "") else {
        return;
    };
    assert!(
        play.story()
            .contains("STEP MOVIE, scoreScript 2 post, IDLE, scoreScript 3 pre, STEP MOVIE"),
        "{}",
        play.log
    );
    let story = clicked("D3-replay/putter", "").unwrap().story();
    assert!(
        story.starts_with("Line is correct: 1, BUILDBOT: incorect check for line: 2, Got: frame 1"),
        "{story}"
    );
}

#[test]
fn a_sprite_of_director_3_is_dragged_or_lit_as_its_script_and_member_say() {
    let Some(dragged) = clicked(
        "D3-mac/autohilite-moveable-d3.bin",
        "1 drag 170 170 100 100",
    ) else {
        return;
    };
    let still = clicked("D3-mac/autohilite-moveable-d3.bin", "").unwrap();
    assert_eq!(dragged.story(), "test");
    assert_eq!(
        dragged.picture(1).at(100, 100),
        still.picture(1).at(170, 170)
    );
}

fn clicked(name: &str, input: &str) -> Option<Play> {
    let settings = Settings {
        frames: Some(4),
        input: InputScript::parse(input.as_bytes()).unwrap(),
        ..Settings::default()
    };
    Some(Play::of(&tests()?.join(name), settings).unwrap())
}

#[test]
fn a_big_endian_mac_movie_opens_a_window() {
    let Some(play) = clicked("D4-win/multiwindow/movie1.dir", "2 click 50 40") else {
        return;
    };
    let opening = "movie1 - before open, movie2 - startMovie, movie2 - enterFrame, movie1 - after open, back to mouseUp";
    assert!(play.story().contains(opening), "{}", play.log);
    assert_eq!(play.log.matches("movie2 - exitFrame").count(), 2);
}

#[test]
fn a_director_5_movie_member_changes_its_own_movie_on_a_click() {
    let Some(play) = clicked("D5-win/switch_movie_test.dir", "2 click 320 352") else {
        return;
    };
    assert_eq!(
        [1, 4].map(|frame| play.picture(frame).at(320, 230)),
        [[0, 0, 255], [0, 255, 0]],
        "{}",
        play.log
    );
}

#[test]
fn a_palette_of_an_earlier_frame_applies_after_a_jump() {
    let Some(play) = clicked("D4-win/PALSWITC.DIR", "2 click 300 135") else {
        return;
    };
    assert!(
        play.log
            .contains("WARNING: the Rainbow palette is an approximation"),
        "{}",
        play.log
    );
    assert!(
        play.picture(1).pixels[62 * 640..94 * 640]
            .iter()
            .enumerate()
            .any(|(index, pixel)| index % 640 > 285 && *pixel == [0; 3]),
        "its caption shows"
    );
}
