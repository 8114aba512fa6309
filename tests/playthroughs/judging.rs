//! What each kind of change is called, and where it is placed.

use crate::fixture::{Build, Fixture, explanations, first};

/// A lab with one run of the plain game.
fn started(settings: &str) -> Option<Fixture> {
    let lab = Fixture::of(Build::Sdl2)?;
    lab.settings(settings)
        .input("500ms click 5 30\n1.8s click 20 30")
        .play("")
        .is(0, "new");
    Some(lab)
}

#[test]
fn each_change_has_its_track_its_moment_and_its_words() {
    for (words, track, millis, text, changes) in [
        (
            "glitch",
            "picture",
            1500,
            "one picture differs at 0:01.5",
            1,
        ),
        ("diverge", "picture", 2000, "diverges for good at 0:02", 1),
        ("fast", "timing", 50, "runs twice as fast from 0:00", 1),
        ("mute", "sound", 1100, "silent from 0:01.1", 0),
        ("soft", "sound", 1100, "12 dB quieter from 0:01.1", 0),
        ("sharp", "sound", 1000, "the sound differs from 0:01", 0),
        (
            "quit",
            "timing",
            2000,
            "quits at 0:02; it ended at 0:03 before",
            0,
        ),
    ] {
        let Some(lab) = Fixture::of(Build::Sdl2) else {
            return;
        };
        lab.play("").is(0, "new");
        let case = lab.play(words).is(1, "changed");
        assert_eq!(first(&case), (track, millis), "{words}");
        assert!(
            explanations(&case)[0].starts_with(text),
            "{words}: {:?}",
            explanations(&case)
        );
        assert_eq!(
            case["frame_changes"].as_array().unwrap().len(),
            changes,
            "{words}"
        );
        assert_eq!(case["play"]["quit"], words == "quit");
    }
}

#[test]
fn a_difference_comes_with_the_input_just_before() {
    let Some(lab) = started("") else { return };
    let case = lab.play("chatty").is(1, "changed");
    assert_eq!(first(&case), ("log", 1200));
    assert_eq!(
        case["play"]["first_difference"]["input"],
        serde_json::json!(["0.5s click 5 30"])
    );
    let summary = lab.framelab(&["report"]).stdout;
    assert!(
        summary.contains("first difference: the log at 0:01.200, after 0.5s click 5 30"),
        "{summary}"
    );
}

#[test]
fn a_crash_behind_a_click_is_news_once_and_hides_nothing_after_it() {
    let Some(lab) = started("") else { return };
    let case = lab.play("crash").is(1, "broken");
    assert_eq!(
        explanations(&case),
        ["crashes at 0:00.5; it ended at 0:03 before"]
    );
    lab.play("crash again").is(0, "same");
    assert_eq!(
        first(&lab.play("diverge").is(1, "changed")),
        ("picture", 2000)
    );
}

#[test]
fn what_nobody_could_see_or_hear_is_the_same_and_is_not_stored() {
    let Some(lab) = started("") else { return };
    let stored = || {
        walkdir::WalkDir::new(lab.path(".framelab/pictures"))
            .into_iter()
            .count()
    };
    let before = stored();
    for words in ["tint", "phase", "buffer", ""] {
        assert_eq!(lab.play(words).is(0, "same")["exact"], true);
    }
    assert_eq!(stored(), before);
}

#[test]
fn a_mask_hides_only_its_time_and_what_it_hid_is_news_when_it_goes() {
    for (mask, words, is_hidden) in [
        ("from = '1.5s', to = '1.6s'", "glitch", true),
        ("from = '1.5s', to = '1.55s'", "glitch", false),
        (
            "from = '1s', to = '2s', x = 48, y = 38, width = 10, height = 10",
            "glitch",
            true,
        ),
        (
            "from = '1s', to = '2s', x = 0, y = 0, width = 10, height = 10",
            "glitch",
            false,
        ),
        ("from = '1s', only = 'sound'", "glitch", false),
        ("from = '0:00.9', only = 'sound'", "sharp", true),
        ("from = '0:00.9', only = 'picture'", "sharp", false),
    ] {
        let Some(lab) = started(&format!("masks = [{{ {mask} }}]")) else {
            return;
        };
        if is_hidden {
            lab.play(words).is(0, "same");
            lab.settings("");
        }
        lab.play(words).is(1, "changed");
    }
}

#[test]
fn an_approval_covers_one_change_and_no_other() {
    let Some(lab) = started("") else { return };
    let approved = lab.play("soft").is(1, "changed")["change"].clone();
    assert_eq!(lab.framelab(&["approve", "latest"]).code, 0);
    lab.play("soft again").is(0, "same");
    lab.play("mute").is(1, "changed");
    let other = lab
        .framelab(&["compare", "1", "4", "--json"])
        .is(1, "changed");
    assert_ne!(other["change"], approved);
    assert_eq!(
        lab.framelab(&["compare", "1", "2", "--json"])
            .is(0, "changed")["change"],
        approved
    );
}

#[test]
fn a_reference_picture_is_held_to_its_moment() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    let square = |x, y| (15..19).contains(&x) && (4..8).contains(&y);
    let picture = framelab_testkit::png(64, 48, |x, y| {
        if square(x, y) {
            [250, 200, 0, 255]
        } else {
            [10, 20, 90, 255]
        }
    });
    framelab_testkit::write(lab.path("at.png"), picture);
    lab.settings("reference = { picture = 'at.png', frame = '1.55s' }");
    assert_eq!(lab.play("").is(0, "new")["references"][0]["passed"], true);
    assert_eq!(
        lab.play("glitch").is(1, "broken")["references"][0]["pixels"],
        36
    );
}

#[test]
fn in_a_play_that_hangs_a_flash_and_a_lasting_fault_are_two_changes() {
    let Some(lab) = Fixture::of(Build::Sdl2) else {
        return;
    };
    lab.settings("timeout = '2s'\nmasks = [{ x = 0, y = 0, width = 64, height = 9 }]")
        .play("hang later")
        .is(1, "new");
    let mut changes = Vec::new();
    for (words, branch) in [
        ("hang later glitch", "one"),
        ("hang later glitch lasting", "other"),
    ] {
        let run = [
            "run", "--engine", "engine", "--exe", "play", "--json", "--branch", branch,
        ];
        changes.push(lab.build(words).framelab(&run).is(1, "changed")["change"].clone());
    }
    assert_ne!(changes[0], changes[1]);
}

#[test]
fn sound_that_a_mask_hid_is_not_known_once_the_mask_is_gone() {
    let Some(lab) = started("masks = [{ from = '1s', only = 'sound' }]") else {
        return;
    };
    lab.play("mute").is(0, "same");
    assert_eq!(lab.settings("").play("").is(0, "same")["exact"], false);
}
