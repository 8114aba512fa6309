//! Reading scripts, writing them, and the monkey.

use framelab_input::{Key, Script, Step, When, monkey, parse_time};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn parse(text: &str) -> Script {
    Script::parse(text.as_bytes()).unwrap()
}

#[test]
fn every_verb_reads_back_from_its_own_text() {
    let typed = "2s click 40 30 # why\n+500ms press Escape\n4s hold Right 2s\n7s key Dear Ann,\\r\n1:10 PRESS ctrl+alt+d\n\
                 +0s press Keypad +\n+1s rightclick 12.5% 50%\n+1s middledown 1,2\n+1s drag 1 2 3 4\n+1s wheel -1\n\
                 +1s keydown left shift\n+1s keyup /\n+1s text \"# é\"\n+1s pad DpUp 1.5s\n+1s axis leftx -100%\n3 up 0 0";
    let written = "2s click 40 30\n2.5s press Escape\n4s hold Right 2s\n7s key \"Dear Ann,\\r\"\n70s press Left Ctrl+Left Alt+d\n\
                   70s press Keypad +\n71s rightclick 12.5% 50%\n72s middledown 1 2\n73s drag 1 2 3 4\n74s wheel -1\n\
                   75s keydown Left Shift\n76s keyup /\n77s text \"# é\"\n78s pad dpup 1.5s\n79s axis leftx -100%\n3 up 0 0\n";
    assert_eq!(parse(typed).to_string(), written);
    assert_eq!(parse(written), parse(typed));
}

#[test]
fn a_key_is_held_for_its_time() {
    let right = Key::named("right").unwrap();
    assert_eq!((right.scancode(), right.keycode()), (79, 0x4000_004f));
    let expected = [
        (When::Millis(4000), Step::Key(right, true)),
        (When::Millis(6000), Step::Key(right, false)),
    ];
    assert_eq!(parse("4s hold Right 2s").steps(), expected);
}

#[test]
fn times_are_read_as_people_write_them() {
    let times = [
        "0s",
        "500ms",
        "2.5s",
        "1m30s",
        "1:36.7",
        "1:00:00",
        "90:00.001",
        "-1s",
        "25h",
        "1:x",
        "2",
    ];
    let expected = [0, 500, 2500, 90_000, 96_700, 3_600_000, 5_400_001].map(Some);
    assert_eq!(
        times.map(parse_time)[..],
        [&expected[..], &[None; 4]].concat()
    );
}

#[test]
fn mistakes_say_what_is_wrong() {
    for (text, message) in [
        ("2 s click 1 2", "expected click"),
        (
            "1 click 1 2\n+1s click 1 2",
            "line 2: + counts from the line before",
        ),
        ("1s press Hyper", "\"Hyper\" is not a key"),
        ("1s press !", "`key` types text"),
        ("1s hold Right", "hold takes a key and a time"),
        ("1s click 5% 20", "not both"),
        ("1s pad z", "is not one of: a, b"),
        ("1s axis leftx 0.5", "from -100% to 100%"),
    ] {
        let error = Script::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_monkey_never_changes_and_a_longer_play_starts_as_a_shorter_one() {
    let lines: Vec<_> = monkey(1, None, 2000)
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(
        lines,
        [
            "0.7s click 85.19% 5.9%",
            "1.365s click 0.48% 70.45%",
            "1.828s click 69.5% 67.37%"
        ]
    );
    assert!(monkey(7, None, 60_000).starts_with(&monkey(7, None, 20_000)));
    assert_ne!(monkey(7, None, 5000), monkey(8, None, 5000));
    assert!(monkey(7, Some(9000), 20_000)[0].when > When::Millis(9000));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_can_be_read_can_be_written_and_read_again(
        text in r#"(\+?[0-9:.]{1,4}(s|ms|h)? (click|drag|key|text|press|hold|pad|axis|wheel) ([-0-9%]{1,3}|[a+#"\\é ]){1,6}\n){1,2}"#,
    ) {
        if let Ok(script) = Script::parse(text.as_bytes()) {
            prop_assert_eq!(parse(&script.to_string()).steps(), script.steps());
        }
    }
}
