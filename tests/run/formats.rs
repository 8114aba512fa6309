//! Frames and references in formats other than PNG.

use framelab_testkit::write;

use crate::animated::animated_png;
use crate::fixture::{Fixture, frame_changes, greys, pictures};

fn pgm(shade: u8) -> Vec<u8> {
    [&b"P5 8 8 255\n"[..], &[shade; 64]].concat()
}

#[test]
fn a_frame_is_judged_by_its_pixels_whatever_its_format() {
    let fixture = Fixture::new();
    fixture.play(pictures(vec![pgm(10)])).is(0, "new");
    fixture.play(greys(&[10])).is(0, "same");
    let case = fixture.play(pictures(vec![pgm(99)])).is(1, "changed");
    assert_eq!(frame_changes(&case), ["1 pixels 64"]);
    assert_eq!(fixture.framelab(&["fsck"]).code, 0);

    for animation in [[pgm(99), pgm(0)].concat(), animated_png(9)] {
        let case = fixture.play(pictures(vec![animation])).is(1, "broken");
        assert!(case["log_errors"].to_string().contains("is animated"));
    }
}

#[test]
fn a_reference_may_be_in_another_format() {
    for (shade, outcome) in [(10, "ok"), (99, "failed")] {
        let fixture = Fixture::new();
        write(fixture.path("title.pgm"), pgm(10));
        fixture.target(&["intro"], "reference = 'title.pgm'");
        assert_eq!(
            fixture.play(greys(&[shade])).case("intro")["outcome"],
            outcome
        );
    }
}
