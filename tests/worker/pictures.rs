//! Frames: which are kept, which fail their case, and references.

use framelab_model::{Outcome, Verdict};
use framelab_testkit::{flat_png, png};

use crate::fixture::Fixture;

/// A 24-bit BMP of one colour, as SDL writes them. Its header may claim any size.
pub fn flat_bmp(claimed_side: u32, [red, green, blue]: [u8; 3]) -> Vec<u8> {
    let pixels = [blue, green, red].repeat(64);
    let header = [
        54 + pixels.len() as u32,
        0,
        54,
        40,
        claimed_side,
        claimed_side,
        1 | 24 << 16,
        0,
        0,
        0,
        0,
        0,
        0,
    ];
    [&b"BM"[..], &header.map(u32::to_le_bytes).concat(), &pixels].concat()
}

#[test]
fn a_bad_picture_fails_its_case_and_no_other() {
    let fixture = Fixture::new();
    fixture.write("enormous.bmp", flat_bmp(60_000, [0; 3]));
    fixture.script(
        r#"cp "$RED" "$2/1.png"
        case $1 in
            corrupt) head -c 50 "$BLUE" >"$2/2.png" ;;
            text) echo hello >"$2/2.png" ;;
            enormous) cp "$FIXTURE/enormous.bmp" "$2/2.png" ;;
            long) truncate -s 400M "$2/2.png" ;;
            link) ln -s "$BLUE" "$2/2.png" ;;
            pipe) mkfifo "$2/2.png" ;;
            none) rm "$2/1.png" ;;
        esac"#,
    );
    let ran = fixture
        .cases(
            &[
                "corrupt", "text", "enormous", "long", "link", "pipe", "none", "good",
            ],
            "frames = '*.png'",
        )
        .run();
    for (case, reason) in [
        ("corrupt", "cut short"),
        ("text", "not a PNG, BMP, JPEG"),
        ("enormous", "past the limit"),
        ("long", "larger than 320 MiB"),
        ("link", "not a plain file"),
        ("pipe", "not a plain file"),
    ] {
        let case = ran.case(case);
        assert_eq!((case.outcome, case.frames), (Outcome::Failed, 1));
        let error = &case.log_errors[0];
        assert!(
            error.starts_with("framelab: cannot read frame 2: ") && error.contains(reason),
            "{error}"
        );
    }
    assert_eq!(ran.case("none").outcome, Outcome::NoOutput);
    assert_eq!(ran.case("good").outcome, Outcome::Ok);
    assert_eq!(ran.code, 1);
}

#[test]
fn within_the_threshold_the_baselines_picture_is_kept() {
    let fixture = Fixture::new();
    fixture
        .script(r#"cp "$FIXTURE/now" "$2/1.img""#)
        .cases(&["a"], "frames = '*.img'");
    let draw = |file: Vec<u8>| {
        fixture.write("now", file);
        let ran = fixture.run();
        let mut output = ran.output("a");
        (
            ran.case("a").verdict,
            output.frames.remove(0),
            output.dropped_under.is_some(),
        )
    };
    let (_, first, _) = draw(flat_bmp(8, [100, 50, 0]));
    assert_eq!(
        draw(flat_png(8, 8, [100, 50, 0])),
        (Verdict::Same, first.clone(), false)
    );

    let (verdict, near, dropped) = draw(flat_png(8, 8, [102, 50, 0]));
    assert_eq!(
        (verdict, near.kept, dropped),
        (Verdict::Same, first.kept, true)
    );
    assert_ne!(near.seen, near.kept);

    let (verdict, far, dropped) = draw(flat_png(8, 8, [103, 50, 0]));
    assert_eq!(
        (verdict, far.kept, dropped),
        (Verdict::Changed, far.seen, false)
    );
}

#[test]
fn frames_are_named_by_stem_in_natural_order() {
    let fixture = Fixture::new();
    fixture.script(r#"cd "$2"; mkdir a b; for name in 10 9 title a/1 a/only b/1; do cp "$RED" $name.png; done; : >notes"#);
    let ran = fixture.cases(&["a"], "frames = '**/*.png'").run();
    assert_eq!(
        ran.frame_names("a"),
        ["9", "10", "a/1.png", "only", "b/1.png", "title"]
    );
}

#[test]
fn references_hold_whatever_the_baseline_drew() {
    let fixture = Fixture::new();
    fixture.write("blue.bmp", flat_bmp(8, [0, 0, 200]));
    fixture.write(
        "dotted.png",
        png(
            8,
            8,
            |x, y| if x == y { [255; 4] } else { [0, 0, 200, 255] },
        ),
    );
    fixture.write("large.png", flat_png(9, 8, [0, 0, 200]));
    fixture.script(r#"cp "$RED" "$2/9.png"; cp "$BLUE" "$2/10.png"; cp "$RED" "$2/title.png""#);
    let cases = [
        ("last", "'blue.bmp'", true),
        ("named", "{ picture = 'red.png', frame = 'title' }", true),
        (
            "allowed",
            "{ picture = 'dotted.png', threshold = { pixels = 8 } }",
            true,
        ),
        ("wrong", "'dotted.png'", false),
        ("resized", "'large.png'", false),
        (
            "absent",
            "{ picture = 'red.png', frame = 'credits' }",
            false,
        ),
    ];
    let settings = cases
        .map(|(case, reference, _)| format!("[target.case.{case}]\nreference = {reference}\n"));
    fixture.cases(
        &cases.map(|(case, ..)| case),
        &format!("frames = '*.png'\n{}", settings.concat()),
    );
    fixture.run();
    let ran = fixture.run();
    for (case, _, passes) in cases {
        let output = ran.output(case);
        assert_eq!(output.references[0].passed, passes, "{case}");
        assert_eq!(
            output.outcome,
            if passes { Outcome::Ok } else { Outcome::Failed }
        );
        assert_eq!(ran.case(case).verdict, Verdict::Same);
    }
    assert_eq!(ran.output("wrong").references[0].pixels, 8);
}
