//! Explanations of whole sequences. A letter stands for a picture, and `_` for a blank one.

use framelab_frames::{Picture, explain, measure};
use framelab_model::{ChangeKind, Explanation, Frame, FrameChange, Threshold};

use crate::{BLACK, DARK_RED, RED, WHITE, rect, stage};

/// Each letter has a shape of its own. Its capital has that shape on another ground.
fn draw(letter: char) -> Picture {
    if letter == '_' {
        return stage(WHITE, &[]);
    }
    let index = u32::from(letter.to_ascii_lowercase()) - u32::from('a');
    let ground = if letter.is_uppercase() { DARK_RED } else { RED };
    stage(ground, &[(rect(4 + 5 * index, 9, 3, 5 + index), BLACK)])
}

fn explained(old: &str, new: &str) -> Vec<Explanation> {
    let [old, new] = [old, new].map(|side| side.chars().map(draw).collect::<Vec<_>>());
    let changes: Vec<FrameChange> = (0..old.len().max(new.len()))
        .filter(|&index| old.get(index) != new.get(index))
        .map(|index| {
            let (old, new) = (old.get(index), new.get(index));
            let found = old
                .zip(new)
                .map(|(old, new)| measure(old, new, &Threshold::default()));
            FrameChange {
                frame: (index + 1).to_string(),
                kind: match (old, new) {
                    (None, _) => ChangeKind::Added,
                    (_, None) => ChangeKind::Missing,
                    _ => ChangeKind::Pixels,
                },
                old: old.map(Picture::digest),
                new: new.map(Picture::digest),
                pixels: found.as_ref().map_or(0, |found| found.pixels),
                visibility: 0.0,
                regions: found
                    .iter()
                    .flat_map(|found| found.regions.clone())
                    .collect(),
                cause: found.and_then(|found| found.cause),
            }
        })
        .collect();
    let frames = |side: &[Picture]| -> Vec<Frame> {
        (1..)
            .zip(side)
            .map(|(name, picture): (u32, _)| Frame::exact(name.to_string(), picture.digest()))
            .collect()
    };
    explain(&frames(&old), &frames(&new), &changes)
}

fn texts(old: &str, new: &str) -> String {
    let lines: Vec<String> = explained(old, new)
        .into_iter()
        .map(|line| line.text)
        .collect();
    lines.join(" | ")
}

fn groups(old: &str, new: &str) -> Vec<String> {
    explained(old, new)
        .into_iter()
        .map(|line| line.group)
        .collect()
}

#[test]
fn each_kind_of_change_has_its_line() {
    let table = [
        ("abc", "abc", ""),
        ("abcde", "abxcde", "1 picture inserted: frame 3"),
        ("abcde", "abxcd", "1 picture inserted: frame 3"),
        ("abcde", "abde", "1 picture dropped: frame 3"),
        ("abcde", "abdef", "1 picture dropped: frame 3"),
        ("abcde", "ab", "3 pictures dropped: 3 frames from frame 3"),
        (
            "abcdd",
            "aabcd",
            "The same pictures, 1 frame later: that of frame 1 stays for 2 frames, not 1",
        ),
        (
            "aaabc",
            "abccc",
            "The same pictures, 2 frames earlier: that of frame 1 stays for 1 frame, not 3",
        ),
        (
            "ab",
            "abbb",
            "The last picture is held 2 frames longer: that of frame 2 stays for 3 frames, not 1",
        ),
        ("_aaa", "aaaa", "The blank first frame is now drawn"),
        ("abc", "_bc", "The first frame is now blank"),
        (
            "aaa",
            "___",
            "Blank where it was drawn in 3 frames from frame 1",
        ),
        ("a", "_", "Blank where it was drawn in frame 1"),
        (
            "aaaa",
            "aa__",
            "Blank where it was drawn in 2 frames from frame 3",
        ),
        (
            "xaaa",
            "aaaa",
            "The first frame now shows the picture of the second",
        ),
        (
            "aaaa",
            "aaba",
            "33 pixels redrawn within 8×6 at 4,9 in frame 3",
        ),
        (
            "aaaa",
            "bb",
            "33 pixels redrawn within 8×6 at 4,9 in 2 frames from frame 1 | It ends 2 frames earlier",
        ),
        (
            "_aa",
            "AAA",
            "Background changed colour: #ee0000 → #900000 (100% of 19185 differing pixels) in 2 frames from frame 2 \
             | The blank first frame is now drawn",
        ),
    ];
    let wrong: Vec<_> = table
        .iter()
        .map(|&(old, new, expected)| (old, new, expected, texts(old, new)))
        .filter(|row| row.2 != row.3)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn like_changes_share_their_groups() {
    assert_eq!(groups("aaa", "AAA"), groups("bcdefg", "BCDEFG"));
    assert_eq!(groups("_aa", "aaa"), groups("_bcd", "abcd"));
    assert_eq!(groups("abc", "axbc"), groups("defg", "defxg"));
}

#[test]
fn unlike_changes_do_not() {
    let unlike = [
        ("aaa", "AAA"),
        ("AAA", "aaa"),
        ("aaa", "bbb"),
        ("aaa", "ccc"),
        ("aaac", "bbbd"),
        ("aaac", "bbbe"),
        ("abc", "axbc"),
        ("abc", "aybc"),
        ("abc", "aabc"),
        ("abc", "aabbc"),
        ("abc", "aabbbc"),
        ("aaa", "AA"),
    ];
    let mut found = unlike.map(|(old, new)| groups(old, new)).to_vec();
    found.sort();
    found.dedup();
    assert_eq!(found.len(), unlike.len(), "{found:#?}");
}

#[test]
fn a_change_is_never_left_unexplained_or_called_timing_when_its_picture_is_new() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..400 {
        let mut word = || -> String {
            (0..random.usize(..6))
                .map(|_| ['_', 'a', 'a', 'b', 'A'][random.usize(..5)])
                .collect()
        };
        let (old, new) = (word(), word());
        let lines = explained(&old, &new);
        assert_eq!(lines.is_empty(), old == new, "{old} {new}");
        if new.chars().skip(1).any(|letter| !old.contains(letter)) && new.len() <= old.len() {
            assert!(
                lines
                    .iter()
                    .any(|line| line.kind != framelab_model::ExplanationKind::Timing),
                "{old} {new} {lines:?}"
            );
        }
    }
}
