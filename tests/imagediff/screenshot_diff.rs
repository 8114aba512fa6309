//! `framelab screenshot-diff`.

use framelab_testkit::flat_png;

use crate::{Printed, Site};

fn check(site: &Site, arguments: &str) -> Printed {
    let arguments: Vec<&str> = ["screenshot-diff", "--target", "t"]
        .into_iter()
        .chain(arguments.split(' '))
        .collect();
    site.framelab(&arguments, &[("SCREENSHOTS_DIR", "shots")])
}

fn tree() -> Site {
    Site::with(&[
        ("t/2/a-1-1.png", 1),
        ("t/2/a-1-2.png", 1),
        ("t/2/a-1.png", 1),
        ("t/2/b-1.png", 1),
        ("t/9/b-1.png", 2),
        ("t/10/a-1-2.png", 2),
        ("t/11/a-1-2.png", 2),
        ("t/12/c-1.png", 1),
        ("t/13/b-2.png", 1),
        ("t/14/b-1.png", 1),
    ])
}

#[test]
fn exit_codes_are_the_scripts_and_rest_on_pixels() {
    let site = tree();
    for (arguments, code, why) in [
        (
            "--build 10",
            1,
            "it changed after a build in which it was quiet",
        ),
        ("--build 10", 1, "asking again gives the same answer"),
        ("--build 10 --all-prefixes", 1, "the flag is accepted"),
        ("--build 10 --movie-prefix a-1", 1, "its name has a hyphen"),
        (
            "--build 10 --movie-prefix a",
            0,
            "its name only starts another's",
        ),
        (
            "--build 10 --movie-prefix b",
            0,
            "it changed in the build before, and not in this",
        ),
        ("--build 11", 0, "it was written again, unchanged"),
        ("--build 11 --baseline 9", 1, "it changed between the two"),
        (
            "--build 11 --baseline 5 --movie-prefix b",
            1,
            "a quiet baseline has no folder",
        ),
        ("--build 11 --baseline 11", 0, "a build matches itself"),
        ("--build 13", 1, "a frame was added"),
        ("--build 2", 2, "the first build has no baseline"),
        ("--build 10 --baseline 1", 2, "nothing is that old"),
        ("--build 5", 2, "no folder: quiet or crashed"),
        ("--build 12", 2, "a new movie has no baseline"),
        ("--build 10 --movie-prefix z", 2, "no such movie"),
        ("--build x", 2, "bad usage"),
        ("--build 10 --screenshots-dir nowhere", 2, "no screenshots"),
        (
            "--build 10 --screenshots-dir=",
            3,
            "no folder is configured",
        ),
    ] {
        let said = check(&site, arguments);
        assert_eq!(
            said.code, code,
            "{arguments}: {why}\n{}{}",
            said.out, said.err
        );
    }
    assert_eq!(
        site.framelab(&["screenshot-diff", "--target", "t", "--build", "10"], &[])
            .code,
        3
    );
    assert!(
        check(&site, "--build 5")
            .out
            .contains("either no frame changed, or the engine drew none")
    );
    assert_eq!(
        std::fs::read_dir(site.path("shots/t/10")).unwrap().count(),
        1
    );
}

#[test]
fn a_change_is_listed_with_its_link() {
    let site = Site::with(&[
        ("t/1/xn--xn--File IO-oa82b--1.png", 1),
        ("t/4/xn--xn--File IO-oa82b--1.png", 2),
    ]);
    assert_eq!(
        check(
            &site,
            "--build 4 --imagediff-url https://lab.example/imagediff/"
        )
        .out
        .lines()
        .collect::<Vec<_>>(),
        [
            "Build 4 of t differs from build 1:",
            "    - xn--xn--File IO-oa82b-",
            "      File I/O: 1 of 1 frame changed, first frame 1 by 4 pixels",
            "      https://lab.example/imagediff/compare/4/1/t/xn--xn--File%20IO-oa82b-",
        ]
    );
}

#[test]
fn a_cropped_or_corrupt_frame_is_a_difference() {
    for (file, how) in [
        (flat_png(8, 5, [255; 3]), "has another size"),
        (b"\x89PNG".to_vec(), "cannot be compared"),
    ] {
        let site = Site::with(&[("t/1/m-1.png", 1)]);
        site.write("t/2/m-1.png", file);
        let said = check(&site, "--build 2");
        assert!(said.code == 1 && said.out.contains(how), "{}", said.out);
    }
}
