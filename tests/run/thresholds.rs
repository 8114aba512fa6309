//! What counts as another picture, and what is stored.

use framelab_testkit::{flat_png, png};
use serde_json::json;

use crate::fixture::{Fixture, Scene, frame_changes, greys, pictures};

const MASK: &str = "masks = [{ x = 0, y = 0, width = 10, height = 1 }]";

/// A black frame of 10 by 10 whose first pixels are white.
fn specks(count: u32) -> Scene {
    pictures(vec![png(10, 10, |x, y| {
        if y * 10 + x < count {
            [255; 4]
        } else {
            [0, 0, 0, 255]
        }
    })])
}

#[test]
fn only_a_changed_or_new_picture_is_stored() {
    let fixture = Fixture::new();
    fixture.play(greys(&[0, 0, 50]));
    assert_eq!(fixture.stored_pictures(), 2);
    fixture.play(greys(&[0, 2, 48])).is(0, "same");
    assert_eq!(fixture.stored_pictures(), 2);
    let case = fixture.play(greys(&[0, 3, 50, 50])).is(1, "changed");
    assert_eq!(frame_changes(&case), ["2 pixels 64", "4 added 0"]);
    assert_eq!(fixture.stored_pictures(), 3);
}

#[test]
fn a_drift_of_one_per_run_is_caught_once_it_adds_up() {
    let fixture = Fixture::new();
    let verdicts: Vec<_> = (100..=106)
        .map(|level| fixture.play(greys(&[level])).case("intro")["verdict"].clone())
        .collect();
    assert_eq!(
        verdicts,
        ["new", "same", "same", "changed", "same", "same", "changed"]
    );
}

#[test]
fn so_is_a_drift_in_a_case_that_has_begun_to_crash() {
    let fixture = Fixture::new();
    fixture.play(greys(&[10, 10]));
    let codes = [100, 102, 104, 106].map(|level| fixture.play(greys(&[level]).crashing()).code);
    assert_eq!(codes, [1, 0, 1, 0]);
    fixture.play(greys(&[11, 9])).is(0, "fixed");
}

#[test]
fn a_count_or_a_percentage_of_pixels_may_differ() {
    for allowance in ["pixels = 3", "percent = 3"] {
        let fixture = Fixture::new();
        fixture.target(&["intro"], &format!("threshold = {{ {allowance} }}"));
        fixture.play(specks(0));
        fixture.play(specks(3)).is(0, "same");
        assert_eq!(
            frame_changes(&fixture.play(specks(4)).is(1, "changed")),
            ["1 pixels 4"]
        );
    }
}

#[test]
fn only_pixels_outside_the_masks_count() {
    let fixture = Fixture::new();
    fixture.target(&["intro"], MASK);
    fixture.play(specks(0));
    fixture.play(specks(10)).is(0, "same");
    assert_eq!(
        frame_changes(&fixture.play(specks(11)).is(1, "changed")),
        ["1 pixels 1"]
    );
}

#[test]
fn another_size_is_a_change_under_any_threshold() {
    let fixture = Fixture::new();
    fixture.target(&["intro"], "threshold = { pixels = 1000 }");
    fixture.play(greys(&[0]));
    let case = fixture
        .play(pictures(vec![flat_png(8, 7, [0; 3])]))
        .is(1, "changed");
    assert_eq!(case["frame_changes"][0]["kind"], "resized");
}

#[test]
fn pixels_that_are_both_fully_transparent_are_equal() {
    let fixture = Fixture::new();
    let sprite_on = |ground| {
        let pixel = |x, _| if x == 0 { [255; 4] } else { ground };
        pictures(vec![png(4, 4, pixel)])
    };
    fixture.play(sprite_on([255, 0, 0, 0]));
    fixture.play(sprite_on([0, 255, 0, 0])).is(0, "same");
    fixture.play(sprite_on([0, 255, 0, 1])).is(1, "changed");
}

#[test]
fn a_comparison_that_needs_dropped_pixels_says_so_and_is_not_green() {
    let fixture = Fixture::new();
    fixture.play(greys(&[104]));
    fixture.play(greys(&[100])).is(1, "changed");
    // Within the tolerance of run 2, so its pixels are dropped.
    fixture.play(greys(&[102])).is(0, "same");
    let case = fixture
        .framelab(&["compare", "1", "3", "--json"])
        .is(1, "changed");
    assert_eq!(
        (&case["exact"], &case["notes"]),
        (&json!(false), &json!(["not_exact"]))
    );
    assert_eq!(
        fixture
            .framelab(&["compare", "2", "3", "--json"])
            .is(0, "same")["exact"],
        true
    );

    fixture.target(&["intro"], "threshold = { tolerance = 0 }");
    fixture.play(greys(&[99])).is(1, "changed");
    fixture.target(&["intro"], "");
    fixture.play(greys(&[97])).is(0, "same");
    // It drew 97, which is past the tolerance from run 2, but only the 99 that stood for it is kept.
    assert_eq!(
        fixture
            .framelab(&["compare", "2", "5", "--json"])
            .is(3, "same")["exact"],
        false
    );
}

#[test]
fn two_runs_that_dropped_their_pixels_are_not_called_the_same() {
    let fixture = Fixture::new();
    for level in [100, 102, 98] {
        assert_eq!(fixture.play(greys(&[level])).code, 0);
    }
    let compared = fixture.framelab(&["compare", "2", "3", "--json"]);
    assert_eq!(compared.is(3, "same")["exact"], false);
    fixture
        .framelab(&["compare", "2", "1", "--json"])
        .is(0, "same");
}

#[test]
fn runs_that_differ_under_a_mask_alone_compare_exactly() {
    let fixture = Fixture::new();
    fixture.target(&["intro"], MASK);
    for count in [0, 3, 7] {
        fixture.play(specks(count));
    }
    fixture
        .framelab(&["compare", "2", "3", "--json"])
        .is(0, "same");
}

#[test]
fn a_change_that_a_mask_hid_is_listed_once_the_mask_is_gone() {
    for is_retry in [true, false] {
        let fixture = Fixture::new();
        fixture.target(&["intro"], MASK);
        fixture.build("old").play(specks(0));
        fixture.build("new").play(specks(5)).is(0, "same");
        fixture.target(&["intro"], "");
        let case = fixture
            .build(if is_retry { "new" } else { "newer" })
            .play(specks(5));
        assert_eq!(frame_changes(&case.is(1, "changed")), ["1 pixels 5"]);
    }
}

#[test]
fn a_damaged_baseline_is_never_taken_for_the_same_and_is_mended_when_next_seen() {
    let fixture = Fixture::new();
    let digest = fixture.play(greys(&[0])).case("intro")["picture"]
        .as_str()
        .unwrap()
        .to_owned();
    let file = fixture.path(&format!(".framelab/pictures/{}/{digest}.png", &digest[..2]));
    let sound = std::fs::read(&file).unwrap();
    std::fs::write(&file, &sound[..sound.len() / 2]).unwrap();
    let ended = fixture.play_with(greys(&[99]), &["--branch", "topic"]);
    assert_eq!(ended.is(1, "changed")["exact"], false);
    assert!(ended.stderr.contains("damaged"), "{ended:#?}");
    fixture.play(greys(&[0])).is(0, "same");
    assert_eq!(std::fs::read(&file).unwrap(), sound);
}
