//! What a report says that is no verdict: new warnings, and a return to an earlier output.

use serde_json::{Value, json};

use crate::fixture::{Fixture, greys};

#[test]
fn new_warnings_are_listed_and_a_target_can_make_them_news() {
    let fixture = Fixture::new();
    let old = || greys(&[0]).printing("WARNING: 3 fonts are missing!");
    let new = || {
        greys(&[0])
            .printing("WARNING: 4 fonts are missing!")
            .printing("STUB: b_zoomBox(1)")
    };
    fixture.target(&["intro"], "log.replay = ['^-- ']");
    fixture.play(old());
    assert_eq!(
        fixture.play(new()).is(0, "same")["new_warnings"],
        json!(["STUB: b_zoomBox(1)"])
    );
    let text = fixture.framelab(&["report", "2"]).stdout;
    assert!(
        text.contains("New warning in 1 case: STUB: b_zoomBox(1)"),
        "{text}"
    );
    assert_eq!(
        fixture.play(new()).is(0, "same")["new_warnings"],
        Value::Null
    );

    let fixture = Fixture::new();
    fixture.target(
        &["intro"],
        "log = { replay = ['^-- '], errors = ['WARNING:', 'STUB'] }",
    );
    fixture.play(old());
    let case = fixture
        .play(old().printing("STUB: b_zoomBox(1)"))
        .is(1, "broken");
    assert_eq!(
        (&case["group"], &case["new_warnings"]),
        (&json!("STUB: b_zoomBox(1)"), &Value::Null)
    );
}

#[test]
fn a_return_to_an_earlier_output_says_so() {
    let fixture = Fixture::new();
    let returns = [0, 0, 50, 100, 0, 100]
        .map(|level| fixture.play(greys(&[level])).case("intro")["returns_to"].as_u64());
    assert_eq!(returns, [None, None, None, None, Some(2), Some(4)]);
    assert!(
        fixture
            .framelab(&["report", "5"])
            .stdout
            .contains("it is again as in run 2")
    );
}

#[test]
fn a_new_error_comes_before_all_that_a_summary_leaves_out() {
    let fixture = Fixture::new();
    let known = || {
        (0..9).fold(greys(&[0]), |scene, at| {
            scene.printing(&format!("BUILDBOT: old {at}"))
        })
    };
    fixture.play(known());
    fixture
        .play(known().printing("BUILDBOT: the new one").crashing())
        .is(1, "broken");
    let text = fixture.framelab(&["report", "2"]).stdout;
    let place = |part| text.find(part).unwrap_or(usize::MAX);
    assert!(
        place("the new one") < place("old ").min(place("differs")),
        "{text}"
    );
}
