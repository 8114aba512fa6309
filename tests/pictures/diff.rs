//! `framelab diff` as a user runs it.

use std::fs;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use framelab_frames::Picture;
use framelab_testkit::{corpus, flat_png, png, write};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::animated::animated_png;

struct Printed {
    code: i32,
    out: String,
    err: String,
}

fn diff(dir: &Path, arguments: &str) -> Printed {
    let output = cargo_bin_cmd!("framelab")
        .current_dir(dir)
        .arg("diff")
        .args(arguments.split(' '))
        .output()
        .unwrap();
    Printed {
        code: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

fn parsed(said: &Printed) -> Value {
    serde_json::from_str(&said.out).unwrap()
}

/// 20×10 in grey 100, with the first `pixels` of the top row at `level`.
fn marked(pixels: u32, level: u8) -> Vec<u8> {
    png(20, 10, |x, y| {
        if y == 0 && x < pixels {
            [level, 100, 100, 255]
        } else {
            [100, 100, 100, 255]
        }
    })
}

fn files(contents: &[(&str, Vec<u8>)]) -> TempDir {
    let dir = tempdir().unwrap();
    for (name, bytes) in contents {
        write(dir.path().join(name), bytes);
    }
    dir
}

#[test]
fn the_threshold_decides_the_exit_code() {
    let dir = files(&[
        ("a.png", marked(0, 0)),
        ("near.png", marked(4, 102)),
        ("b.png", marked(4, 103)),
    ]);
    for (arguments, code, pixels) in [
        ("a.png", 0, 0),
        ("near.png", 0, 0),
        ("near.png --tolerance 1", 1, 4),
        ("b.png", 1, 4),
        ("b.png --tolerance 3", 0, 0),
        ("b.png --pixels 3", 1, 4),
        ("b.png --pixels 4", 0, 4),
        ("b.png --percent 1.9", 1, 4),
        ("b.png --percent 2%", 0, 4),
        ("b.png --mask 0,0,3,1", 1, 1),
        ("b.png --mask 0,0,3,1 --mask 2,0,999,999", 0, 0),
    ] {
        let said = diff(dir.path(), &format!("--json a.png {arguments}"));
        let (name, kind) = (
            arguments.split(' ').next(),
            ["same", "pixels"][code as usize],
        );
        let expected = json!({"pairs": [{"name": name, "kind": kind, "pixels": pixels}]});
        assert_eq!((said.code, parsed(&said)), (code, expected), "{arguments}");
    }
}

#[test]
fn folders_pair_by_path_in_counting_order() {
    let dir = files(&[
        ("a/m-2.png", marked(0, 0)),
        ("b/m-2.png", marked(1, 0)),
        ("a/m-10.png", marked(0, 0)),
        ("b/m-10.png", flat_png(20, 9, [100; 3])),
        ("a/sub/ 日本.PNG", marked(0, 0)),
        ("b/sub/ 日本.PNG", marked(0, 0)),
        ("a/gone.png", marked(0, 0)),
        ("b/new\x1b[2J.png", marked(0, 0)),
        ("b/notes.txt", vec![]),
        ("b/._m-2.png", vec![]),
    ]);
    let said = diff(dir.path(), "a b");
    let lines: Vec<&str> = said.out.lines().collect();
    assert_eq!(
        lines[..3],
        [
            "gone.png: missing",
            "m-2.png: 1 pixel differs",
            "m-10.png: resized from 20×10 to 20×9"
        ]
    );
    assert!(lines[3].ends_with(".png: added") && !said.out.contains('\x1b'));
    assert_eq!(
        (said.code, &lines[4..]),
        (1, &["4 changed, 1 the same"][..])
    );
    let pairs = parsed(&diff(dir.path(), "a b --json"))["pairs"].take();
    assert_eq!(
        (&pairs[2]["kind"], &pairs[2]["pixels"]),
        (&json!("resized"), &json!(20))
    );
    assert_eq!(
        pairs[4],
        json!({"name": "sub/ 日本.PNG", "kind": "same", "pixels": 0})
    );
}

#[test]
fn a_real_bmp_equals_its_png() {
    let Some(corpus) = corpus() else { return };
    let bmp = fs::read(corpus.join("director-tests/D4-win/PAL.BMP")).unwrap();
    let dir = files(&[
        ("b/pal.png", Picture::decode(&bmp).unwrap().to_png()),
        ("a/pal.bmp", bmp),
    ]);
    let said = diff(dir.path(), "a b --tolerance 0");
    assert_eq!((said.code, &*said.out), (0, "0 changed, 1 the same\n"));
}

#[test]
fn a_damaged_picture_is_named_and_the_rest_are_compared() {
    let cut = marked(0, 0)[..50].to_vec();
    let dir = files(&[
        ("a/1.png", cut.clone()),
        ("b/1.png", cut),
        ("a/2.png", marked(0, 0)),
        ("b/2.png", marked(2, 0)),
    ]);
    let said = diff(dir.path(), "a b --json");
    assert_eq!(
        (said.code, &*said.err),
        (2, "a/1.png: the picture is cut short\n")
    );
    assert_eq!(
        parsed(&said),
        json!({"pairs": [{"name": "2.png", "kind": "pixels", "pixels": 2}], "errors": ["a/1.png: the picture is cut short"]})
    );
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let dir = files(&[
        ("a.png", marked(0, 0)),
        ("b.png", marked(1, 0)),
        ("empty/a.txt", b"text".to_vec()),
    ]);
    fs::File::create(dir.path().join("huge.png"))
        .unwrap()
        .set_len(1 << 40)
        .unwrap();
    for (arguments, cause) in [
        ("a.png none.png", "none.png: No such file"),
        ("a.png empty/a.txt", "a.txt: it is not a PNG, BMP, JPEG"),
        (
            "a.png huge.png",
            "huge.png: the file is past the limit of 320 MiB",
        ),
        ("a.png empty", "two pictures or two folders"),
        ("empty empty", "passed over empty/a.txt"),
        ("a.png b.png --out empty/../a.png", "apart"),
        (". . --out drawn", "apart"),
        ("a.png b.png --out empty", "empty: Is a directory"),
        ("a.png b.png --tolerance 256", "--tolerance"),
        ("a.png b.png --percent NaN", "from 0 to 100"),
        ("a.png b.png --percent 1 --pixels 1", "cannot be used with"),
        ("a.png b.png --mask 1,2,3", "four whole numbers"),
    ] {
        let said = diff(dir.path(), arguments);
        assert_eq!((said.code, &*said.out), (2, ""), "{arguments}");
        assert!(said.err.contains(cause), "{arguments}: {}", said.err);
    }
}

#[test]
fn changes_are_drawn_and_explained_on_request() {
    let dir = files(&[
        ("a/s/1.png", marked(4, 0)),
        ("b/s/1.png", marked(4, 255)),
        ("a/2.png", marked(0, 0)),
        ("b/2.png", marked(0, 0)),
    ]);
    let said = diff(dir.path(), "a b --out drawn --explain");
    assert!(
        said.out
            .contains("largest region 4×1 at 0,0. Same shapes in other colours: #006464 → #ff6464"),
        "{}",
        said.out
    );
    let drawn = Picture::decode(&fs::read(dir.path().join("drawn/s/1.png")).unwrap()).unwrap();
    assert_eq!(
        drawn
            .pixels()
            .iter()
            .filter(|pixel| **pixel == [255, 0, 96, 255])
            .count(),
        4
    );
    assert!(!dir.path().join("drawn/2.png").exists());
    let said = diff(
        dir.path(),
        "a/s/1.png b/s/1.png --out one.png --explain --json",
    );
    assert_eq!(parsed(&said)["pairs"][0]["cause"]["kind"], "recoloured");
    assert_eq!(
        fs::read(dir.path().join("one.png")).unwrap(),
        drawn.to_png()
    );
}

fn ppm(shade: u8) -> Vec<u8> {
    [&b"P6 2 2 255\n"[..], &[shade; 12]].concat()
}

#[test]
fn pictures_of_any_format_or_name_are_compared_and_other_files_named() {
    let dir = files(&[
        ("a/1.ppm", ppm(0)),
        ("b/1.ppm", ppm(255)),
        ("a/2.PPM", ppm(7)),
        ("b/2.png", flat_png(2, 2, [7; 3])),
        ("a/shot.001", ppm(0)),
        ("b/shot.002", ppm(0)),
        ("b/log.txt", b"text".to_vec()),
    ]);
    let said = diff(dir.path(), "a b");
    assert_eq!(
        (said.code, &*said.out, &*said.err),
        (
            1,
            "1.ppm: 4 pixels differ\nshot.001: missing\nshot.002: added\n3 changed, 1 the same\n",
            "passed over b/log.txt: it is not a picture\n"
        )
    );
    let passed_over = parsed(&diff(dir.path(), "a b --json"))["passed_over"].take();
    assert_eq!(passed_over, json!(["b/log.txt: it is not a picture"]));
}

#[test]
fn pictures_that_cannot_be_read_pass_only_if_their_files_are_identical() {
    type Writer = fn(u8) -> Vec<u8>;
    let kinds: [(&str, Writer); 4] = [
        ("x.tiff", |shade| [&b"II*\0"[..], &[shade]].concat()),
        ("x.yuv", |shade| vec![shade; 6]),
        ("x.ppm", |shade| [ppm(0), ppm(shade)].concat()),
        ("x.png", animated_png),
    ];
    for (name, file) in kinds {
        for (shade, code) in [(50, 0), (99, 2)] {
            let dir = files(&[
                ("a/1.ppm", ppm(0)),
                ("b/1.ppm", ppm(0)),
                (&format!("a/{name}"), file(50)),
                (&format!("b/{name}"), file(shade)),
            ]);
            let said = diff(dir.path(), "a b");
            assert_eq!(said.code, code, "{name}: {}", said.err);
            assert_eq!(said.err.contains(name), (name, code) != ("x.png", 0));
        }
    }
}
