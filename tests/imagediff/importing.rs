//! `framelab import-screenshots`.

use std::fs;

use framelab_model::ChangeKind::{Missing, Pixels, Resized};
use framelab_model::{Outcome, RunId, RunKind, Verdict};
use framelab_testkit::flat_png;
use serde_json::{Value, json};

use crate::{Site, changes, picture};

#[test]
fn frames_are_carried_forward_over_quiet_builds_in_numeric_order() {
    let site = Site::with(&[
        ("t/2/INK1B-1.DIR-1.png", 1),
        ("t/2/INK1B-1.DIR-2.png", 2),
        ("t/2/INK1B-1.DIR-10.png", 3),
        ("t/2/other-1.png", 1),
        ("t/19/other-1.png", 2),
        ("t/100/INK1B-1.DIR-10.png", 4),
    ]);
    let said = site.import();
    assert!(
        said.out.starts_with(
            "Imported 3 builds: 6 frames read, 6 carried forward.\nEvery outcome is unknown"
        ),
        "{}",
        said.out
    );
    let [first, quiet, changed] = [1, 2, 3].map(|run| site.case(run, "t", "INK1B-1.DIR"));
    assert_eq!(
        [first.verdict, quiet.verdict, changed.verdict],
        [Verdict::New, Verdict::Same, Verdict::Changed]
    );
    assert_eq!(
        (quiet.frames, quiet.outcome, changed.outcome),
        (3, Outcome::Unknown, Outcome::Unknown)
    );
    assert_eq!(changes(&changed), [("10", Pixels)]);
    assert_eq!(site.case(3, "t", "other").verdict, Verdict::Same);
    let run = site.lab().summary(RunId(3)).unwrap();
    assert_eq!(
        (run.kind, run.label.as_deref()),
        (RunKind::Import, Some("ImageDiff build 100"))
    );
}

#[test]
fn a_frame_that_was_written_again_unchanged_is_the_same() {
    let site = Site::with(&[("t/1/m-1.png", 1), ("t/2/m-1.png", 1)]);
    site.import();
    assert_eq!(site.case(2, "t", "m").verdict, Verdict::Same);
}

#[test]
fn importing_twice_changes_nothing() {
    let site = Site::with(&[("t/1/m-1.png", 1), ("t/2/m-1.png", 2), ("u/2/m-1.png", 3)]);
    site.write("t/2/m-2.png", "damaged");
    let stored = || {
        let files = walkdir::WalkDir::new(site.path("lab"))
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap);
        files
            .map(|file| (fs::read(file.path()).ok(), file.into_path()))
            .collect::<Vec<_>>()
    };
    site.import();
    let before = stored();
    assert!(
        site.import()
            .out
            .starts_with("Nothing new to import.\nThe lab had 3 build folders already.")
    );
    assert!(before == stored());
}

#[test]
fn stray_and_corrupt_files_are_reported_and_never_pass_as_unchanged() {
    let site = Site::with(&[
        ("t/1/m-1.png", 1),
        ("t/1/m-2.png", 1),
        ("t/1/m-3.png", 1),
        ("t/2/m-3.png", 2),
    ]);
    site.write("t/2/m-1.png", &picture(2)[..60]);
    site.write("t/2/m-2.png", flat_png(8, 5, [255; 3]));
    for stray in [
        "README",
        "t/latest/m-1.png",
        "t/2/m-4.png.tmp",
        "t/2/cover.png",
        "t/2/.screenshot_prefixes_seen",
    ] {
        site.write(stray, picture(1));
    }
    let said = site.try_import(&["--json"]);
    let report: Value = serde_json::from_str(&said.out).unwrap();
    let found: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| json!([found["kind"], found["path"]]))
        .collect();
    assert_eq!(
        json!(found),
        json!([
            ["stray", "shots/README"],
            ["stray", "shots/t/2/cover.png"],
            ["stray", "shots/t/2/m-4.png.tmp"],
            ["stray", "shots/t/latest"],
            ["corrupt", "shots/t/2/m-1.png"],
        ])
    );
    assert!(
        said.code == 0
            && said
                .err
                .contains("corrupt: shots/t/2/m-1.png: the picture is cut short"),
        "{}",
        said.err
    );
    let case = site.case(2, "t", "m");
    let mut found = changes(&case);
    found.sort_by_key(|change| change.0);
    assert_eq!(found, [("1", Missing), ("2", Resized), ("3", Pixels)]);
}

