//! The samples, through the lab, on the built-in engine and on real ScummVM.

use std::fs;

use framelab_frames::Picture;
use framelab_testkit::{Scummvm, scummvm};
use serde_json::Value;

use crate::{Fixture, cases, repository};

fn sample_count(version: u8) -> usize {
    fs::read_dir(repository(&format!("targets/samples/d{version}")))
        .unwrap()
        .count()
}

/// What docs/conformance.md says of a case, in the column whose heading starts with `engine`.
fn documented(case: &Value, engine: &str) -> String {
    let page = fs::read_to_string(repository("docs/conformance.md")).unwrap();
    let row = |first: &str| -> Vec<&str> {
        let line = page
            .lines()
            .find(|line| line.starts_with(&format!("| {first} |")));
        line.unwrap_or_else(|| panic!("no row for {first}"))
            .split('|')
            .map(str::trim)
            .collect()
    };
    let column = row("Sample | Version")
        .iter()
        .position(|heading| heading.starts_with(engine));
    row(case["name"].as_str().unwrap())[column.unwrap()].to_owned()
}

#[test]
fn the_builtin_engine_passes_every_sample_and_draws_its_reference() {
    let fixture = Fixture::new();
    let mut run = fixture.framelab(&["run", "--json", "--targets"]);
    let output = run
        .arg(repository("tests/movies/framelab.toml"))
        .output()
        .unwrap();
    let cases = cases(&output);
    assert_eq!(cases.len(), sample_count(4) + sample_count(6));
    for case in &cases {
        assert_eq!(case["outcome"], "ok", "{case:#}");
        assert!(
            !case["references"].as_array().unwrap().is_empty(),
            "{case:#}"
        );
        assert_eq!(documented(case, "Built-in"), "pass");
        let version = case["target"]
            .as_str()
            .unwrap()
            .replace("samples-", "targets/samples/");
        let folder = repository(&version).join(case["case"].as_str().unwrap());
        assert!(
            folder.join("expected.log").is_file(),
            "{folder:?} expects nothing"
        );
    }
    assert!(output.status.success());
}

#[test]
fn a_bare_run_in_the_checkout_plays_the_samples() {
    let fixture = Fixture::new();
    let mut run = fixture.framelab(&["run", "--json", "--case", "Up/Down", "--case", "01-*"]);
    let output = run.current_dir(repository("")).output().unwrap();
    let names: Vec<_> = cases(&output)
        .iter()
        .map(|case| case["name"].clone())
        .collect();
    assert_eq!(names, ["Up/Down", "01-start-order"]);
    assert!(output.status.success());
}

/// Every sample of a version is opened, drawn and run, whatever its verdict.
fn played_by(build: Scummvm, version: u8) -> Vec<Value> {
    let Some(engine) = scummvm(build) else {
        return Vec::new();
    };
    let fixture = Fixture::new();
    let mut run = fixture.framelab(&["run", "--json", "--target", &format!("samples-d{version}")]);
    let cases = cases(
        &run.arg("--engine")
            .arg(engine)
            .current_dir(repository(""))
            .output()
            .unwrap(),
    );
    assert_eq!(cases.len(), sample_count(version));
    for case in &cases {
        assert!(case["frames"].as_u64().unwrap() > 0, "{case:#}");
        // ScummVM ends at this sample's error, which is what the sample provokes.
        if case["name"] != "13-get-prop-error" {
            assert!(
                case["outcome"] == "ok" || case["outcome"] == "failed",
                "{case:#}"
            );
            assert!(case["frames"].as_u64().unwrap() > 3, "{case:#}");
        }
    }
    cases
}

#[test]
fn scummvm_2_9_plays_every_version_4_sample_as_documented() {
    for case in played_by(Scummvm::V2_9, 4) {
        let passes = documented(&case, "ScummVM 2.9") == "pass";
        assert_eq!(case["outcome"] == "ok", passes, "{case:#}");
    }
}

#[test]
#[ignore = "needs the newest ScummVM"]
fn the_newest_scummvm_plays_every_version_6_sample() {
    played_by(Scummvm::Newest, 6);
}

/// The built-in engine drew this picture, so the checklist's formula must vouch for it.
#[test]
fn the_expected_blends_follow_the_formula() {
    let file = fs::read(repository("targets/samples/d4/17-blend/expected.png")).unwrap();
    let picture = Picture::decode(&file).unwrap();
    let red = |x, y| u32::from(picture.get(x, y).unwrap()[0]);
    let (sky, lantern) = (0x10, 0xe0);
    for (x, percent) in [(60, 10), (150, 30), (240, 50), (330, 75), (420, 100)] {
        let weight = percent * 256 / 100;
        let mixed = (lantern * weight + sky * (256 - weight)) / 256;
        assert!(
            red(x, 90).abs_diff(mixed) <= 1,
            "{percent}%: {} for {mixed}",
            red(x, 90)
        );
    }
    assert_eq!([red(195, 192), red(285, 192)], [sky + lantern; 2]);
}
