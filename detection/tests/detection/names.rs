use framelab_detection::name::{self, decode, display, encode, encode_path};
use proptest::prelude::*;
use serde_json::Value;

#[test]
fn every_vector_gives_scummvms_answer() {
    let Some(corpus) = framelab_testkit::corpus_with("detection/punycode.json") else {
        return;
    };
    let json = std::fs::read(corpus.join("detection/punycode.json")).unwrap();
    let rows: Vec<Value> = serde_json::from_slice(&json).unwrap();
    assert_eq!(rows.len(), 367);
    for row in rows {
        let encoded = row["encoded"].as_str().unwrap();
        let once = decode(encoded);
        let answers = [
            ("reencoded", encode(&once)),
            ("decoded", display(encoded)),
            ("once", once),
        ];
        for (key, ours) in answers {
            if let Some(theirs) = row[key].as_str() {
                assert_eq!(ours, theirs, "{key} of {encoded}");
            }
        }
    }
}

#[test]
fn paths_are_split_before_they_are_coded() {
    assert_eq!(encode_path("../é/a:b"), "../xn--9ca/xn--ab-ea2u");
    assert_eq!(display("xn--9ca/xn--xn--File IO-oa82b-"), "é/File I/O");
    assert_eq!(name::as_matched("é/xn--9ca"), "xn--9ca/xn--9ca");
}

#[test]
fn the_longest_name_round_trips_and_longer_ones_are_left_alone() {
    let longest = "?\u{10FFFF}".repeat(name::MAX_CHARS / 2);
    assert_ne!(encode(&longest), longest);
    assert_eq!(decode(&encode(&longest)), longest);
    let huge = format!("xn--é{}", "a".repeat(1 << 20));
    assert_eq!(encode(&huge), huge);
    let huge = huge.replace('é', "");
    assert_eq!(display(&huge), huge);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn encoding_is_portable_and_decoding_undoes_it(name in r"(xn--)?(.|[\x00-\x7f\u{81}y. -]){1,24}") {
        let encoded = encode(&name);
        prop_assert!(encoded.bytes().all(|b| matches!(b, b' '..=b'~') && !br#"/":*|\?%<>"#.contains(&b)));
        prop_assert!(!encoded.ends_with([' ', '.']));
        prop_assert_eq!(decode(&encoded), name);
    }

    #[test]
    fn decoding_anything_ends_in_a_stable_name(name in "(xn--){1,3}[a-z0-9A. -]{0,16}") {
        let shown = display(&name);
        prop_assert_eq!(decode(&shown), shown);
    }
}
