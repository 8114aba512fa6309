use framelab_model::{Rect, Threshold};

use super::*;
use crate::testing::Shelf;

/// Whether a play differs from some layers, nearest first, of which the nearest sets the reach.
fn differs(old: &[&str], new: &str) -> bool {
    let shelf = Shelf::default();
    let old: Vec<_> = old.iter().map(|it| shelf.output(it)).collect();
    let mut layers = Layers::reaching(&old[0]);
    layers.outputs.extend(&old[1..]);
    Content::between(&layers, &shelf.output(new), shelf.rules()).differs()
}

#[test]
fn what_a_play_that_ended_by_itself_lacks_is_news_in_every_track() {
    for end in ["ok", "failed", "gave-up", "crash"] {
        let old = format!("{end} ab xy 12");
        assert!(!differs(&[&old], &old));
        for tracks in ["a xy 12", "ab x 12", "ab xy 1", "ab xy"] {
            let new = format!("{end} {tracks}");
            assert!(differs(&[&old], &new) && differs(&[&new], &old), "{new}");
        }
    }
}

#[test]
fn a_cut_play_is_excused_at_the_tail_only() {
    let old = ["hang abcd wxyz 1234"];
    assert!(!differs(&old, "hang ab wx 12"));
    assert!(!differs(&old, "hang abcde wxyzz 12345"));
    for new in [
        "hang a.cd wxyz 1234",
        "hang ax wx 12",
        "hang ab wy 12",
        "hang ab wx 13",
    ] {
        assert!(differs(&old, new), "{new}");
    }
    assert!(differs(&["hang a.c"], "hang abc"));
}

#[test]
fn a_cut_play_that_gets_less_than_half_as_far_in_any_track_is_news() {
    for new in ["hang a wxyz 1234", "hang abcd w 1234", "hang abcd wxyz 1"] {
        assert!(differs(&["hang abcd wxyz 1234"], new), "{new}");
    }
}

#[test]
fn what_the_nearest_did_not_reach_is_compared_with_a_further_layer() {
    let old = ["hang a w 1", "hang xbc wxy 123"];
    assert!(!differs(&old, "hang abc wxy 123"));
    for new in ["hang abx wxy 123", "hang abc wxx 123", "hang abc wxy 124"] {
        assert!(differs(&old, new), "{new}");
    }
}

#[test]
fn a_frame_that_is_skipped_past_the_nearest_plays_end_is_news_once() {
    assert!(differs(&["hang a", "hang abc"], "hang a.c"));
    assert!(differs(&["hang a", "hang a.c"], "hang abc"));
    assert!(!differs(&["hang a.c", "hang abcd"], "hang a.cd"));
}

#[test]
fn a_first_complete_play_owes_all_that_any_layer_reached() {
    let old = ["hang ab wx", "hang abc wxy"];
    assert!(!differs(&old, "ok abcd wxyz"));
    assert!(differs(&old, "ok ab wxy") && differs(&old, "ok abc wx"));
}

#[test]
fn a_complete_play_is_held_to_the_last_complete_one_alone() {
    let old = ["crash x w", "ok ab yz"];
    assert!(!differs(&old, "ok ab yz"));
    assert!(differs(&old, "ok xb yz") && differs(&old, "ok abc yz"));
}

#[test]
fn a_stopped_play_owes_its_lines_only_if_it_then_fell_silent() {
    assert!(differs(&["stopped ab xy."], "stopped ab x."));
    assert!(differs(&["stopped ab x."], "stopped ab xy"));
    assert!(!differs(&["stopped ab xy"], "stopped ab xy."));
    assert!(!differs(&["stopped ab xy."], "stopped ab x"));
    assert!(differs(&["stopped ab xy"], "stopped ab zy"));
    assert!(differs(&["stopped ab x 12."], "stopped ab x 1."));
    assert!(differs(&["stopped ab x 12"], "stopped ab x"));
    assert!(!differs(&["stopped ab x 12."], "stopped ab x 1"));
}

#[test]
fn a_lost_text_or_picture_is_a_change_and_in_doubt() {
    let (shelf, empty) = (Shelf::default(), Shelf::default());
    for (old, new) in [("ok a", "ok b"), ("ok a x", "ok a y")] {
        let (old, new) = (shelf.output(old), shelf.output(new));
        let found = Content::between(&Layers::of(&old), &new, empty.rules());
        assert!(found.differs() && found.exactness == Exactness::InDoubt);
    }
}

/// A play that drew `seen`, for which `a` is kept.
fn dropped(shelf: &Shelf, seen: &str, under: Threshold) -> Output {
    let mut output = shelf.output("ok a");
    output.frames[0].seen = shelf.output(&format!("ok {seen}")).frames[0].seen;
    output.dropped_under = Some(under);
    output
}

#[test]
fn a_change_that_a_lifted_mask_hid_is_shown_when_it_is_drawn_again() {
    let shelf = Shelf::default();
    let mask = Rect {
        x: 0,
        y: 0,
        width: 1,
        height: 1,
    };
    let masked = Threshold {
        masks: vec![mask],
        ..Threshold::default()
    };
    let old = dropped(&shelf, "b", masked);
    let found = Content::between(&Layers::of(&old), &shelf.output("ok b"), shelf.rules());
    assert!(found.differs() && found.exactness == Exactness::Exact);
}

#[test]
fn two_dropped_pictures_are_known_to_agree_only_if_one_lost_nothing() {
    let shelf = Shelf::default();
    let exactness = |tolerance, as_drawn| {
        let under = Threshold {
            tolerance,
            ..Threshold::default()
        };
        let old = dropped(&shelf, "b", under);
        let mut layers = Layers::of(&old);
        layers.as_drawn = as_drawn;
        let new = dropped(&shelf, "c", Threshold::default());
        Content::between(&layers, &new, shelf.rules()).exactness
    };
    assert_eq!(exactness(2, true), Exactness::InDoubt);
    assert_eq!(exactness(0, true), Exactness::Exact);
    assert_eq!(exactness(2, false), Exactness::Exact);
}