#[test]
fn a_later_import_goes_on_though_old_builds_were_deleted_and_targets_count_apart() {
    let site = Site::with(&[("t/1/m-1.png", 1), ("t/1/m-2.png", 1), ("u/50/m-1.png", 1)]);
    site.import();
    fs::remove_dir_all(site.path("shots/t/1")).unwrap();
    site.write("t/2/m-2.png", picture(2));
    site.import();
    let case = site.case(3, "t", "m");
    assert_eq!(
        (case.frames, case.baseline, changes(&case)),
        (2, Some(RunId(1)), vec![("2", Pixels)])
    );
}

#[test]
fn the_newest_build_may_grow_and_an_older_one_is_refused_aloud() {
    let site = Site::with(&[("t/1/m-1.png", 1), ("t/1/n-1.png", 1), ("t/3/m-1.png", 2)]);
    site.import();
    site.write("t/3/n-1.png", picture(2));
    site.import();
    for movie in ["m", "n"] {
        let case = site.case(3, "t", movie);
        assert_eq!(
            (case.verdict, case.baseline),
            (Verdict::Changed, Some(RunId(1)))
        );
    }
    assert!(site.lab().summary(RunId(2)).is_err());
    site.write("t/2/m-1.png", picture(3));
    let said = site.try_import(&[]);
    assert!(
        said.code == 3 && said.err.contains("skipped: shots/t/2: "),
        "{}",
        said.err
    );
    assert!(site.lab().summary(RunId(4)).is_err());
    // It has been said, and a timer must not fail for good.
    site.import();
}

#[test]
fn builders_that_share_a_folder_have_numbers_of_their_own() {
    let site = Site::with(&[
        ("t/1/slow-1.png", 1),
        ("t/2/fast-1.png", 1),
        ("t/3/fast-1.png", 2),
        ("t/9/fast-1.png", 3),
    ]);
    site.import();
    // Into a folder that the other builder has made, and then into a new one.
    for (path, level, run) in [("t/2/slow-1.png", 2, 5), ("t/4/slow-1.png", 3, 6)] {
        site.write(path, picture(level));
        site.import();
        let case = site.case(run, "t", "slow");
        assert_eq!(
            (case.verdict, case.baseline),
            (Verdict::Changed, Some(RunId(run - 1)))
        );
    }
    site.write("t/10/fast-1.png", picture(4));
    site.import();
    site.import();
    let verdicts = ["slow", "fast"].map(|movie| site.case(7, "t", movie).verdict);
    assert_eq!(verdicts, [Verdict::Same, Verdict::Changed]);
    assert!(site.lab().summary(RunId(8)).is_err());

    let lab = site.lab();
    let run = |movie, build| {
        lab.imports()
            .run_of_movie(&framelab_model::CaseKey::new("t", movie), build)
            .unwrap()
            .0
    };
    assert_eq!(
        [
            run("slow", 1),
            run("slow", 2),
            run("slow", 3),
            run("fast", 2)
        ],
        [1, 5, 5, 2]
    );
    let timeline = lab.imports().timeline("t", 0, 20).unwrap();
    let differs = timeline.cases[1].1.iter().map(|it| it.unwrap().differs);
    assert_eq!(
        Vec::from_iter(differs),
        [false, true, false, true, false, false]
    );
}

#[test]
fn a_target_stays_in_its_series() {
    let site = Site::with(&[("t/1/m-1.png", 1)]);
    assert_eq!(site.try_import(&["--series", "old"]).code, 0);
    site.write("t/2/m-1.png", picture(2));
    let said = site.try_import(&[]);
    assert!(
        said.code == 2 && said.err.contains("the series \"old\""),
        "{}",
        said.err
    );
}

#[test]
fn a_folder_that_is_no_tree_is_refused_and_no_lab_is_made() {
    for (site, cause) in [
        (Site::with(&[]), "No such file"),
        (Site::with(&[("1/m-1.png", 1)]), "holds no TARGET/BUILD/"),
    ] {
        let said = site.try_import(&[]);
        assert!(said.code == 2 && said.err.contains(cause), "{}", said.err);
        assert!(!site.path("lab").exists());
    }
}
