//! What the lab says by itself of real builds' changes.

use std::collections::BTreeMap;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use framelab_testkit::{Scummvm, corpus_with, scummvm};
use serde_json::Value;

/// The changed movies under the title of each group.
fn groups(old: Scummvm, new: Scummvm, movies: &[&str]) -> Option<BTreeMap<String, Vec<String>>> {
    let (targets, old, new) = (
        corpus_with("director-tests/targets.json")?.join("director-tests/targets.json"),
        scummvm(old)?,
        scummvm(new)?,
    );
    let dir = tempfile::tempdir().unwrap();
    let run = |engine: &Path| -> Value {
        let mut command = cargo_bin_cmd!("framelab");
        command
            .current_dir(&dir)
            .env("FRAMELAB_CACHE", dir.path().join("cache"))
            .args(["run", "--json", "--engine"])
            .arg(engine)
            .arg("--targets")
            .arg(&targets);
        let output = command
            .args(movies.iter().flat_map(|movie| ["--case", movie]))
            .output()
            .unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    };
    run(&old);
    let mut groups: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for case in run(&new)["cases"].as_array().unwrap() {
        assert_eq!(case["verdict"], "changed", "{case}");
        let [group, name] = ["group", "name"].map(|key| case[key].as_str().unwrap().to_owned());
        groups.entry(group).or_default().push(name);
    }
    Some(groups)
}

fn members<'a>(groups: &'a BTreeMap<String, Vec<String>>, title: &str) -> &'a [String] {
    groups
        .get(title)
        .unwrap_or_else(|| panic!("no {title:?} in {groups:#?}"))
}

#[test]
fn the_wrong_red_of_2_9_is_one_decision() {
    let movies = ["INK1B-1.DIR", "INK8B-2.DIR", "sev-Frames"];
    let Some(groups) = groups(Scummvm::V2_7, Scummvm::V2_9, &movies) else {
        return;
    };
    assert_eq!(
        members(
            &groups,
            "Background changed colour: #900000 → #ee0000; It plays 10 frames longer; the output differs"
        ),
        &movies[..2]
    );
    assert_eq!(groups.len(), 2);
}

#[test]
#[ignore = "needs the newest ScummVM"]
fn the_newest_build_draws_blank_first_frames_and_mends_the_red() {
    let movies = [
        "palette2",
        "sev-Frames",
        "INK1B-1.DIR",
        "INK8B-2.DIR",
        "TEXTWRAP.DIR",
    ];
    let Some(groups) = groups(Scummvm::V2_9, Scummvm::Newest, &movies) else {
        return;
    };
    assert_eq!(
        members(&groups, "The blank first frame is now drawn"),
        &movies[..2]
    );
    assert_eq!(
        members(&groups, "Background changed colour: #ee0000 → #900000"),
        &movies[2..4]
    );
    assert_eq!(groups.len(), 3);
}
